#include "capture/engine/leak_hunt.h"

#include "capture/sources/heap.h"
#include "capture/sources/live_maps.h"
#include "heap/leaks.h"
#include "util/json_write.h"
#include "util/text.h"

static bool repeat(const struct execution *warm_up, struct wait wait, struct run_result *result)
{
    struct execution execution = {warm_up->page, warm_up->script, warm_up->holder, warm_up->journal,
                                  warm_up->captures};
    bool ok = execution_run(&execution, wait, &result->error);
    xstrset(&result->thrown, execution.thrown);
    execution_free(&execution);
    return ok;
}

static bool observe(struct page *page, struct leak_finder *finder, const struct progress *progress,
                    struct error *err)
{
    /* Removed nodes stay alive until the next frame has been laid out. */
    page_await_paint(page, SECOND_US);
    struct cdp_session window = page_session(page);
    struct heap *heap = heap_capture(&window, progress, err);
    bool ok = heap && leak_finder_add(finder, heap, err);
    heap_free(heap);
    return ok;
}

static bool defines_a_leak(void *context, const struct script *script)
{
    const struct leaks *leaks = context;
    for (size_t i = 0; i < leaks->found.count; i++) {
        if (text_equals(leaks->found.items[i].place.url, script->url))
            return true;
    }
    return false;
}

static void map_places(struct page *page, struct leaks *leaks)
{
    struct target window = targets_window(page->targets);
    struct script_maps *maps =
        live_maps_collect(page, &window, defines_a_leak, leaks, wait_for(PAGE_PATIENCE_US));
    for (size_t i = 0; i < leaks->found.count; i++) {
        struct heap_place *place = &leaks->found.items[i].place;
        if (!place->url)
            continue;
        struct call_frame served = {
            .url = place->url, .line = (int)place->line, .column = (int)place->column};
        struct original_frame original = script_maps_resolve(maps, &served);
        xstrset(&place->url, original.file);
        place->line = original.line - 1;
        place->column = original.column - 1;
    }
    script_maps_free(maps);
}

static bool give_verdict(struct page *page, struct leaks *leaks, struct run_result *result)
{
    size_t count = leaks->found.count;
    if (count)
        map_places(page, leaks);
    leaks_write_text(&result->report, leaks);
    json_write(&result->details, ",leaks:");
    leaks_write_json(&result->details, leaks);
    return !count ||
           error_set(&result->error, ERROR_CHECK, "found %zu leak%s", count, count == 1 ? "" : "s");
}

bool leak_hunt(const struct execution *warm_up, const struct run_request *request, struct wait wait,
               struct run_result *result)
{
    struct page *page = warm_up->page;
    int repetitions = request->options->leak_repetitions;
    struct leak_finder *finder = leak_finder_new(repetitions);
    bool ok = leases_take(&page->leases, HEAP_LEASE, warm_up->holder, &result->error);
    for (int i = 0; ok && i < repetitions; i++) {
        ok = progress_step(&request->progress, "looking for leaks", (double)i / repetitions,
                           &result->error) &&
             repeat(warm_up, wait, result) &&
             observe(page, finder, &(struct progress){.cancel = wait.cancel}, &result->error);
    }
    ok = ok && give_verdict(page, leak_finder_result(finder), result);
    leak_finder_free(finder);
    return ok;
}
