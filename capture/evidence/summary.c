#include "capture/evidence/summary.h"

#include <string.h>

#include "util/json.h"
#include "util/outfile.h"
#include "util/text.h"

#define LINE_BYTES 160
#define ERROR_LINES 8
#define COMMAND_BYTES 20000
#define INDENT "    "

enum {
    STEPS,
    ERRORS,
    FAILED_REQUESTS,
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
    [LONG_TASKS] = {"Long tasks", 5},
};

struct summary {
    struct buffer lines[SECTION_COUNT];
    size_t counts[SECTION_COUNT];
    struct buffer first_error;
    double first_error_ms;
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
    if (text_equals(kind, "error") || text_equals(json_string(row, "level", ""), "error")) {
        buffer_puts(out, text);
        return ERRORS;
    }
    if (json_bool(row, "failed")) {
        const char *error = json_string(row, "error", "");
        buffer_printf(out, "%.0f %s %s%s%s", json_number(row, "status", 0),
                      json_string(row, "method", ""), url, *error ? " " : "", error);
        return FAILED_REQUESTS;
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

static void take_row(struct summary *summary, const cJSON *row)
{
    struct buffer text = {0};
    int section = describe(row, &text);
    double at_ms = json_number(row, "atMs", 0);
    if (section == ERRORS && summary->counts[ERRORS] == 0 && !json_bool(row, "endedRun")) {
        summary->first_error_ms = at_ms;
        append_block(&summary->first_error, buffer_text(&text), 2, LINE_BYTES);
        append_block(&summary->first_error, json_string(row, "stack", ""), ERROR_LINES, LINE_BYTES);
    }
    if (section < SECTION_COUNT && summary->counts[section]++ < sections[section].max_rows) {
        char *line = xasprintf("%6.2f s  %s", at_ms / 1000, buffer_text(&text));
        append_block(&summary->lines[section], line, 1, LINE_BYTES);
        free(line);
    }
    buffer_free(&text);
}

static void append_word(struct buffer *line, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    /* What stands for the home folder is for the shell to expand. */
    size_t tilde = text_starts_with(text, "~/") ? strlen("~/") : 0;
    const char *quote = *text && !text[tilde + strspn(text + tilde, plain)] ? "" : "'";
    buffer_printf(line, "%s%.*s%s", line->size ? " " : "", (int)tilde, text, quote);
    for (text += tilde; *text; text++) {
        if (*text == '\'')
            buffer_puts(line, "'\\''");
        else if (*text != '\r' || text[1] != '\n')
            buffer_putc(line, *text);
    }
    buffer_puts(line, quote);
}

static void append_words(struct buffer *line, const cJSON *words)
{
    const cJSON *word;
    cJSON_ArrayForEach (word, words)
        append_word(line, cJSON_IsString(word) ? word->valuestring : "");
}

static void append_command(struct buffer *out, const cJSON *facts)
{
    struct buffer line = {0};
    if (cJSON_GetArraySize(json_get(facts, "variables"))) {
        buffer_puts(&line, "# First set:");
        append_words(&line, json_get(facts, "variables"));
        append_block(out, line.data, 1, COMMAND_BYTES);
        buffer_truncate(&line, 0);
    }
    append_words(&line, json_get(facts, "command"));
    if (line.size <= COMMAND_BYTES)
        append_block(out, buffer_text(&line), COMMAND_BYTES, COMMAND_BYTES);
    else
        buffer_puts(out, "The command is in manifest.json.\n");
    buffer_free(&line);
}

static void append_head(struct buffer *out, const cJSON *facts)
{
    const char *error = json_string(facts, "outcome.error", NULL);
    buffer_printf(out, "## The run %s after %.1f s\n\n", error ? "failed" : "ended",
                  json_number(facts, "durationMs", 0) / 1000);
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

bool summary_write(const cJSON *facts, const struct string_list *files, const char *rows,
                   const char *path, struct error *err)
{
    struct summary summary = {0};
    for (const char *end; (end = strchr(rows, '\n')); rows = end + 1) {
        char *line = xstrndup(rows, end - rows);
        cJSON *row = json_parse(line, end - rows);
        take_row(&summary, row);
        cJSON_Delete(row);
        free(line);
    }
    struct buffer out = {0};
    append_head(&out, facts);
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
    append_foot(&out, facts, files);
    bool ok = outfile_save(path, out.data, out.size, err);
    buffer_free(&summary.first_error);
    buffer_free(&out);
    return ok;
}
