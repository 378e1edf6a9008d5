/* The clock, cancel tokens, and the limits that every blocking call takes. */
#pragma once

#include <pthread.h>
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

/* When to stop waiting. Passed by value. */
struct wait {
    int64_t deadline_us;
    const struct cancel *cancel; /* may be NULL */
};

/* A wait that no token cancels, as clean-up needs. */
struct wait wait_for(int64_t duration_us);

/* `wait`, ending after `duration_us` at the latest. */
struct wait wait_within(struct wait wait, int64_t duration_us);

/* Fails with ERROR_CANCELLED or ERROR_TIMEOUT once the wait is over. */
bool wait_check(struct wait wait, struct error *err);

/* One step of a loop around a condition: sleeps until signalled or for a short slice of time, or
 * fails as wait_check does. The slices are what lets a signal handler cancel with no lock. */
bool wait_on(struct wait wait, pthread_cond_t *condition, pthread_mutex_t *mutex,
             struct error *err);

/* Waits until poll() reports `events`, an error or a hang-up on `fd`. */
bool wait_fd(struct wait wait, int fd, short events, struct error *err);

/* Sleeps for `duration_us`, unless the wait ends first. */
bool wait_sleep(struct wait wait, int64_t duration_us, struct error *err);
