#include "capture/verbs/reader_verbs.h"

#include <string.h>

#include "capture/page/page_history.h"
#include "capture/verbs/reading.h"
#include "util/json_write.h"
#include "util/outfile.h"
#include "util/text.h"

/* With --max-lines N, long lines are cut too, at N times this in all. */
#define BYTES_PER_LINE 200

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static size_t size_that_fits(const char *text, size_t size, size_t max_lines)
{
    size_t limit = max_lines * BYTES_PER_LINE;
    size_t kept = 0;
    for (size_t line = 0; line < max_lines && kept < size; line++) {
        size_t end = kept + strcspn(text + kept, "\n") + 1;
        if (end > limit && kept > limit / 2)
            return kept;
        kept = end;
        if (end > limit)
            break;
    }
    if (kept <= limit)
        return kept < size ? kept : size;
    return text_cut(text, size, limit);
}

bool reader_deliver(struct verb_call *call, const struct buffer *text, const char *member,
                    struct error *err)
{
    const struct reader_options *options = call->options;
    const char *all = buffer_text(text);
    if (options->out) {
        if (!outfile_save(options->out, all, text->size, err))
            return false;
        buffer_printf(&call->text, "saved %s\n", options->out);
        json_set(&call->result, "path:%s,lines:%zu", options->out, count_lines(all));
        return true;
    }
    size_t kept =
        options->max_lines ? size_that_fits(all, text->size, options->max_lines) : text->size;
    size_t omitted = count_lines(all + kept);
    buffer_append(&call->text, all, kept);
    if (kept < text->size)
        buffer_printf(&call->text,
                      "%s… %zu more line%s (%s); --out FILE or --max-lines 0 gives all\n",
                      all[kept - 1] == '\n' ? "" : "\n", omitted, omitted == 1 ? "" : "s",
                      text_bytes((double)(text->size - kept)).text);
    if (member)
        json_set(&call->result, "%s:%.*s,omittedLines:%zu", member, (int)kept, all, omitted);
    return true;
}

static bool deliver_masked(struct verb_call *call, const struct buffer *text, const char *member,
                           struct error *err)
{
    char *masked = secret_memory_mask_entered(page_secrets(call->page), buffer_text(text));
    bool ok = reader_deliver(call, &(struct buffer){masked, strlen(masked)}, member, err);
    free(masked);
    return ok;
}

static bool explain_nothing(const struct reader_options *options, struct error *err)
{
    if (options->scope)
        return error_set(err, ERROR_SCRIPT,
                         "no component \"%s\" is mounted; \"tabcap ui\" lists those that are",
                         options->scope);
    if (options->target.selector)
        return error_set(err, ERROR_SCRIPT, "nothing matches the selector \"%s\"",
                         options->target.selector);
    return error_set(err, ERROR_SCRIPT, "the page has no React root; try \"tabcap dom\"");
}

static bool read_in_page(struct verb_call *call, const char *reader, struct error *err)
{
    const struct reader_options *options = call->options;
    if (options->scope && options->target.selector)
        return error_set(err, ERROR_USAGE, "give --scope or --selector, not both");
    struct buffer top = {0};
    struct buffer nested = {0};
    json_write(&top, "{selector:%s,scope:%s,interactive:%i,all:%i,depth:%d,path:%s}",
               options->target.selector, options->scope, options->interactive, options->all,
               options->depth, call->operands.count ? call->operands.items[0] : NULL);
    json_write(&nested, "{nested:true,interactive:%i}", options->interactive);
    struct reading reading = {0};
    bool ok = reading_take(call, (struct reading_request){reader, top.data, nested.data},
                           call->wait, &reading, err) &&
              (reading.found || explain_nothing(options, err)) &&
              deliver_masked(call, &reading.text, reader, err);
    if (ok && !options->out)
        json_merge_take(&call->result, cJSON_Duplicate(reading.data, true));
    reading_free(&reading);
    buffer_free(&nested);
    buffer_free(&top);
    return ok;
}

static bool read_snapshot(struct verb_call *call, struct error *err)
{
    return read_in_page(call, "snapshot", err);
}

static bool read_screen(struct verb_call *call, struct error *err)
{
    return read_in_page(call, "screen", err);
}

static bool read_ui(struct verb_call *call, struct error *err)
{
    return read_in_page(call, "ui", err);
}

static bool read_dom(struct verb_call *call, struct error *err)
{
    return read_in_page(call, "dom", err);
}

static bool read_state(struct verb_call *call, struct error *err)
{
    return read_in_page(call, "state", err);
}

/* clang-format off */
#define FIELD(name) offsetof(struct reader_options, name)
#define OPTIONS(...) \
    &(const struct option_group){"Reading", (const struct option[]){__VA_ARGS__, {0}}, \
                                 sizeof(struct reader_options)}

#define OUTPUT_ROWS \
    {"out", OPTION_PATH, FIELD(out), "FILE", "write all of the text to a file", .letter = 'o'}, \
    {"max-lines", OPTION_INTEGER, FIELD(max_lines), "N", \
     "cut the text after this many lines; 0 for never", "400", 0, 1e7}
#define SELECTOR_ROW \
    {"selector", OPTION_TEXT, FIELD(target.selector), "CSS", "only what this selector matches"}
#define SCOPE_ROW \
    {"scope", OPTION_TEXT, FIELD(scope), "COMPONENT", "only what this React component renders"}
#define HISTORY_ROWS \
    {"grep", OPTION_TEXT, FIELD(grep), "TEXT", "only those that have this text, in any case"}, \
    {"limit", OPTION_INTEGER, FIELD(limit), "N", "only the latest N; 0 for all", "50", 0, \
     PAGE_HISTORY_SIZE}, \
    {"clear", OPTION_FLAG, FIELD(clear), .help = "then forget all, also those not shown"}, \
    OUTPUT_ROWS

const struct verb reader_verbs[] = {
    {"snapshot", "", "print the accessibility tree, with a ref for each control",
     OPTIONS(SELECTOR_ROW,
             {"interactive", OPTION_FLAG, FIELD(interactive), .help = "only the controls",
              .letter = 'i'},
             OUTPUT_ROWS),
     read_snapshot},
    {"screen", "", "print the view, the modal, the focus and the controls in reach",
     OPTIONS(OUTPUT_ROWS),
     read_screen},
    {"ui", "", "print the React component tree",
     OPTIONS(SCOPE_ROW,
             {"all", OPTION_FLAG, FIELD(all), .help = "also the components inside libraries"},
             OUTPUT_ROWS),
     read_ui},
    {"dom", "", "print the DOM without its styling, and where each element was written",
     OPTIONS(SCOPE_ROW, SELECTOR_ROW, OUTPUT_ROWS),
     read_dom},
    {"state", "[PATH]", "print the app's stores, or a part such as app.todos.0",
     OPTIONS({"depth", OPTION_INTEGER, FIELD(depth), "N", "levels of nesting to show", "6", 1, 64},
             OUTPUT_ROWS),
     read_state},
    {"console", "", "print what the page has logged",
     OPTIONS({"level", OPTION_LIST, FIELD(levels), "LEVEL",
              "only log, info, debug, warning or error; may be repeated"},
             HISTORY_ROWS),
     read_console},
    {"errors", "", "print uncaught and logged errors, with their original files and lines",
     OPTIONS(HISTORY_ROWS),
     read_errors},
    {"network", "", "print the page's requests",
     OPTIONS({"failed", OPTION_FLAG, FIELD(failed),
              .help = "only those that failed, or have a status from 400"},
             {"method", OPTION_TEXT, FIELD(method), "METHOD", "only GET, POST or the like"},
             {"resource", OPTION_TEXT, FIELD(resource), "KIND",
              "only fetch, xhr, document, script, image or the like"},
             HISTORY_ROWS),
     read_network},
    {"eval", "EXPRESSION", "print the value of a JavaScript expression or block, once it is settled",
     OPTIONS(OUTPUT_ROWS),
     read_expression},
    {"screenshot", "", "save a PNG of the viewport, the full page or one element",
     OPTIONS({"out", OPTION_PATH, FIELD(out), "FILE", "where to save it", .letter = 'o'},
             {"full-page", OPTION_FLAG, FIELD(full_page), .help = "all of the page"},
             {"ref", OPTION_TEXT, FIELD(target.ref), "REF", "the element with this ref"},
             {"selector", OPTION_TEXT, FIELD(target.selector), "CSS", "the element it matches"},
             {"text", OPTION_TEXT, FIELD(target.text), "TEXT", "the element that shows it"},
             QUERY_FILTER_ROWS(FIELD(target)),
             {"max-width", OPTION_INTEGER, FIELD(max_width), "PIXELS",
              "scale a wider picture down to this", NULL, 1, 16384}),
     read_pixels},
    {0},
};
/* clang-format on */
