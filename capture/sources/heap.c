#include "capture/sources/heap.h"

#include <string.h>
#include <sys/param.h>

#include "capture/sources/heap_targets.h"
#include "heap/decode.h"
#include "util/json_value.h"
#include "util/queue.h"
#include "util/text.h"

/* Chromium cannot be asked to pause, but we read several times faster than it writes. */
#define BACKLOG_BYTES ((size_t)256 << 20)
#define SILENCE_US (300 * SECOND_US)
#define POLL_US (10 * MILLISECOND_US)

/* One snapshot's text on its way from the I/O thread. */
struct chunks {
    struct cdp_session window;
    const struct progress *progress;
    struct cdp_request *request; /* NULL once answered */
    struct queue *queue;
    char *current;
    const char *unread;
    _Atomic double walked; /* how much of the heap V8 has been through, 0 to 1 */
};

static void on_chunk(void *context, const struct cdp_event *event)
{
    struct chunks *chunks = context;
    const char *text = json_string(event->params, "chunk", "");
    queue_push_take(chunks->queue, xstrdup(text), strlen(text));
}

static void on_progress(void *context, const struct cdp_event *event)
{
    struct chunks *chunks = context;
    atomic_store(&chunks->walked, json_number(event->params, "done", 0) /
                                      MAX(json_number(event->params, "total", 1), 1));
}

static void chunks_begin(struct chunks *chunks, const struct cdp_session *window,
                         const struct progress *progress)
{
    static const struct cdp_handler handlers[] = {
        {"HeapProfiler.addHeapSnapshotChunk", on_chunk},
        {"HeapProfiler.reportHeapSnapshotProgress", on_progress},
        {0},
    };
    *chunks =
        (struct chunks){*window, progress, .queue = queue_new(BACKLOG_BYTES, free), .unread = ""};
    cdp_listen(window->cdp, window->id, handlers, chunks);
    /* What the console still holds would look like the app's. */
    cdp_send(window, "Runtime.discardConsoleEntries", "{}");
    chunks->request = cdp_begin(window, "HeapProfiler.takeHeapSnapshot", "{reportProgress:true}");
}

static void chunks_end(struct chunks *chunks)
{
    cdp_unlisten(chunks->window.cdp, chunks);
    if (chunks->request)
        cdp_abandon(chunks->request);
    queue_free(chunks->queue);
    free(chunks->current);
}

/* Leaves `current` NULL after the last chunk. */
static bool next_chunk(struct chunks *chunks, struct error *err)
{
    struct wait patience = wait_for(SILENCE_US);
    free(chunks->current);
    chunks->unread = "";
    while (!(chunks->current = queue_pop(chunks->queue, wait_for(POLL_US))) && chunks->request) {
        if (!wait_check(patience, err) ||
            !progress_step(chunks->progress, "taking the heap snapshot",
                           atomic_load(&chunks->walked), err))
            return error_context(err, "waiting for the heap snapshot");
        if (!cdp_answered(chunks->request, wait_for(0), NULL))
            continue;
        struct cdp_request *request = chunks->request;
        chunks->request = NULL;
        queue_close(chunks->queue);
        if (!cdp_await(request, patience, NULL, err))
            return false;
    }
    if (chunks->current)
        chunks->unread = chunks->current;
    return !queue_take_dropped(chunks->queue) ||
           error_set(err, ERROR_SYSTEM,
                     "the heap snapshot came faster than this machine could take it");
}

static bool chunks_read(void *context, char *bytes, size_t capacity, size_t *size,
                        struct error *err)
{
    struct chunks *chunks = context;
    while (!*chunks->unread && !queue_ended(chunks->queue)) {
        if (!next_chunk(chunks, err))
            return false;
    }
    *size = strnlen(chunks->unread, capacity);
    memcpy(bytes, chunks->unread, *size);
    chunks->unread += *size;
    return true;
}

bool heap_answers(const struct cdp_session *session, struct error *err)
{
    return cdp_call(session, wait_for(PAGE_PATIENCE_US), NULL, err, "Runtime.getHeapUsage", "{}");
}

struct heap *heap_capture(const struct cdp_session *window, const struct progress *progress,
                          struct error *err)
{
    struct chunks chunks;
    chunks_begin(&chunks, window, progress);
    struct heap *heap = heap_load((struct byte_source){chunks_read, NULL, &chunks}, progress, err);
    chunks_end(&chunks);
    return heap;
}

static bool save_raw(const struct cdp_session *window, const struct progress *progress,
                     struct outfile *out, struct error *err)
{
    struct chunks chunks;
    chunks_begin(&chunks, window, progress);
    bool ok = true;
    while (ok && !queue_ended(chunks.queue))
        ok = next_chunk(&chunks, err) &&
             outfile_write(out, chunks.unread, strlen(chunks.unread), err);
    chunks_end(&chunks);
    return ok;
}

/* --heap-snapshot */

struct snapshot {
    struct capture *capture;
    bool raw;
    struct outfile *out;
    cJSON *others; /* the files of --heap-workers */
    struct heap *heap;
};

bool heap_is_raw_name(const char *path)
{
    return text_has_extension(path, ".heapsnapshot") ||
           text_has_extension(path, ".heapsnapshot.gz");
}

static const char *snapshot_path(const struct capture *capture)
{
    return capture->run->heap_snapshot;
}

static bool snapshot_open(void *self, struct capture *capture, struct source_file file,
                          struct error *err)
{
    struct snapshot *snapshot = self;
    bool raw = heap_is_raw_name(file.path);
    if (raw && capture->run->heap_min_retained_bytes)
        return error_set(
            err, ERROR_USAGE,
            "--heap-min-retained prunes a decoded heap, but %s is the name of a raw one",
            file.shown);
    *snapshot = (struct snapshot){capture, raw, outfile_open(file.path, OUTFILE_GZIP_BY_NAME, err),
                                  cJSON_CreateArray()};
    return snapshot->out;
}

/* "heap.worker-1.json.gz" for "heap.json.gz". The caller frees it. */
static char *path_beside(const char *path, const struct heap_target *target, size_t number)
{
    size_t end = strlen(path) - (text_has_extension(path, ".gz") ? strlen(".gz") : 0);
    const char *name = basename(path), *dot = memrchr(name, '.', path + end - name);
    int stem = (int)(dot ? (size_t)(dot - path) : end);
    return xasprintf("%.*s.%s-%zu%s", stem, path,
                     strstr(target->target.type, "worker") ? "worker" : "frame", number,
                     path + stem);
}

/* Each is written at once, so that only one heap is in memory. */
static bool save_other(const struct snapshot *snapshot, const struct cdp_session *session,
                       const char *path, struct error *err)
{
    const struct capture *capture = snapshot->capture;
    struct outfile *out = outfile_open(path, OUTFILE_GZIP_BY_NAME, err);
    struct heap *heap =
        out && !snapshot->raw ? heap_capture(session, &capture->progress, err) : NULL;
    bool ok = (heap ? heap_decode(heap, out, capture->run->heap_min_retained_bytes,
                                  &capture->progress, err)
                    : out && snapshot->raw && save_raw(session, &capture->progress, out, err)) &&
              outfile_finish(out, err);
    heap_free(heap);
    outfile_free(out);
    return ok;
}

/* A worker may end at any moment, which costs only its own file. */
static void save_others(struct snapshot *snapshot)
{
    const struct capture *capture = snapshot->capture;
    struct heap_targets targets = heap_targets_find(capture->page, capture->log_queue);
    for (size_t i = 1; i < targets.count; i++) {
        char *path = path_beside(outfile_path(snapshot->out), &targets.items[i], i);
        struct error failure = {0};
        if (save_other(snapshot, &targets.items[i].target.session, path, &failure)) {
            cJSON_AddItemToArray(snapshot->others,
                                 json_make("{path:%s,thread:%s}", path, targets.items[i].name));
            log_queue_write(capture->log_queue, LINE_NOTE, "%s is the heap of the %s", path,
                            targets.items[i].name);
        } else {
            log_queue_write(capture->log_queue, LINE_NOTE, "the heap of the %s was not saved: %s",
                            targets.items[i].name, failure.message);
        }
        free(path);
    }
    heap_targets_free(&targets);
}

static bool snapshot_collect(void *self, struct error *err)
{
    struct snapshot *snapshot = self;
    const struct progress *progress = &snapshot->capture->progress;
    struct cdp_session window = page_session(snapshot->capture->page);
    if (!heap_answers(&window, err))
        return false;
    if (snapshot->capture->run->heap_workers)
        save_others(snapshot);
    if (snapshot->raw)
        return save_raw(&window, progress, snapshot->out, err);
    snapshot->heap = heap_capture(&window, progress, err);
    return snapshot->heap;
}

static bool snapshot_finish(void *self, cJSON **artifact, struct error *err)
{
    struct snapshot *snapshot = self;
    const struct capture *capture = snapshot->capture;
    json_set(artifact, "format:%s", snapshot->raw ? "raw" : "decoded");
    if (capture->run->heap_workers)
        json_set_take(artifact, "workers", cJSON_Duplicate(snapshot->others, true));
    return (snapshot->raw ||
            heap_decode(snapshot->heap, snapshot->out, capture->run->heap_min_retained_bytes,
                        &capture->progress, err)) &&
           outfile_finish(snapshot->out, err);
}

static void snapshot_free(void *self)
{
    struct snapshot *snapshot = self;
    heap_free(snapshot->heap);
    cJSON_Delete(snapshot->others);
    outfile_free(snapshot->out);
}

const struct source_type heap_source = {
    .name = "heapSnapshot",
    .lease = HEAP_LEASE,
    .size = sizeof(struct snapshot),
    .path = snapshot_path,
    .open = snapshot_open,
    .collect = snapshot_collect,
    .finish = snapshot_finish,
    .free = snapshot_free,
};
