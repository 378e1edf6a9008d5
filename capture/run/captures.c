#include "capture/run/captures.h"

#include "capture/evidence/evidence.h"
#include "util/json_write.h"
#include "util/text.h"

/* A costly page can take seconds for a frame. */
#define LAST_PAINT_US (4 * SECOND_US)

/* In the order of every step. The screenshot is collected first, to show the page as the script
 * left it, and the recorder starts last, so that the run begins with its first frame. */
static const struct source_type *const types[] = {
    &screenshot_source, &network_source, &tracer_source,
    &profiler_source,   &heap_source,    &recorder_source,
};

struct source {
    const struct source_type *type;
    const char *path;
    void *self;
    bool started;
    struct error failure;
};

struct captures {
    struct capture capture;
    struct source sources[COUNT_OF(types)];
    size_t count;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a name to declare */
#define FOR_EACH_SOURCE(each, captures)             \
    for (struct source *each = (captures)->sources; \
         each < (captures)->sources + (captures)->count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool add(struct captures *captures, const struct source_type *type, const char *path,
                struct error *err)
{
    struct source *source = &captures->sources[captures->count++];
    *source = (struct source){type, path, xalloc(type->size)};
    return type->open(source->self, &captures->capture, path, err);
}

struct captures *captures_open(const struct capture *capture, struct error *err)
{
    struct captures *captures = xalloc(sizeof *captures);
    captures->capture = *capture;
    /* Nothing may interrupt the finishing of a file. */
    captures->capture.progress.cancel = NULL;
    captures->capture.evidence = evidence_open(&captures->capture, err);
    if (!captures->capture.evidence) {
        free(captures);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *path = types[i]->path(&captures->capture);
        if (path && !add(captures, types[i], path, err)) {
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
    if (!evidence_start(capture->evidence, wait, err))
        return false;
    bool all = !loading || capture->run->capture_load;
    FOR_EACH_SOURCE (source, captures) {
        if (source->started || !(all || source->type->from_load))
            continue;
        source->started = true;
        if (source->type->start && !source->type->start(source->self, wait, &source->failure))
            return error_forward(err, &source->failure);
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
    evidence_collect(captures->capture.evidence);
    captures->capture.page = NULL;
}

static bool finish(struct source *source, struct buffer *artifacts)
{
    struct buffer details = {0};
    bool saved = source->type->finish(source->self, &details, &source->failure);
    if (saved) {
        json_write_separator(artifacts);
        json_write(artifacts, "%s:{path:%s%p}", source->type->name, source->path,
                   buffer_text(&details));
    }
    buffer_free(&details);
    return saved;
}

static bool finish_all(void *context, struct buffer *artifacts, struct error *err)
{
    struct captures *captures = context;
    bool ok = true;
    json_write(artifacts, "{");
    FOR_EACH_SOURCE (source, captures) {
        bool saved = source->started && !source->failure.code && finish(source, artifacts);
        if (!source->failure.code)
            continue;
        ok = false;
        if (!saved)
            error_context(&source->failure, "%s was not saved", source->path);
        if (err->code)
            log_queue_write(captures->capture.log_queue, LINE_NOTE, "%s", source->failure.message);
        error_forward(err, &source->failure);
    }
    json_write(artifacts, "}");
    return ok;
}

bool captures_finish(struct captures *captures, struct buffer *artifacts, struct error *err)
{
    return evidence_finish(captures->capture.evidence, finish_all, captures, artifacts, err);
}

void captures_free(struct captures *captures)
{
    if (!captures)
        return;
    FOR_EACH_SOURCE (source, captures) {
        source->type->free(source->self);
        free(source->self);
    }
    evidence_free(captures->capture.evidence);
    free(captures);
}
