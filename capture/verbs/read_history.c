/* console, errors and network. */
#include <string.h>
#include <strings.h>

#include "capture/page/inspector.h"
#include "capture/page/stack.h"
#include "capture/sources/live_maps.h"
#include "capture/verbs/fold.h"
#include "capture/verbs/reader_verbs.h"
#include "util/text.h"

#define MAX_LISTED_SCRIPTS 3

struct listing {
    enum page_history_kind kind;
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
           (!options->failed || page_history_request_failed(record)) &&
           (!options->grep || strcasestr(text, options->grep));
}

static void filter_records(const struct reader_options *options, cJSON *records)
{
    for (cJSON *record = records->child, *next; record; record = next) {
        next = record->next;
        if (!is_wanted(options, record))
            cJSON_Delete(cJSON_DetachItemViaPointer(records, record));
    }
}

static void mask_records(const struct verb_call *call, cJSON *records)
{
    cJSON *record;
    cJSON_ArrayForEach (record, records) {
        const char *member = json_get(record, "url") ? "url" : "text";
        char *masked =
            secret_memory_mask_entered(page_secrets(call->page), json_string(record, member, ""));
        cJSON_ReplaceItemInObject(record, member, cJSON_CreateString(masked));
        free(masked);
    }
}

/* How many of `count` items --limit has no room for. */
static size_t excess(const struct reader_options *options, size_t count)
{
    size_t limit = options->out ? 0 : options->limit;
    return limit && count > limit ? count - limit : 0;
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

static bool is_loaded_script(const cJSON *record)
{
    return text_equals(json_string(record, "resource", ""), "Script") &&
           !page_history_request_failed(record) && json_get(record, "durationMs");
}

/* How many scripts to leave out of the text: a dev server sends an app as hundreds of modules. */
static size_t count_folded_scripts(const struct reader_options *options, const cJSON *records)
{
    size_t count = 0;
    const cJSON *record;
    cJSON_ArrayForEach (record, records)
        count += is_loaded_script(record);
    bool asked_for = options->out || options->resource || options->grep;
    return asked_for || count <= MAX_LISTED_SCRIPTS ? 0 : count;
}

/* A file gets every record whole. On the screen, what repeats is folded. */
static void write_text(const struct reader_options *options, struct listing listing,
                       const cJSON *records, struct buffer *text)
{
    size_t scripts = count_folded_scripts(options, records);
    struct fold fold = {0};
    const cJSON *record;
    cJSON_ArrayForEach (record, records) {
        if (scripts && is_loaded_script(record))
            continue;
        struct buffer entry = {0};
        listing.describe(&entry, record);
        bool folds = !options->out && text_ends_with(json_string(record, "type", ""), "error");
        if (folds)
            fold_library_frames(&entry);
        fold_add(&fold, entry.data, folds);
        buffer_free(&entry);
    }
    size_t earlier = excess(options, fold.count);
    if (scripts)
        buffer_printf(text, "… %zu scripts and modules loaded; --resource script lists them\n",
                      scripts);
    if (earlier)
        buffer_printf(text, "… %zu earlier; --limit 0 gives all\n", earlier);
    fold_write(&fold, earlier, fold.count, text);
    if (!records->child && !options->out)
        buffer_printf(text, "no %s\n", listing.member);
    fold_free(&fold);
}

static bool list(struct verb_call *call, struct listing listing, struct error *err)
{
    const struct reader_options *options = call->options;
    struct page_history *history = page_inspector(call->page)->history;
    uint64_t lost;
    cJSON *records = page_history_copy(history, listing.kind, 0, &lost);
    mask_records(call, records);
    filter_records(options, records);
    map_stacks(call, records);

    struct buffer text = {0};
    if (lost)
        buffer_printf(&text, "… %llu older ones are no longer kept\n", (unsigned long long)lost);
    write_text(options, listing, records, &text);
    bool ok = reader_deliver(call, &text, NULL, err);
    if (ok && !options->out) {
        size_t earlier = excess(options, cJSON_GetArraySize(records));
        for (size_t i = 0; i < earlier; i++)
            cJSON_DeleteItemFromArray(records, 0);
        json_set(&call->result, "earlier:%zu,lost:%lld", earlier, (long long)lost);
        json_set_take(&call->result, listing.member, cJSON_Duplicate(records, true));
    }
    if (ok && options->clear)
        page_history_clear(history, listing.kind);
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
    page_history_describe_request(out, request);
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
    return list(call, (struct listing){PAGE_HISTORY_CONSOLE, "messages", describe_line}, err);
}

bool read_errors(struct verb_call *call, struct error *err)
{
    return list(call, (struct listing){PAGE_HISTORY_ERRORS, "errors", describe_line}, err);
}

bool read_network(struct verb_call *call, struct error *err)
{
    return list(call, (struct listing){PAGE_HISTORY_REQUESTS, "requests", describe_request}, err);
}
