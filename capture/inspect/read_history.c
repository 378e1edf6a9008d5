/* console, errors and network. */
#include <string.h>
#include <strings.h>

#include "capture/engine/stack.h"
#include "capture/inspect/inspector.h"
#include "capture/inspect/reader_verbs.h"
#include "capture/sources/live_maps.h"
#include "util/json_write.h"
#include "util/text.h"

struct listing {
    enum annals_kind kind;
    const char *member; /* of the JSON, and the plural in the text */
    void (*describe)(struct buffer *out, const cJSON *record);
};

static bool has_level(const struct string_list *levels, const char *type)
{
    for (size_t i = 0; i < levels->count; i++) {
        const char *level = text_equals(levels->items[i], "warn") ? "warning" : levels->items[i];
        if (text_equals(level, type) ||
            (text_equals(level, "error") && text_equals(type, "page error")))
            return true;
    }
    return levels->count == 0;
}

static bool field_is(const cJSON *record, const char *name, const char *wanted)
{
    return !wanted || strcasecmp(json_string(record, name, ""), wanted) == 0;
}

static bool is_wanted(const struct reader_options *options, const cJSON *record)
{
    const char *text = json_string(record, "text", json_string(record, "url", ""));
    return has_level(&options->levels, json_string(record, "type", "")) &&
           field_is(record, "method", options->method) &&
           field_is(record, "resource", options->resource) &&
           (!options->failed || annals_request_failed(record)) &&
           (!options->grep || strcasestr(text, options->grep));
}

/* Deletes the records that are not to be shown, and returns how many of them only lacked room. */
static int select_records(const struct reader_options *options, cJSON *records)
{
    for (cJSON *record = records->child, *next; record; record = next) {
        next = record->next;
        if (!is_wanted(options, record))
            cJSON_Delete(cJSON_DetachItemViaPointer(records, record));
    }
    int excess = options->limit && !options->out ? cJSON_GetArraySize(records) - options->limit : 0;
    for (int i = 0; i < excess; i++)
        cJSON_DeleteItemFromArray(records, 0);
    return excess > 0 ? excess : 0;
}

static void map_stacks(struct verb_call *call, cJSON *errors)
{
    struct buffer stacks = {0};
    cJSON *error;
    cJSON_ArrayForEach (error, errors)
        buffer_puts(&stacks, json_string(error, "stack", ""));
    if (!stacks.size) {
        buffer_free(&stacks);
        return;
    }
    struct target window = verb_window(call);
    struct script_maps *maps = live_maps_collect(call->page, &window, stack_mentions, stacks.data,
                                                 wait_within(call->wait, FRAME_PATIENCE_US));
    cJSON_ArrayForEach (error, errors) {
        buffer_truncate(&stacks, 0);
        stack_append_mapped(&stacks, json_string(error, "stack", ""), maps, "script");
        const char *mapped = buffer_text(&stacks);
        cJSON_ReplaceItemInObject(error, "stack", cJSON_CreateString(mapped + (*mapped == '\n')));
    }
    script_maps_free(maps);
    buffer_free(&stacks);
}

static bool list(struct verb_call *call, struct listing listing, struct error *err)
{
    const struct reader_options *options = call->options;
    struct annals *annals = call->page->inspector->annals;
    uint64_t lost;
    cJSON *records = annals_copy(annals, listing.kind, 0, &lost);
    int earlier = select_records(options, records);
    map_stacks(call, records);

    struct buffer text = {0};
    if (lost)
        buffer_printf(&text, "… %llu older ones are no longer kept\n", (unsigned long long)lost);
    if (earlier)
        buffer_printf(&text, "… %d earlier; --limit 0 gives all\n", earlier);
    const cJSON *record;
    cJSON_ArrayForEach (record, records) {
        listing.describe(&text, record);
        buffer_putc(&text, '\n');
    }
    if (!records->child && !options->out)
        buffer_printf(&text, "no %s\n", listing.member);
    bool ok = reader_deliver(call, &text, NULL, err);
    if (ok && !options->out) {
        json_write(&call->json, ",earlier:%d,lost:%lld,%s:", earlier, (long long)lost,
                   listing.member);
        json_write_tree(&call->json, records);
    }
    if (ok && options->clear)
        annals_clear(annals, listing.kind);
    buffer_free(&text);
    cJSON_Delete(records);
    return ok;
}

static void describe_line(struct buffer *out, const cJSON *line)
{
    const char *stack = json_string(line, "stack", "");
    buffer_printf(out, "[%s] %s%s%s", json_string(line, "type", ""), json_string(line, "text", ""),
                  *stack ? "\n" : "", stack);
}

static void describe_request(struct buffer *out, const cJSON *request)
{
    annals_describe_request(out, request);
    buffer_printf(out, " (%s", json_string(request, "resource", ""));
    if (json_get(request, "durationMs"))
        buffer_printf(out, ", %.0f ms", json_number(request, "durationMs", 0));
    else if (json_get(request, "status"))
        buffer_puts(out, ", unfinished");
    if (json_get(request, "sizeBytes"))
        buffer_printf(out, ", %s", text_bytes(json_number(request, "sizeBytes", 0)).text);
    buffer_putc(out, ')');
}

bool read_console(struct verb_call *call, struct error *err)
{
    return list(call, (struct listing){ANNALS_CONSOLE, "messages", describe_line}, err);
}

bool read_errors(struct verb_call *call, struct error *err)
{
    return list(call, (struct listing){ANNALS_ERRORS, "errors", describe_line}, err);
}

bool read_network(struct verb_call *call, struct error *err)
{
    return list(call, (struct listing){ANNALS_REQUESTS, "requests", describe_request}, err);
}
