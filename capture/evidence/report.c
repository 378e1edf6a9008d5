#include "capture/evidence/report.h"

#include <string.h>

#include "capture/evidence/repeat_command.h"
#include "util/embed.h"
#include "util/js_module.h"
#include "util/json.h"
#include "util/json_write.h"
#include "util/outfile.h"
#include "util/string_list.h"

EMBED(report_html, "capture/evidence/report.html");
EMBED(report_css, "capture/evidence/report.css");
EMBED(report_data_js, "capture/evidence/report_data.js");
EMBED(report_request_js, "capture/evidence/report_request.js");
EMBED(report_details_js, "capture/evidence/report_details.js");
EMBED(report_stage_js, "capture/evidence/report_stage.js");
EMBED(report_head_js, "capture/evidence/report_head.js");
EMBED(report_js, "capture/evidence/report.js");

/* Each comes after those that it imports. They share one scope. */
static const char *const modules[] = {report_data_js,  report_request_js, report_details_js,
                                      report_stage_js, report_head_js,    report_js};

/* In JSON a "<" is always in a string, so escaping it leaves no way to end the script element. */
static void append_json(struct buffer *out, const char *json)
{
    for (size_t length; json[length = strcspn(json, "<")]; json += length + 1) {
        buffer_append(out, json, length);
        buffer_puts(out, "\\u003c");
    }
    buffer_puts(out, json);
}

static void append_data(struct buffer *page, const char *id, const char *json)
{
    buffer_printf(page, "<script type=\"application/json\" id=\"%s\">", id);
    append_json(page, json);
    buffer_puts(page, "</script>\n");
}

static void append_run(struct buffer *page, const struct report_input *input)
{
    struct buffer run = {0};
    char *command = repeat_command_for_shell(input->facts);
    json_write(&run, "{command:%s,facts:", command);
    json_write_tree(&run, input->facts);
    json_write(&run, ",files:");
    string_list_write(&run, input->files);
    json_write(&run, "}");
    append_data(page, "run", run.data);
    free(command);
    buffer_free(&run);
}

bool report_write(const struct report_input *input, const char *path, struct error *err)
{
    struct buffer page = {0};
    const char *body_end = strstr(report_html, "</body>");
    const char *head_end = strstr(report_html, "</head>");
    buffer_printf(&page, "%.*s<style>\n%s</style>\n%.*s", (int)(head_end - report_html),
                  report_html, report_css, (int)(body_end - head_end), head_end);
    append_run(&page, input);
    append_data(&page, "timeline", input->rows);
    buffer_puts(&page, "<script>\n'use strict'; {\n");
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        js_module_append(&page, modules[i]);
    buffer_puts(&page, "}\n</script>\n");
    /* After the script, so that the report shows before the browser has read them. */
    append_data(&page, "requests", buffer_text(&input->requests->lines));
    buffer_puts(&page, body_end);
    bool ok = outfile_save(path, page.data, page.size, err);
    buffer_free(&page);
    return ok;
}
