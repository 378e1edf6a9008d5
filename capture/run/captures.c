#include "capture/run/captures.h"

#include <sys/param.h>

#include "capture/evidence/evidence.h"
#include "util/json_value.h"
#include "util/text.h"

/* A costly page can take seconds for a frame. */
#define LAST_PAINT_US (4 * SECOND_US)

/* In the order of every step. The screenshot is collected first, to show the page as the script
 * left it, and the recorder starts last, so that the run begins with its first frame. */
static const struct source_type *const types[] = {
    &screenshot_source, &network_source, &coverage_source, &tracer_source,
    &profiler_source,   &heap_source,    &recorder_source,
};

struct source {
    const struct source_type *type;
    struct source_file file;
    void *self;
    bool started;
    struct error failure;
};

struct captures {
    struct capture capture;
    struct evidence *evidence;
    struct source sources[COUNT_OF(types)];
    size_t count;
    struct captures *rolling; /* for --keep-last; may be NULL */
    struct run_options rolling_run;
    struct shared_options rolling_shared;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name to declare */
#define FOR_EACH_SOURCE(each, captures)             \
    for (struct source *each = (captures)->sources; \
         each < (captures)->sources + (captures)->count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool is_video(const struct source *source)
{
    return source->type == &recorder_source || source->type == &kept_video_source;
}

static bool add(struct captures *captures, const struct source_type *type, struct source_file file,
                struct error *err)
{
    struct source *source = &captures->sources[captures->count++];
    *source = (struct source){.type = type, .file = file, .self = xalloc(type->size)};
    return type->open(source->self, &captures->capture, file, err);
}

/* It has the look and the length that were asked for, and none of the files. */
static bool open_rolling(struct captures *captures, struct error *err)
{
    struct capture *capture = &captures->capture;
    const struct run_options *run = capture->run;
    captures->rolling_run = *run;
    captures->rolling_run.evidence = NULL;
    captures->rolling_shared = (struct shared_options){.redact = capture->shared->redact};
    captures->rolling = captures_open(&(struct capture){.run = &captures->rolling_run,
                                                        .shared = &captures->rolling_shared,
                                                        .log_queue = capture->log_queue,
                                                        .page_options = capture->page_options,
                                                        .is_rolling = true},
                                      err);
    capture->ends_rolling = captures->rolling && run->evidence;
    if (capture->ends_rolling)
        capture->rolling = &captures->rolling->capture;
    return captures->rolling;
}

struct captures *captures_open(const struct capture *capture, struct error *err)
{
    struct captures *captures = xalloc(sizeof *captures);
    captures->capture = *capture;
    /* Nothing may interrupt the finishing of a file. */
    captures->capture.progress.cancel = NULL;
    bool needs_rolling = capture->run->keep_last_us && !capture->is_rolling && !capture->rolling;
    if ((needs_rolling && !open_rolling(captures, err)) ||
        !(captures->evidence = evidence_open(&captures->capture, err))) {
        captures_free(captures);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *asked = capture->is_rolling ? NULL : types[i]->path(capture);
        struct source_file file = evidence_place(captures->evidence, types[i]->name, asked);
        bool is_kept = captures->capture.rolling && types[i]->kept;
        if (file.path && !add(captures, is_kept ? types[i]->kept : types[i], file, err)) {
            captures_free(captures);
            return NULL;
        }
    }
    return captures;
}

bool captures_start(struct captures *captures, struct page *page, const char *holder, bool loading,
                    struct wait wait, struct error *err)
{
    struct capture *capture = &captures->capture;
    bool first = !capture->page;
    if (captures->rolling && !captures_start(captures->rolling, page, holder, loading, wait, err))
        return false;
    capture->page = page;
    if (capture->run->keep_last_us && page_clock_is_virtual(page_clock(page)))
        return error_set(err, ERROR_USAGE,
                         "--keep-last is for the real clock, not --clock virtual");
    FOR_EACH_SOURCE (source, captures) {
        if (source->type->lease &&
            !leases_take(page_leases(page), source->type->lease, holder, err))
            return false;
        if (first && source->type->prepare)
            source->type->prepare(source->self, wait);
    }
    if (!evidence_start(captures->evidence, wait, err))
        return false;
    bool all = !loading || capture->run->capture_load;
    FOR_EACH_SOURCE (source, captures) {
        if (source->started || !(all || source->type->from_load))
            continue;
        source->started = true;
        if (source->type->start && !source->type->start(source->self, wait, &source->failure))
            return error_forward(err, &source->failure);
        if (source->type == &recorder_source)
            evidence_draw_cursor(captures->evidence);
    }
    struct page_clock *clock = page_clock(page);
    if (all && !capture->start_us)
        capture->start_us =
            capture->rolling ? capture->rolling->start_us : page_clock_now_us(clock);
    if (all && !capture->real_lead_us && page_clock_is_virtual(clock))
        capture->real_lead_us = clock_now_us() - capture->start_us;
    return true;
}

const struct capture *captures_rolling(const struct captures *captures)
{
    return captures->rolling ? &captures->rolling->capture : NULL;
}

bool captures_check(const struct captures *captures, struct error *err)
{
    for (size_t i = 0; i < captures->count; i++) {
        const struct source *source = &captures->sources[i];
        if (source->started && source->type->check && !source->type->check(source->self, err))
            return false;
    }
    return captures->rolling ? captures_check(captures->rolling, err)
                             : page_check(captures->capture.page, err);
}

int64_t captures_start_us(const struct captures *captures)
{
    return captures->capture.start_us;
}

void captures_await_last_paint(struct captures *captures)
{
    struct page *page = captures->capture.page;
    int paints = 0;
    bool has_screenshot = false;
    FOR_EACH_SOURCE (source, captures) {
        if (source->started && source->type->last_paints > paints)
            paints = source->type->last_paints;
        has_screenshot |= source->started && source->type == &screenshot_source;
    }
    if (!page_clock_is_virtual(page_clock(page))) {
        for (int i = 0; i < paints; i++)
            page_await_paint(page, LAST_PAINT_US / paints);
    } else if (paints || has_screenshot) {
        page_clock_step(page_clock(page), wait_for(PAGE_PATIENCE_US), NULL);
    }
}

void captures_collect(struct captures *captures, int64_t end_us)
{
    struct capture *capture = &captures->capture;
    struct page_clock *clock = capture->page ? page_clock(capture->page) : NULL;
    capture->end_us = end_us;
    capture->real_end_us = clock && page_clock_is_virtual(clock) ? clock_now_us() : end_us;
    if (capture->rolling && capture->start_us)
        capture->start_us = MAX(capture->start_us, end_us - capture->run->keep_last_us);
    FOR_EACH_SOURCE (source, captures) {
        if (source->started && source->type->stop)
            source->type->stop(source->self);
    }
    evidence_stop(captures->evidence);
    FOR_EACH_SOURCE (source, captures) {
        if (source->started && source->type->collect)
            source->type->collect(source->self, &source->failure);
    }
    evidence_collect(captures->evidence);
    capture->page = NULL;
    if (captures->rolling)
        captures_collect(captures->rolling, clock ? page_clock_now_us(clock) : end_us);
}

static bool finish(struct source *source, cJSON **artifacts)
{
    cJSON *artifact = json_make("{path:%s}", source->file.shown);
    if (!source->type->finish(source->self, &artifact, &source->failure)) {
        cJSON_Delete(artifact);
        return false;
    }
    json_set_take(artifacts, source->type->name, artifact);
    return true;
}

static bool finish_sources(struct captures *captures, cJSON **artifacts, struct error *err)
{
    bool ok = true;
    FOR_EACH_SOURCE (source, captures) {
        bool whole = source->started && !source->failure.code;
        if (whole && is_video(source))
            evidence_add_chapters(captures->evidence);
        bool saved = whole && finish(source, artifacts);
        if (!source->failure.code)
            continue;
        ok = false;
        if (!saved)
            error_context(&source->failure, "%s was not saved", source->file.shown);
        if (err->code)
            log_queue_write(captures->capture.log_queue, LINE_NOTE, "%s", source->failure.message);
        error_forward(err, &source->failure);
    }
    return ok;
}

bool captures_finish(struct captures *captures, cJSON **artifacts, struct error *err)
{
    cJSON *saved = cJSON_CreateObject();
    struct string_list notes = {0};
    log_queue_copy_notes(captures->capture.log_queue, &notes);
    bool ok = finish_sources(captures, &saved, err);
    log_queue_copy_notes(captures->capture.log_queue, NULL);
    ok = evidence_finish(captures->evidence, saved, &notes, err) && ok;
    string_list_free(&notes);
    if (*artifacts)
        json_merge_take(artifacts, saved);
    else
        *artifacts = saved;
    return ok;
}

void captures_free(struct captures *captures)
{
    if (!captures)
        return;
    FOR_EACH_SOURCE (source, captures) {
        source->type->free(source->self);
        free(source->self);
    }
    evidence_free(captures->evidence);
    captures_free(captures->rolling);
    free(captures);
}
