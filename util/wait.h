/* The clock, cancel tokens, and the limits that every blocking call takes. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>

#include "util/error.h"

#define MILLISECOND_US INT64_C(1000)
#define SECOND_US INT64_C(1000000)

/* CLOCK_MONOTONIC, which a browser on this host stamps its frames with too. */
int64_t clock_now_us(void);

/* Start one as {0} or {.parent = ...}. Any thread, and a signal handler, may use it. */
struct cancel {
    atomic_bool requested;
    const struct cancel *parent; /* cancels this one too */
};

void cancel_request(struct cancel *cancel);

/* False for NULL. */
bool cancel_requested(const struct cancel *cancel);

/* A clock that moves in steps, as a page's virtual one does. */
struct stepped_time {
    _Atomic int64_t now_us;
    _Atomic int64_t moved_us; /* when it last did, or was expected to, by clock_now_us() */
};

/* When to stop waiting. Passed by value. */
struct wait {
    int64_t deadline_us;
    const struct cancel *cancel;      /* may be NULL */
    const struct stepped_time *steps; /* unless NULL, a second clock with a deadline of its own */
    int64_t steps_deadline_us;
};

/* A wait that no token cancels, as clean-up needs. */
struct wait wait_for(int64_t duration_us);

/* `wait`, ending after `duration_us` at the latest. */
struct wait wait_within(struct wait wait, int64_t duration_us);

/* The same by a stepped clock. The wait also ends if that stands still for half a minute. */
struct wait wait_within_steps(struct wait wait, const struct stepped_time *steps,
                              int64_t duration_us);

/* `wait`, with `duration_us` more on each of its clocks. */
struct wait wait_extend(struct wait wait, int64_t duration_us);

/* Fails with ERROR_CANCELLED or ERROR_TIMEOUT once the wait is over. */
bool wait_check(struct wait wait, struct error *err);

/* One step of a loop around a condition: sleeps until signalled or for a short slice of time, or
 * fails as wait_check does. The slices are what lets a signal handler cancel with no lock. */
bool wait_on(struct wait wait, pthread_cond_t *condition, pthread_mutex_t *mutex,
             struct error *err);

/* The same for a semaphore. */
void wait_on_semaphore(struct wait wait, sem_t *semaphore);

/* Waits until poll() reports `events`, an error or a hang-up on `fd`. */
bool wait_fd(struct wait wait, int fd, short events, struct error *err);

/* Sleeps for `duration_us`, unless the wait ends first. */
bool wait_sleep(struct wait wait, int64_t duration_us, struct error *err);
