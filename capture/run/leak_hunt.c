#include "capture/run/leak_hunt.h"

#include <sys/param.h>

#include "capture/run/leak_lengths.h"
#include "capture/run/leak_names.h"
#include "capture/sources/heap.h"
#include "capture/sources/source.h"
#include "util/json_write.h"

/* Limits on the repetitions that tell a cache from a leak. Snapshots slow down as the heap grows.
 */
#define EXTRA_TIME_US (10 * SECOND_US)
#define EXTRA_BYTES ((uint64_t)16 << 20)
#define LEAST_LAST_STRETCH 3

struct examined_heap {
    const struct heap_target *target;
    struct leak_finder *finder;
    struct leak_lengths *lengths;
    bool dropped; /* it went away, or no longer answers */
};

struct hunt {
    const struct execution *warm_up;
    const struct run_options *options;
    struct wait wait;
    struct heap_targets targets;
    struct examined_heap *heaps; /* for each target */
};

static bool repeat(const struct hunt *hunt, struct log_queue *log_queue, char **thrown,
                   struct error *err)
{
    const struct execution *warm_up = hunt->warm_up;
    struct execution execution = {warm_up->page, warm_up->script,   warm_up->holder,
                                  log_queue,     warm_up->captures, .flow = warm_up->flow};
    bool ok = execution_run(&execution, hunt->wait, err);
    if (thrown)
        xstrset(thrown, execution.thrown);
    execution_free(&execution);
    return ok;
}

/* The caller frees the heap. Only the window's is one that the hunt cannot do without. */
static struct heap *take_snapshot(const struct hunt *hunt, struct examined_heap *examined,
                                  struct error *err)
{
    const struct cdp_session *session = &examined->target->target.session;
    struct progress progress = {.cancel = hunt->wait.cancel};
    if (examined == hunt->heaps) {
        /* Removed nodes stay alive until the next frame has been laid out. */
        page_await_paint(hunt->warm_up->page, SECOND_US);
        return heap_capture(session, &progress, err);
    }
    struct error failure = {0};
    struct heap *heap =
        heap_answers(session, &failure) ? heap_capture(session, &progress, &failure) : NULL;
    if (!heap && wait_check(hunt->wait, err))
        log_queue_write(hunt->warm_up->log_queue, LINE_NOTE, "the %s is no longer examined: %s",
                        examined->target->name, failure.message);
    examined->dropped = !heap;
    return heap;
}

static bool observe(const struct hunt *hunt, struct examined_heap *examined, int snapshot,
                    struct error *err)
{
    const struct page *page = hunt->warm_up->page;
    struct heap *heap = take_snapshot(hunt, examined, err);
    if (!heap)
        return !err->code;
    if (snapshot == 0)
        examined->lengths = leak_lengths_start(page, examined->target, hunt->wait);
    else
        leak_lengths_measure(examined->lengths, true, hunt->wait);
    struct heap_namer namer = leak_names_new(page, &examined->target->target.session);
    struct leak_extras extras = {.namer = &namer};
    if (snapshot == hunt->options->leak_repetitions - 1)
        extras.lengths = leak_lengths_report(examined->lengths, hunt->wait);
    bool ok = leak_finder_add(examined->finder, heap, extras, err);
    leak_names_free(&namer);
    heap_free(heap);
    return ok;
}

static bool observe_all(struct hunt *hunt, int snapshot, struct error *err)
{
    if (snapshot == 0) {
        hunt->targets = heap_targets_find(hunt->warm_up->page, hunt->warm_up->log_queue);
        hunt->heaps = xalloc(hunt->targets.count * sizeof *hunt->heaps);
        for (size_t i = 0; i < hunt->targets.count; i++)
            hunt->heaps[i] = (struct examined_heap){
                &hunt->targets.items[i], leak_finder_new(hunt->options->leak_repetitions)};
    }
    for (size_t i = 0; i < hunt->targets.count; i++) {
        if (!hunt->heaps[i].dropped && !observe(hunt, &hunt->heaps[i], snapshot, err))
            return false;
    }
    return true;
}

/* Telling caches from leaks */

static uint64_t suspected_bytes(const struct hunt *hunt)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < hunt->targets.count; i++) {
        const struct leaks *leaks = leak_finder_result(hunt->heaps[i].finder);
        for (size_t k = 0; k < leaks->found.count; k++)
            bytes += MAX(leaks->found.items[k].size_bytes, 1);
    }
    return bytes;
}

static bool recheck_all(const struct hunt *hunt, int repetitions, struct error *err)
{
    for (size_t i = 0; i < hunt->targets.count && !err->code; i++) {
        struct examined_heap *examined = &hunt->heaps[i];
        if (examined->dropped || !leak_finder_result(examined->finder)->found.count)
            continue;
        struct heap *heap = take_snapshot(hunt, examined, err);
        if (!heap)
            continue;
        leak_lengths_measure(examined->lengths, false, hunt->wait);
        leak_finder_recheck(examined->finder, heap,
                            leak_lengths_report(examined->lengths, hunt->wait), repetitions, err);
        heap_free(heap);
    }
    return !err->code;
}

/* Returns how often the script ran. Its logs would only say the same again. */
static int repeat_quietly(const struct hunt *hunt, int most, int64_t until_us, struct error *err)
{
    struct log_queue *discarded = log_queue_new();
    log_queue_close(discarded);
    int done = 0;
    while (done < most && clock_now_us() < until_us && repeat(hunt, discarded, NULL, err))
        done++;
    log_queue_free(discarded);
    return done;
}

/* A cache gets three quarters of the extra repetitions to fill, and must hold in the last. The
 * leaks that were found stand if this fails, unless it was interrupted. */
static bool tell_caches_from_leaks(const struct hunt *hunt, struct error *err)
{
    uint64_t bytes = suspected_bytes(hunt);
    int most =
        bytes ? (int)MIN((uint64_t)hunt->options->leak_extra_repetitions, EXTRA_BYTES / bytes) : 0;
    if (most <= LEAST_LAST_STRETCH)
        return true;
    int64_t time_us = MIN(EXTRA_TIME_US, (hunt->wait.deadline_us - clock_now_us()) / 2);
    struct error failure = {0};
    int filling = repeat_quietly(hunt, most - MAX(most / 4, LEAST_LAST_STRETCH),
                                 clock_now_us() + time_us * 3 / 4, &failure);
    if (!failure.code && recheck_all(hunt, filling, &failure)) {
        int holding =
            repeat_quietly(hunt, MAX(filling / 3, LEAST_LAST_STRETCH), INT64_MAX, &failure);
        if (!failure.code)
            recheck_all(hunt, holding, &failure);
    }
    if (failure.code && failure.code != ERROR_CANCELLED)
        log_queue_write(hunt->warm_up->log_queue, LINE_NOTE,
                        "could not go on to see whether the growth ends: %s", failure.message);
    return failure.code != ERROR_CANCELLED || error_forward(err, &failure);
}

static void set_list(struct run_result *result, const char *name, const struct leak_list *list)
{
    struct buffer json = {0};
    leaks_write_json(&json, list);
    json_set_verbatim(&result->members, name, json.data);
    buffer_free(&json);
}

static bool give_verdict(const struct hunt *hunt, struct run_result *result)
{
    struct leaks *leaks = leak_finder_result(hunt->heaps[0].finder);
    for (size_t i = 1; i < hunt->targets.count; i++)
        leaks_take(leaks, leak_finder_result(hunt->heaps[i].finder), hunt->targets.items[i].name);
    size_t count = leaks->found.count;
    leaks_write_text(&result->report, leaks);
    set_list(result, "leaks", &leaks->found);
    set_list(result, "caches", &leaks->caches);
    return !count ||
           error_set(&result->error, ERROR_CHECK, "found %zu leak%s", count, count == 1 ? "" : "s");
}

bool leak_hunt(const struct execution *warm_up, const struct run_request *request, struct wait wait,
               struct run_result *result)
{
    struct hunt hunt = {warm_up, request->options, wait};
    struct error *err = &result->error;
    int repetitions = request->options->leak_repetitions;
    bool ok = leases_take(page_leases(warm_up->page), HEAP_LEASE, warm_up->holder, err) &&
              leases_take(page_leases(warm_up->page), PROFILER_LEASE, warm_up->holder, err);
    for (int i = 0; ok && i < repetitions; i++) {
        ok = progress_step(&request->progress, "looking for leaks", (double)i / repetitions, err) &&
             repeat(&hunt, warm_up->log_queue, &result->thrown, err) && observe_all(&hunt, i, err);
    }
    ok = ok && hunt.heaps && tell_caches_from_leaks(&hunt, err) && give_verdict(&hunt, result);
    for (size_t i = 0; i < hunt.targets.count; i++) {
        leak_finder_free(hunt.heaps[i].finder);
        leak_lengths_free(hunt.heaps[i].lengths);
    }
    free(hunt.heaps);
    heap_targets_free(&hunt.targets);
    return ok;
}
