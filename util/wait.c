#include "util/wait.h"

#include <poll.h>
#include <sys/param.h>
#include <time.h>

#define SLICE_US (25 * MILLISECOND_US)
#define STANDSTILL_US (30 * SECOND_US)

int64_t clock_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND_US + now.tv_nsec / 1000;
}

void cancel_request(struct cancel *cancel)
{
    atomic_store(&cancel->requested, true);
}

bool cancel_requested(const struct cancel *cancel)
{
    for (; cancel; cancel = cancel->parent) {
        if (atomic_load(&cancel->requested))
            return true;
    }
    return false;
}

struct wait wait_for(int64_t duration_us)
{
    return (struct wait){.deadline_us = clock_now_us() + duration_us};
}

struct wait wait_within(struct wait wait, int64_t duration_us)
{
    int64_t deadline_us = clock_now_us() + duration_us;
    wait.deadline_us = MIN(wait.deadline_us, deadline_us);
    return wait;
}

struct wait wait_within_steps(struct wait wait, const struct stepped_time *steps,
                              int64_t duration_us)
{
    int64_t deadline_us = atomic_load(&steps->now_us) + duration_us;
    wait.steps_deadline_us = wait.steps ? MIN(wait.steps_deadline_us, deadline_us) : deadline_us;
    wait.steps = steps;
    return wait;
}

struct wait wait_extend(struct wait wait, int64_t duration_us)
{
    wait.deadline_us = MIN(wait.deadline_us, INT64_MAX - duration_us) + duration_us;
    wait.steps_deadline_us += duration_us;
    return wait;
}

static bool are_steps_over(struct wait wait)
{
    return wait.steps && (atomic_load(&wait.steps->now_us) >= wait.steps_deadline_us ||
                          clock_now_us() > atomic_load(&wait.steps->moved_us) + STANDSTILL_US);
}

bool wait_check(struct wait wait, struct error *err)
{
    if (cancel_requested(wait.cancel))
        return error_set(err, ERROR_CANCELLED, "interrupted");
    if (clock_now_us() >= wait.deadline_us || are_steps_over(wait))
        return error_set(err, ERROR_TIMEOUT, "timed out");
    return true;
}

static struct timespec slice_end(struct wait wait)
{
    int64_t at_us = wait_within(wait, SLICE_US).deadline_us;
    return (struct timespec){.tv_sec = at_us / SECOND_US, .tv_nsec = at_us % SECOND_US * 1000};
}

bool wait_on(struct wait wait, pthread_cond_t *condition, pthread_mutex_t *mutex, struct error *err)
{
    if (!wait_check(wait, err))
        return false;
    struct timespec until = slice_end(wait);
    pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &until);
    return true;
}

void wait_on_semaphore(struct wait wait, sem_t *semaphore)
{
    struct timespec until = slice_end(wait);
    sem_clockwait(semaphore, CLOCK_MONOTONIC, &until);
}

bool wait_fd(struct wait wait, int fd, short events, struct error *err)
{
    struct pollfd watched = {.fd = fd, .events = events};
    while (wait_check(wait, err)) {
        if (poll(&watched, 1, SLICE_US / MILLISECOND_US) > 0)
            return true;
    }
    return false;
}

bool wait_sleep(struct wait wait, int64_t duration_us, struct error *err)
{
    int64_t end_us = clock_now_us() + duration_us;
    for (int64_t left_us = duration_us; left_us > 0; left_us = end_us - clock_now_us()) {
        if (!wait_check(wait, err))
            return false;
        struct timespec until = slice_end(wait_within(wait, left_us));
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
    return true;
}
