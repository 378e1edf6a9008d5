#include "capture/clock/page_clock.h"

#include <string.h>

#include "capture/clock/stepper.h"
#include "util/mem.h"
#include "util/thread.h"

/* A step is no whole number of microseconds. */
#define ROUNDING_US 2
#define STEP_PATIENCE_US (10 * SECOND_US)

/* Lives on its thread's stack. */
struct sleeper {
    pthread_t thread;
    int64_t due_us;
    struct cdp_request *request; /* whose answer wakes it; may be NULL */
    bool is_woken;
};

struct page_clock {
    struct cdp_session browser;
    struct realms *realms;   /* NULL on the real clock, unless there is a seed */
    struct stepper *stepper; /* NULL on the real clock */
    struct stepped_time time;
    struct thread thread;
    struct cancel closing;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    VECTOR(pthread_t) entered;
    VECTOR(struct sleeper *) sleepers; /* in the order of their coming */
    int pause_count;
    bool is_stepping;
    bool was_touched; /* by a thread, since the last step */
    bool is_settled;  /* the page has done all that needs no time to pass */
    int fps;

    pthread_mutex_t listening;
    struct step_listener listener;
};

/* The clock's thread. All but its main function need the lock. */

static bool is_asleep(const struct page_clock *clock, pthread_t thread)
{
    for (size_t i = 0; i < clock->sleepers.count; i++) {
        const struct sleeper *sleeper = clock->sleepers.items[i];
        if (pthread_equal(sleeper->thread, thread))
            return !sleeper->is_woken;
    }
    return false;
}

static bool may_go_on(const struct page_clock *clock)
{
    for (size_t i = 0; i < clock->entered.count; i++) {
        if (!is_asleep(clock, clock->entered.items[i]))
            return false;
    }
    return clock->sleepers.count > 0 && clock->pause_count == 0;
}

static bool has_come(const struct page_clock *clock, int64_t at_us)
{
    return at_us - ROUNDING_US <= atomic_load(&clock->time.now_us);
}

/* One at a time, so that their input always comes in the same order. */
static bool wake_first_due(struct page_clock *clock)
{
    struct sleeper *first = NULL;
    for (size_t i = 0; i < clock->sleepers.count; i++) {
        struct sleeper *sleeper = clock->sleepers.items[i];
        bool is_due = has_come(clock, sleeper->due_us) ||
                      (sleeper->request && cdp_answered(sleeper->request, wait_for(0), NULL));
        if (is_due && (!first || sleeper->due_us < first->due_us))
            first = sleeper;
    }
    if (first) {
        first->is_woken = true;
        pthread_cond_broadcast(&clock->changed);
    }
    return first;
}

static void settle(struct page_clock *clock, struct wait wait)
{
    clock->is_settled = true;
    pthread_mutex_unlock(&clock->lock);
    stepper_settle(clock->stepper, wait);
    pthread_mutex_lock(&clock->lock);
}

static void step(struct page_clock *clock, struct wait wait)
{
    struct clock_step step = {.change = clock->was_touched ? CHANGE_ANY : CHANGE_NONE};
    int fps = clock->fps;
    clock->was_touched = false;
    clock->is_stepping = true;
    pthread_mutex_unlock(&clock->lock);

    pthread_mutex_lock(&clock->listening);
    struct step_listener before = clock->listener;
    pthread_mutex_unlock(&clock->listening);
    stepper_step(clock->stepper, before.on_step ? before.fps : fps, before.wants_sound, &step,
                 wait);
    pthread_mutex_lock(&clock->listening);
    if (before.on_step && before.context == clock->listener.context)
        before.on_step(before.context, &step);
    pthread_mutex_unlock(&clock->listening);
    cdp_emit(&clock->browser, CLOCK_STEPPED, "{fromUs:%lld}", (long long)step.from_us);

    pthread_mutex_lock(&clock->lock);
    atomic_store(&clock->time.now_us, step.to_us);
    atomic_store(&clock->time.moved_us, clock_now_us());
    clock->is_stepping = false;
    pthread_cond_broadcast(&clock->changed);
}

static void keep_time(void *context)
{
    struct page_clock *clock = context;
    struct wait wait = {INT64_MAX, &clock->closing};
    pthread_mutex_lock(&clock->lock);
    while (wait_check(wait, NULL)) {
        if (may_go_on(clock) && !clock->is_settled)
            settle(clock, wait);
        else if (may_go_on(clock) && !wake_first_due(clock))
            step(clock, wait);
        else
            pthread_cond_wait(&clock->changed, &clock->lock);
    }
    pthread_mutex_unlock(&clock->lock);
}

/* Its users */

struct page_clock *page_clock_new(struct cdp *cdp, const struct page_options *options)
{
    struct page_clock *clock = xalloc(sizeof *clock);
    *clock = (struct page_clock){.browser = cdp_session(cdp, ""),
                                 .time.now_us = clock_now_us(),
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .changed = PTHREAD_COND_INITIALIZER,
                                 .fps = PAGE_CLOCK_USUAL_FPS,
                                 .listening = PTHREAD_MUTEX_INITIALIZER};
    if (options->clock == CLOCK_KIND_VIRTUAL || options->seed_given)
        clock->realms = realms_new(cdp, options);
    if (options->clock == CLOCK_KIND_VIRTUAL) {
        clock->stepper = stepper_new(cdp, clock->realms, clock->time.now_us);
        thread_start(&clock->thread, "tabcap-clock", keep_time, clock);
    }
    return clock;
}

void page_clock_free(struct page_clock *clock)
{
    if (!clock)
        return;
    pthread_mutex_lock(&clock->lock);
    cancel_request(&clock->closing);
    pthread_cond_broadcast(&clock->changed);
    pthread_mutex_unlock(&clock->lock);
    thread_join(&clock->thread);
    stepper_free(clock->stepper);
    realms_free(clock->realms);
    free(clock->entered.items);
    free(clock->sleepers.items);
    free(clock);
}

bool page_clock_is_virtual(const struct page_clock *clock)
{
    return clock->stepper;
}

int64_t page_clock_now_us(const struct page_clock *clock)
{
    return clock->stepper ? atomic_load(&clock->time.now_us) : clock_now_us();
}

struct wait page_clock_within(struct page_clock *clock, struct wait wait, int64_t duration_us)
{
    if (!clock->stepper)
        return wait_within(wait, duration_us);
    atomic_store(&clock->time.moved_us, clock_now_us());
    return wait_within_steps(wait, &clock->time, duration_us - ROUNDING_US);
}

/* Needs the lock. */
static void note_touch(struct page_clock *clock)
{
    clock->was_touched = true;
    clock->is_settled = false;
    pthread_cond_broadcast(&clock->changed);
}

static bool sleep_as(struct page_clock *clock, struct sleeper sleeper, struct wait wait,
                     struct error *err)
{
    if (!wait_check(wait, err))
        return false;
    bool ends_wait = wait.steps && wait.steps_deadline_us < sleeper.due_us - ROUNDING_US;
    if (ends_wait)
        sleeper.due_us = wait.steps_deadline_us + ROUNDING_US;
    sleeper.thread = pthread_self();
    /* A limit in page time wakes it like any other time. */
    wait.steps_deadline_us = INT64_MAX;
    pthread_mutex_lock(&clock->lock);
    VECTOR_PUSH(&clock->sleepers, &sleeper);
    pthread_cond_broadcast(&clock->changed);
    while (!sleeper.is_woken && wait_on(wait, &clock->changed, &clock->lock, err))
        continue;
    struct sleeper **place = clock->sleepers.items;
    while (*place != &sleeper)
        place++;
    memmove(place, place + 1,
            (clock->sleepers.items + --clock->sleepers.count - place) * sizeof(void *));
    /* A thread that has only looked at its own deadline has done nothing to the page. */
    if (sleeper.is_woken)
        note_touch(clock);
    bool ok = sleeper.is_woken;
    pthread_mutex_unlock(&clock->lock);
    if (ok && ends_wait && !(sleeper.request && cdp_answered(sleeper.request, wait_for(0), NULL)))
        return error_set(err, ERROR_TIMEOUT, "timed out");
    return ok;
}

bool page_clock_sleep_until(struct page_clock *clock, int64_t at_us, struct wait wait,
                            struct error *err)
{
    if (!clock->stepper)
        return wait_sleep(wait, at_us - clock_now_us(), err);
    return has_come(clock, at_us) || sleep_as(clock, (struct sleeper){.due_us = at_us}, wait, err);
}

bool page_clock_sleep(struct page_clock *clock, int64_t duration_us, struct wait wait,
                      struct error *err)
{
    return page_clock_sleep_until(clock, page_clock_now_us(clock) + duration_us, wait, err);
}

bool page_clock_step(struct page_clock *clock, struct wait wait, struct error *err)
{
    return !clock->stepper || page_clock_sleep(clock, ROUNDING_US + 1, wait, err);
}

bool page_clock_answered(struct page_clock *clock, struct cdp_request *request, struct wait wait,
                         struct error *err)
{
    if (!clock->stepper)
        return cdp_answered(request, wait, err);
    return sleep_as(clock, (struct sleeper){.due_us = INT64_MAX, .request = request}, wait, err);
}

bool page_clock_await(struct page_clock *clock, struct cdp_request *request, struct wait wait,
                      cJSON **result, struct error *err)
{
    /* Most answers need nothing of the page but its attention. */
    if (clock->stepper)
        cdp_ping(cdp_request_session(request), wait, NULL);
    if (cdp_answered(request, wait_for(0), NULL) || page_clock_answered(clock, request, wait, err))
        return cdp_await(request, wait, result, err);
    cdp_abandon(request);
    if (result)
        *result = NULL;
    return false;
}

void page_clock_enter(struct page_clock *clock, struct wait wait)
{
    if (!clock->stepper)
        return;
    wait = wait_within(wait, STEP_PATIENCE_US);
    pthread_mutex_lock(&clock->lock);
    VECTOR_PUSH(&clock->entered, pthread_self());
    while (clock->is_stepping && wait_on(wait, &clock->changed, &clock->lock, NULL))
        continue;
    note_touch(clock);
    pthread_mutex_unlock(&clock->lock);
}

void page_clock_leave(struct page_clock *clock)
{
    if (!clock->stepper)
        return;
    pthread_mutex_lock(&clock->lock);
    pthread_t *thread = clock->entered.items;
    while (!pthread_equal(*thread, pthread_self()))
        thread++;
    *thread = clock->entered.items[--clock->entered.count];
    note_touch(clock);
    pthread_mutex_unlock(&clock->lock);
}

static void count_pause(struct page_clock *clock, int change)
{
    pthread_mutex_lock(&clock->lock);
    clock->pause_count += change;
    pthread_cond_broadcast(&clock->changed);
    pthread_mutex_unlock(&clock->lock);
}

void page_clock_pause(struct page_clock *clock)
{
    count_pause(clock, 1);
}

void page_clock_resume(struct page_clock *clock)
{
    count_pause(clock, -1);
}

void page_clock_set_rate(struct page_clock *clock, int fps)
{
    pthread_mutex_lock(&clock->lock);
    clock->fps = fps;
    pthread_mutex_unlock(&clock->lock);
}

void page_clock_set_listener(struct page_clock *clock, struct step_listener listener)
{
    pthread_mutex_lock(&clock->listening);
    clock->listener = listener;
    pthread_mutex_unlock(&clock->listening);
}

void page_clock_note_unfollowed(struct page_clock *clock, const char *what)
{
    if (clock->stepper)
        stepper_note_unfollowed(clock->stepper, what);
}

cJSON *page_clock_unfollowed(struct page_clock *clock, struct buffer *note)
{
    cJSON *phrases = clock->stepper ? stepper_unfollowed(clock->stepper) : cJSON_CreateArray();
    for (const cJSON *phrase = phrases->child; phrase; phrase = phrase->next)
        buffer_printf(note, "%s%s", phrase == phrases->child ? "not on the virtual clock: " : "; ",
                      phrase->valuestring);
    return phrases;
}
