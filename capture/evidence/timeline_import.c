#include "capture/evidence/timeline_import.h"

#include <string.h>

#include "trace/har_summary.h"
#include "trace/trace_file.h"
#include "trace/trace_summary.h"
#include "util/files.h"
#include "util/json_write.h"

#define SOURCE_LIMIT_BYTES ((size_t)1 << 20)
#define MAX_QUOTED_BYTES 200

bool timeline_add_requests(struct timeline *timeline, const char *har_path, struct error *err)
{
    struct har_summary har = {0};
    bool ok = har_read_requests(&har, har_path, NULL, err);
    for (size_t i = 0; ok && i < har.requests.count; i++) {
        const struct har_request *request = &har.requests.items[i];
        timeline_add(timeline, timeline_time_of(timeline, request->start_ms), "request",
                     "method:%s,url:%s,type:%s,status:%d,durationMs:%.1f,transferBytes:%f,"
                     "failed:%i,unfinished:%i,error:%s%p,entry:%zu",
                     request->method, request->url, request->type, request->status,
                     request->duration_ms, request->transfer_bytes, request->failed,
                     request->unfinished, request->error, request->mocked ? ",\"mocked\":true" : "",
                     i);
    }
    har_summary_free(&har);
    return ok;
}

/* A source map can name any file, so only those of the app are read. */
static void quote_line(struct buffer *out, const char *root, const struct original_frame *place)
{
    if (!root || *place->file == '/' || strstr(place->file, ".."))
        return;
    char *path = xasprintf("%s/%s", root, place->file);
    struct buffer source = {0};
    if (files_is_regular(path) && files_read(path, SOURCE_LIMIT_BYTES, &source, NULL)) {
        const char *line = buffer_text(&source);
        for (int number = 1; number < place->line && *line; number++)
            line += strcspn(line, "\n") + (strchr(line, '\n') != NULL);
        line += strspn(line, " \t");
        size_t length = strcspn(line, "\r\n");
        if (length > 0 && length <= MAX_QUOTED_BYTES)
            json_write(out, ",code:%.*s", (int)length, line);
    }
    buffer_free(&source);
    free(path);
}

static void add_long_task(struct timeline *timeline, const struct long_task *task,
                          struct quoting quoting)
{
    const struct original_frame *blamed = &task->blamed;
    struct buffer place = {0};
    if (blamed->file && *blamed->file) {
        json_write(&place, ",function:%s,file:%s,line:%d", blamed->function_name, blamed->file,
                   blamed->line);
        if (quoting.quotes_mapped || !blamed->mapped)
            quote_line(&place, quoting.root, blamed);
    }
    timeline_add(timeline, timeline_page_time(timeline, (int64_t)task->start_us), "longTask",
                 "durationMs:%.1f,work:%s%p", task->duration_us / MILLISECOND_US,
                 work_kind_name(task->kind), buffer_text(&place));
    buffer_free(&place);
}

bool timeline_add_long_tasks(struct timeline *timeline, const char *trace_path,
                             struct quoting quoting, int64_t until_us, struct error *err)
{
    struct trace_file *trace = trace_file_read(trace_path, (struct trace_file_options){0}, err);
    struct trace_summary summary = {0};
    bool ok = trace && trace_summarize(&summary, trace, err);
    for (size_t i = 0; ok && i < summary.long_tasks.count; i++) {
        if (timeline_page_time(timeline, (int64_t)summary.long_tasks.items[i].start_us) < until_us)
            add_long_task(timeline, &summary.long_tasks.items[i], quoting);
    }
    trace_summary_free(&summary);
    trace_file_free(trace);
    return ok;
}
