#include "capture/evidence/saved_file.h"
#include "cli/analysis_report.h"
#include "cli/budget.h"
#include "trace/har_summary.h"
#include "util/json_write.h"

static void write_requests(struct buffer *json, const struct report *report, const char *key,
                           const struct har_list *list)
{
    json_write(json, ",%s:[", key);
    for (size_t i = 0; i < report_rows(report, list->count); i++) {
        const struct har_request *request = list->items[i];
        json_write_separator(json);
        json_write(json,
                   "{method:%s,url:%s,status:%d,error:%s,type:%s,durationMs:%.3f,transferBytes:%f,"
                   "contentBytes:%f,unfinished:%i}",
                   request->method, request->url, request->status, request->error, request->type,
                   request->duration_ms, request->transfer_bytes, request->content_bytes,
                   request->unfinished);
    }
    json_write(json, "]");
}

static void write_totals(struct buffer *json, const struct har_group *group)
{
    json_write(json, ",requestCount:%zu,failedCount:%zu,transferBytes:%f,contentBytes:%f",
               group->request_count, group->failed_count, group->transfer_bytes,
               group->content_bytes);
}

static void write_groups(struct buffer *json, const struct report *report, const char *key,
                         const char *name_key, const struct har_groups *groups)
{
    json_write(json, ",%s:[", key);
    for (size_t i = 0; i < report_rows(report, groups->count); i++) {
        json_write_separator(json);
        json_write(json, "{%s:%s", name_key, groups->items[i].name);
        write_totals(json, &groups->items[i]);
        json_write(json, "}");
    }
    json_write(json, "]");
}

static void write_summary(struct buffer *json, const struct report *report,
                          const struct har_summary *summary)
{
    json_write(json, "{schemaVersion:%d", REPORT_SCHEMA_VERSION);
    write_totals(json, &summary->total);
    json_write(json,
               ",cachedCount:%zu,redirectCount:%zu,unfinishedCount:%zu,durationMs:%.3f,cutShort:%i",
               summary->cached_count, summary->redirect_count, summary->unfinished_count,
               summary->duration_ms, summary->cut_short);
    write_requests(json, report, "failures", &summary->failures);
    write_requests(json, report, "hung", &summary->hung);
    write_requests(json, report, "slowest", &summary->slowest);
    write_requests(json, report, "largest", &summary->largest);
    write_groups(json, report, "byType", "type", &summary->by_type);
    write_groups(json, report, "byHost", "host", &summary->by_host);
}

static void print_requests(const struct report *report, const char *heading,
                           const struct har_list *list)
{
    if (!list->count)
        return;
    print_text("\n%s\n", heading);
    struct table table = {.align = "rrrll"};
    table_cells(&table, "time", "transfer", "content", "status", "request", NULL);
    for (size_t i = 0; i < report_rows(report, list->count); i++) {
        const struct har_request *request = list->items[i];
        table_cells(&table, report_ms(request->duration_ms * 1000).text,
                    text_bytes(request->transfer_bytes).text,
                    text_bytes(request->content_bytes).text, NULL);
        if (request->status && request->unfinished)
            table_cell(&table, "%d, open", request->status);
        else if (request->status && (!request->error || request->status >= 400))
            table_cell(&table, "%d", request->status);
        else if (request->unfinished)
            table_cell(&table, "hung");
        else
            table_cell(&table, "%s", request->error ? request->error : "no response");
        table_cell(&table, "%s %s", request->method, request->url);
    }
    table_print(&table);
    report_print_rest(report, list->count);
}

static void print_groups(const struct report *report, const char *heading,
                         const struct har_groups *groups)
{
    if (!groups->count)
        return;
    print_text("\n");
    struct table table = {.align = "lrrrr"};
    table_cells(&table, heading, "requests", "failed", "transfer", "content", NULL);
    for (size_t i = 0; i < report_rows(report, groups->count); i++) {
        const struct har_group *group = &groups->items[i];
        table_cells(&table, group->name, NULL);
        table_cell(&table, "%zu", group->request_count);
        table_cell(&table, "%zu", group->failed_count);
        table_cells(&table, text_bytes(group->transfer_bytes).text,
                    text_bytes(group->content_bytes).text, NULL);
    }
    table_print(&table);
    report_print_rest(report, groups->count);
}

static void print_summary(const struct report *report, const struct har_summary *summary)
{
    const struct har_group *total = &summary->total;
    print_text("%zu request%s in %s: %zu failed, %zu cached, %zu redirected, %zu unfinished\n"
               "%s transferred, %s of content\n",
               total->request_count, total->request_count == 1 ? "" : "s",
               report_ms(summary->duration_ms * 1000).text, total->failed_count,
               summary->cached_count, summary->redirect_count, summary->unfinished_count,
               text_bytes(total->transfer_bytes).text, text_bytes(total->content_bytes).text);
    print_requests(report, "Failures", &summary->failures);
    print_requests(report, "No response by the end", &summary->hung);
    print_requests(report, "Slowest", &summary->slowest);
    print_requests(report, "Largest", &summary->largest);
    print_groups(report, "By type", &summary->by_type);
    print_groups(report, "By host", &summary->by_host);
}

static void mask_text(const struct redactor *redactor, char **text, enum origin origin)
{
    struct buffer masked = {0};
    if (*text && redactor_mask(redactor, span_of(*text), (struct masking){.place.origin = origin},
                               &masked)) {
        free(*text);
        *text = buffer_release(&masked);
    }
}

/* A URL may hold a secret that only a header or a body gives away. */
static bool mask_requests(struct har_summary *summary, const char *path,
                          const struct progress *progress, struct error *err)
{
    struct secrets secrets = {0};
    bool ok = skim_json_secrets(&secrets, path, progress, err);
    struct redactor *redactor = redactor_new(&secrets, (struct redactor_options){0});
    for (size_t i = 0; i < summary->requests.count; i++) {
        mask_text(redactor, &summary->requests.items[i].url, ORIGIN_SENT);
        mask_text(redactor, &summary->requests.items[i].error, ORIGIN_DATA);
    }
    redactor_free(redactor);
    secrets_free(&secrets);
    return ok;
}

static bool summarize(struct har_summary *summary, const char *path,
                      const struct progress *progress, struct error *err)
{
    int fd;
    char *file = saved_file_spool(path, &fd, err);
    bool ok = file && har_summarize(summary, file, progress, err) &&
              mask_requests(summary, file, progress, err);
    saved_file_unspool(file, path, fd, err);
    return ok;
}

static bool run_summary(const struct invocation *call, struct error *err)
{
    const struct report *report = invocation_options(call, &report_options);
    const char *path = call->operands.items[0];
    struct har_summary summary = {0};
    bool ok = budget_validate(call, err) && summarize(&summary, path, &call->progress, err);
    if (ok) {
        report_warn((struct trace_file_gaps){.cut_short = summary.cut_short}, path);
        struct buffer json = {0};
        write_summary(&json, report, &summary);
        if (!report->json)
            print_summary(report, &summary);
        ok = budget_finish(call, &json, err);
    }
    har_summary_free(&summary);
    return ok;
}

const struct command har_commands[] = {
    {"har summary",
     "FILE",
     1,
     1,
     "a HAR file's failed, slowest and largest requests",
     run_summary,
     {&report_options, &budget_options}},
    {0},
};
