#include "capture/run/captures.h"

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
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name to declare */
#define FOR_EACH_SOURCE(each, captures)             \
    for (struct source *each = (captures)->sources; \
         each < (captures)->sources + (captures)->count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool add(struct captures *captures, const struct source_type *type, struct source_file file,
                struct error *err)
{
    struct source *source = &captures->sources[captures->count++];
    *source = (struct source){.type = type, .file = file, .self = xalloc(type->size)};
    return type->open(source->self, &captures->capture, file, err);
}

struct captures *captures_open(const struct capture *capture, struct error *err)
{
    struct captures *captures = xalloc(sizeof *captures);
    captures->capture = *capture;
    /* Nothing may interrupt the finishing of a file. */
    captures->capture.progress.cancel = NULL;
    captures->evidence = evidence_open(&captures->capture, err);
    if (!captures->evidence) {
        free(captures);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct source_file file =
            evidence_place(captures->evidence, types[i]->name, types[i]->path(capture));
        if (file.path && !add(captures, types[i], file, err)) {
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
    capture->page = page;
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
    if (all && !capture->start_us)
        capture->start_us = clock_now_us();
    return true;
}

bool captures_check(const struct captures *captures, struct error *err)
{
    for (size_t i = 0; i < captures->count; i++) {
        const struct source *source = &captures->sources[i];
        if (source->started && source->type->check && !source->type->check(source->self, err))
            return false;
    }
    return page_check(captures->capture.page, err);
}

int64_t captures_start_us(const struct captures *captures)
{
    return captures->capture.start_us;
}

void captures_await_last_paint(struct captures *captures)
{
    FOR_EACH_SOURCE (source, captures) {
        if (source->type == &recorder_source && source->started)
            page_await_paint(captures->capture.page, LAST_PAINT_US);
    }
}

void captures_collect(struct captures *captures, int64_t end_us)
{
    captures->capture.end_us = end_us;
    FOR_EACH_SOURCE (source, captures) {
        if (source->started && source->type->stop)
            source->type->stop(source->self);
    }
    FOR_EACH_SOURCE (source, captures) {
        if (source->started && source->type->collect)
            source->type->collect(source->self, &source->failure);
    }
    evidence_collect(captures->evidence);
    captures->capture.page = NULL;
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
        if (whole && source->type == &recorder_source)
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
    free(captures);
}
