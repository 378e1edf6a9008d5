#include "capture/evidence/report.h"

#include <string.h>

#include "util/embed.h"
#include "util/json.h"
#include "util/json_write.h"
#include "util/outfile.h"
#include "util/string_list.h"

EMBED(report_html, "capture/evidence/report.html");
EMBED(report_css, "capture/evidence/report.css");
EMBED(report_js, "capture/evidence/report.js");

/* In JSON a "<" is always in a string, so escaping it leaves no way to end the script element. */
static void append_json(struct buffer *out, const char *json)
{
    for (size_t length; json[length = strcspn(json, "<")]; json += length + 1) {
        buffer_append(out, json, length);
        buffer_puts(out, "\\u003c");
    }
    buffer_puts(out, json);
}

bool report_write(const cJSON *facts, const struct string_list *files, const char *rows,
                  const char *path, struct error *err)
{
    struct buffer run = {0};
    json_write(&run, "{facts:");
    json_write_tree(&run, facts);
    json_write(&run, ",files:");
    string_list_write(&run, files);
    json_write(&run, "}");

    struct buffer page = {0};
    const char *body_end = strstr(report_html, "</body>");
    const char *head_end = strstr(report_html, "</head>");
    buffer_printf(&page, "%.*s<style>\n%s</style>\n%.*s", (int)(head_end - report_html),
                  report_html, report_css, (int)(body_end - head_end), head_end);
    buffer_puts(&page, "<script type=\"application/json\" id=\"run\">");
    append_json(&page, run.data);
    buffer_puts(&page, "</script>\n<script type=\"application/jsonl\" id=\"timeline\">");
    append_json(&page, rows);
    buffer_printf(&page, "</script>\n<script>\n%s</script>\n%s", report_js, body_end);
    bool ok = outfile_save(path, page.data, page.size, err);
    buffer_free(&page);
    buffer_free(&run);
    return ok;
}
