#include "capture/evidence/summary.h"

#include <string.h>

#include "capture/evidence/repeat_command.h"
#include "util/json.h"
#include "util/outfile.h"
#include "util/text.h"

#define LINE_BYTES 160
#define ERROR_LINES 8
#define COMMAND_BYTES 20000
#define BODY_BYTES 300
/* A request that has waited less may just have begun. */
#define HUNG_MS 1000
#define INDENT "    "
#define SPACES " \t\r\n"

enum {
    STEPS,
    ERRORS,
    FAILED_REQUESTS,
    HUNG_REQUESTS,
    LONG_TASKS,
    SECTION_COUNT
};

static const struct {
    const char *title;
    size_t max_rows;
} sections[] = {
    [STEPS] = {"Steps", 15},
    [ERRORS] = {"Errors", 5},
    [FAILED_REQUESTS] = {"Failed requests", 5},
    [HUNG_REQUESTS] = {"Requests that hung", 5},
    [LONG_TASKS] = {"Long tasks", 5},
};

struct summary {
    const struct request_details *requests;
    size_t error_count;
    struct buffer lines[SECTION_COUNT];
    size_t counts[SECTION_COUNT];
    struct buffer first_error;
    double first_error_ms;
    char *url; /* of the latest navigation */
};

/* Text from a page only ever goes into an indented block, where Markdown reads nothing into it. */
static void append_block(struct buffer *out, const char *text, int max_lines, size_t max_bytes)
{
    for (int line = 0; *text && line < max_lines; line++) {
        size_t length = strcspn(text, "\n");
        size_t shown = text_cut(text, length, max_bytes);
        buffer_puts(out, INDENT);
        text_append_terminal(out, text, shown);
        buffer_puts(out, shown < length ? "…\n" : "\n");
        text += length + (text[length] != '\0');
    }
}

/* Returns the row's section, or SECTION_COUNT if it has none. */
static int describe(const cJSON *row, struct buffer *out)
{
    const char *kind = json_string(row, "kind", "");
    const char *text = json_string(row, "text", json_string(row, "key", ""));
    const char *url = json_string(row, "url", "");
    const char *level = json_string(row, "level", "");
    if (text_equals(kind, "error") || text_equals(level, "error") || text_equals(level, "assert")) {
        buffer_puts(out, text);
        return ERRORS;
    }
    if (json_bool(row, "failed")) {
        const char *error = json_string(row, "error", "");
        buffer_printf(out, "%.0f %s %s%s%s", json_number(row, "status", 0),
                      json_string(row, "method", ""), url, *error ? " " : "", error);
        buffer_puts(out, json_bool(row, "mocked") ? " (mocked)" : "");
        return FAILED_REQUESTS;
    }
    if (json_bool(row, "unfinished") && json_number(row, "status", 0) == 0 &&
        json_number(row, "durationMs", 0) >= HUNG_MS) {
        buffer_printf(out, "no response after %.1f s: %s %s",
                      json_number(row, "durationMs", 0) / 1000, json_string(row, "method", ""),
                      url);
        return HUNG_REQUESTS;
    }
    if (text_equals(kind, "longTask")) {
        buffer_printf(out, "%.0f ms %s", json_number(row, "durationMs", 0),
                      json_string(row, "function", json_string(row, "work", "")));
        if (json_get(row, "file"))
            buffer_printf(out, " %s:%.0f", json_string(row, "file", ""),
                          json_number(row, "line", 0));
        return LONG_TASKS;
    }
    if (text_equals(kind, "mark") || text_equals(kind, "navigation"))
        buffer_printf(out, "%s %s", kind, json_string(row, "name", url));
    else if (text_equals(kind, "input") && json_get(row, "target"))
        buffer_printf(out, "%s %s%s%s", json_string(row, "action", ""), text, *text ? " in " : "",
                      json_string(row, "target", ""));
    return out->size ? STEPS : SECTION_COUNT;
}

/* The page gave up on the one, and never asked for the other. report_data.js has the same rule. */
static bool is_harmless_failure(const cJSON *row)
{
    bool is_cancelled = json_number(row, "status", 0) == 0 &&
                        text_equals(json_string(row, "error", ""), "net::ERR_ABORTED");
    return is_cancelled || text_ends_with(json_string(row, "url", ""), "/favicon.ico");
}

/* Past a tag at `at`, and past all that is in a script or a style. */
static const char *skip_markup(const char *at)
{
    const char *close = strncasecmp(at, "<script", strlen("<script")) == 0 ? "</script"
                        : strncasecmp(at, "<style", strlen("<style")) == 0 ? "</style"
                                                                           : "";
    const char *end = strcasestr(at, close);
    end = end ? strchr(end, '>') : NULL;
    return end ? end + 1 : at + strlen(at);
}

/* The start of what the server answered, on one line. Of an error page, its words. */
static void quote_body(struct buffer *out, const struct summary *summary, const cJSON *row)
{
    cJSON *entry = request_details_of(summary->requests, row);
    const cJSON *content = json_get(entry, "response.content");
    const char *at = json_get(content, "encoding") ? "" : json_string(content, "text", "");
    bool is_page = *(at += strspn(at, SPACES)) == '<' &&
                   text_starts_with(json_string(content, "mimeType", ""), "text/html");
    struct buffer line = {0};
    while (*(at += strspn(at, SPACES)) && line.size <= BODY_BYTES) {
        size_t length = strcspn(at, is_page ? SPACES "<" : SPACES);
        if (length)
            buffer_printf(&line, "%s%.*s", line.size ? " " : INDENT INDENT INDENT, (int)length, at);
        at = length ? at + length : skip_markup(at);
    }
    append_block(out, buffer_text(&line), 1, BODY_BYTES);
    buffer_free(&line);
    cJSON_Delete(entry);
}

/* A router saves its state by navigating to where it is. */
static bool stays_in_place(struct summary *summary, const cJSON *row)
{
    if (!text_equals(json_string(row, "kind", ""), "navigation"))
        return false;
    bool stays =
        json_bool(row, "sameDocument") && text_equals(json_string(row, "url", ""), summary->url);
    xstrset(&summary->url, json_string(row, "url", ""));
    return stays;
}

static void take_row(struct summary *summary, const cJSON *row)
{
    struct buffer text = {0};
    int section = describe(row, &text);
    double at_ms = json_number(row, "atMs", 0);
    if (stays_in_place(summary, row) || (section == FAILED_REQUESTS && is_harmless_failure(row)))
        section = SECTION_COUNT;
    summary->error_count += section == ERRORS || section == FAILED_REQUESTS;
    if (section == ERRORS && summary->counts[ERRORS] == 0 && !json_bool(row, "endedRun")) {
        summary->first_error_ms = at_ms;
        append_block(&summary->first_error, buffer_text(&text), 2, LINE_BYTES);
        append_block(&summary->first_error, json_string(row, "stack", ""), ERROR_LINES, LINE_BYTES);
    }
    if (section < SECTION_COUNT && summary->counts[section]++ < sections[section].max_rows) {
        char *line = xasprintf("%6.2f s  %s", at_ms / 1000, buffer_text(&text));
        append_block(&summary->lines[section], line, 1, LINE_BYTES);
        free(line);
        if (section == FAILED_REQUESTS)
            quote_body(&summary->lines[section], summary, row);
    }
    buffer_free(&text);
}

static void append_command(struct buffer *out, const cJSON *facts)
{
    char *command = repeat_command_for_shell(facts);
    if (strlen(command) <= COMMAND_BYTES)
        append_block(out, command, COMMAND_BYTES, COMMAND_BYTES);
    else
        buffer_puts(out, "The command is in the report.\n");
    free(command);
}

static void append_head(struct buffer *out, const cJSON *facts, size_t error_count)
{
    /* By a person who has seen the bug, so that is no cause. */
    bool was_stopped = text_equals(json_string(facts, "outcome.errorKind", NULL), "interrupted");
    const char *error = was_stopped ? NULL : json_string(facts, "outcome.error", NULL);
    const char *ending = was_stopped ? "was stopped" : error ? "failed" : "ended";
    buffer_printf(out, "## The run %s after %.1f s", ending,
                  json_number(facts, "durationMs", 0) / 1000);
    if (!error && error_count)
        buffer_printf(out, ", with %zu error%s", error_count, error_count == 1 ? "" : "s");
    buffer_puts(out, "\n\n");
    if (error) {
        append_block(out, error, ERROR_LINES, LINE_BYTES);
        buffer_puts(out, "\n");
    }
}

static void append_foot(struct buffer *out, const cJSON *facts, const struct string_list *files)
{
    buffer_puts(out, "### To repeat it\n\n");
    append_command(out, facts);
    struct buffer setting = {0};
    buffer_printf(
        &setting, "tabcap %s, %s, %s %s, %s\nreport.html", json_string(facts, "tool.version", ""),
        json_string(facts, "browser.version", "no browser"), json_string(facts, "system.name", ""),
        json_string(facts, "system.machine", ""), json_string(facts, "startedAt", ""));
    for (size_t i = 0; i < files->count; i++)
        buffer_printf(&setting, " %s", files->items[i]);
    buffer_printf(out, "\n### Evidence (%s)\n\n",
                  json_bool(facts, "redacted") ? "known secrets are masked" : "not redacted");
    append_block(out, setting.data, 2, COMMAND_BYTES);
    buffer_free(&setting);
}

bool summary_write(const struct report_input *input, const char *path, struct error *err)
{
    struct summary summary = {.requests = input->requests};
    const char *rows = input->rows;
    for (const char *end; (end = strchr(rows, '\n')); rows = end + 1) {
        char *line = xstrndup(rows, end - rows);
        cJSON *row = json_parse(line, end - rows);
        take_row(&summary, row);
        cJSON_Delete(row);
        free(line);
    }
    struct buffer out = {0};
    append_head(&out, input->facts, summary.error_count);
    if (summary.first_error.size)
        buffer_printf(&out, "### The page's first error, at %.2f s\n\n%s\n",
                      summary.first_error_ms / 1000, summary.first_error.data);
    for (int i = 0; i < SECTION_COUNT; i++) {
        if (summary.counts[i] > sections[i].max_rows)
            buffer_printf(&summary.lines[i], INDENT "and %zu more\n",
                          summary.counts[i] - sections[i].max_rows);
        if (summary.counts[i])
            buffer_printf(&out, "### %s\n\n%s\n", sections[i].title, summary.lines[i].data);
        buffer_free(&summary.lines[i]);
    }
    append_foot(&out, input->facts, input->files);
    bool ok = outfile_save(path, out.data, out.size, err);
    free(summary.url);
    buffer_free(&summary.first_error);
    buffer_free(&out);
    return ok;
}
