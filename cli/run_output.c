#include "cli/run_output.h"

#include "cli/print.h"
#include "cli/signals.h"
#include "util/json_write.h"
#include "util/text.h"

#define JSON_LOG_BYTES ((size_t)256 << 20)

static void begin(struct run_output *output)
{
    if (!output->began && !output->json)
        print_text("logs:\n");
    output->began = true;
}

void run_output_line(void *context, enum line_kind kind, const char *text)
{
    struct run_output *output = context;
    if (kind == LINE_NOTE) {
        print_note("%s", text);
    } else if (!output->json) {
        begin(output);
        print_text("%s\n", text);
        /* Nobody may be left to end a script that logs for ever. */
        if (print_refusal())
            signals_interrupt();
    } else if (output->logs.size < JSON_LOG_BYTES) {
        buffer_putc(&output->logs, output->logs.size ? ',' : '[');
        json_write(&output->logs, "%s", text);
    } else {
        output->omitted_logs++;
    }
}

bool run_output_end(struct run_output *output, const struct run_result *result, struct error *err)
{
    enum error_code code = result->error.code;
    if (output->omitted_logs)
        print_note("%zu log lines are left out: --json holds %s of them", output->omitted_logs,
                   text_bytes(JSON_LOG_BYTES).text);
    if (output->json) {
        struct buffer json = {0};
        buffer_puts(&output->logs, output->logs.size ? "]" : "[]");
        run_result_write(&json, result, output->logs.data);
        print_json(&json);
    } else if (!code || code == ERROR_SCRIPT || result->report.size) {
        begin(output);
        print_text("%s%s", result->report.size ? "\n" : "", buffer_text(&result->report));
    }
    buffer_free(&output->logs);
    if (!code)
        return true;
    if (code == ERROR_CANCELLED && print_refusal())
        return error_errno(err, ERROR_SYSTEM, print_refusal(),
                           "the run was ended, since standard output cannot be written");
    /* Printed here, since a stack may be longer than an error holds. */
    print_note("%s", run_result_message(result));
    return error_set(err, code, "%s", "");
}
