/* tabcap.h's heap snapshots. */
#include "capture/library/common.h"
#include "heap/decode.h"
#include "heap/diff.h"
#include "heap/retainers.h"
#include "heap/summary.h"
#include "util/text.h"

struct tabcap_heap {
    struct heap *heap;
};

tabcap_heap *tabcap_heap_read(const char *path, const tabcap_options *options, tabcap_error *error)
{
    struct error err = {0};
    struct heap *loaded =
        heap_load_file(path, &(struct progress){.cancel = library_cancel(options)}, &err);
    if (!library_report(&err, error))
        return NULL;
    tabcap_heap *heap = xalloc(sizeof *heap);
    heap->heap = loaded;
    return heap;
}

static char *conclude(struct buffer *json, const struct error *err, tabcap_error *error)
{
    if (library_report(err, error))
        return buffer_release(json);
    buffer_free(json);
    return NULL;
}

char *tabcap_heap_summary(const tabcap_heap *heap, size_t top, tabcap_error *error)
{
    struct error err = {0};
    struct buffer json = {0};
    heap_summarize(heap->heap, top, &json, &err);
    return conclude(&json, &err, error);
}

char *tabcap_heap_retainers(const tabcap_heap *heap, const char *class_name, size_t top,
                            tabcap_error *error)
{
    struct error err = {0};
    struct buffer json = {0};
    heap_retainers_of_class(heap->heap, class_name, top, &json, &err);
    return conclude(&json, &err, error);
}

char *tabcap_heap_diff(const tabcap_heap *before, const tabcap_heap *after, size_t top,
                       tabcap_error *error)
{
    struct error err = {0};
    struct buffer json = {0};
    heap_diff(before->heap, after->heap, top, &json, &err);
    return conclude(&json, &err, error);
}

bool tabcap_heap_decode(const tabcap_heap *heap, const char *path, uint64_t min_retained_bytes,
                        tabcap_error *error)
{
    struct error err = {0};
    struct outfile *file = outfile_open(path, OUTFILE_GZIP_BY_NAME, &err);
    if (file && heap_decode(heap->heap, file, min_retained_bytes, NULL, &err))
        outfile_finish(file, &err);
    outfile_free(file);
    return library_report(&err, error);
}

void tabcap_heap_free(tabcap_heap *heap)
{
    if (heap)
        heap_free(heap->heap);
    free(heap);
}
