#include "capture/sources/coverage_log.h"

#include <sys/param.h>

#include "capture/sources/live_maps.h"
#include "trace/css_rules.h"
#include "util/text.h"
#include "util/url.h"

#define PATIENCE_US (30 * SECOND_US)
#define VITE_STYLE_ATTRIBUTE "data-vite-dev-id"

enum record_kind {
    RECORD_CODE,
    RECORD_REMOVAL,
    RECORD_DEPARTURE,
    RECORD_TAKE,
};

struct coverage_record {
    enum record_kind kind;
    enum code_type type;
    struct cdp_session session;
    char *key;                   /* of code and of its removal: see code_key */
    struct cdp_request *request; /* for code's text, or a take's ranges */

    /* Of code: */
    char *url, *map_url;
    struct cdp_request *owner; /* for the element of a sheet that has no URL */
    uint32_t text_number;      /* the same for scripts with one text, which is asked for once */
    struct code_ranges used;   /* of a sheet */
    VECTOR(struct code_ranges) takes; /* of a script */
    bool gone, measured;
};

/* A script's id is unique only in its process, and frames of one process answer for each other. */
static char *code_key(const cJSON *params)
{
    return xasprintf("%s%s %s", json_string(params, "styleSheetId", ""),
                     json_string(params, "scriptId", ""), json_string(params, "url", ""));
}

static bool is_file_of_app(const char *url)
{
    return (text_starts_with(url, "http") || text_starts_with(url, "file:")) &&
           !app_url_is_ours(url);
}

void coverage_log_add_script(struct coverage_log *log, const struct cdp_event *event)
{
    /* Evaluated code has no such name, and was counted in the file that brought it. */
    const char *url = json_string(event->params, "embedderName", "");
    if (!is_file_of_app(url) ||
        text_equals(json_string(event->params, "scriptLanguage", ""), "WebAssembly"))
        return;
    const char *hash = json_string(event->params, "hash", "");
    uint32_t known = intern_count(&log->script_hashes);
    struct coverage_record record = {
        .type = CODE_JS,
        .session = event->session,
        .key = code_key(event->params),
        .url = xstrdup(url),
        .map_url = xstrdup(json_string(event->params, "sourceMapURL", "")),
        .text_number = intern_add(&log->script_hashes, hash, strlen(hash)),
    };
    if (record.text_number == known)
        record.request = cdp_begin(&event->session, "Debugger.getScriptSource", "{scriptId:%s}",
                                   json_string(event->params, "scriptId", ""));
    VECTOR_PUSH(&log->records, record);
}

void coverage_log_add_sheet(struct coverage_log *log, const struct cdp_event *event)
{
    const cJSON *header = json_get(event->params, "header");
    const char *url = json_string(header, "sourceURL", "");
    double owner = json_number(header, "ownerNode", 0);
    bool is_file = is_file_of_app(url) && !json_bool(header, "isConstructed");
    if (!text_equals(json_string(header, "origin", ""), "regular") ||
        json_bool(header, "loadingFailed") || (!is_file && (*url || !owner)))
        return;
    struct coverage_record record = {
        .type = CODE_CSS,
        .session = event->session,
        .key = code_key(header),
        .request = cdp_begin(&event->session, "CSS.getStyleSheetText", "{styleSheetId:%s}",
                             json_string(header, "styleSheetId", "")),
        .url = xstrdup(url),
        .map_url = xstrdup(json_string(header, "sourceMapURL", "")),
    };
    if (!is_file)
        record.owner = cdp_begin(&event->session, "DOM.describeNode", "{backendNodeId:%f}", owner);
    VECTOR_PUSH(&log->records, record);
}

void coverage_log_remove_sheet(struct coverage_log *log, const struct cdp_event *event)
{
    VECTOR_PUSH(&log->records,
                (struct coverage_record){.kind = RECORD_REMOVAL, .key = code_key(event->params)});
}

void coverage_log_leave_document(struct coverage_log *log, const struct cdp_session *session)
{
    VECTOR_PUSH(&log->records,
                (struct coverage_record){.kind = RECORD_DEPARTURE, .session = *session});
}

void coverage_log_take(struct coverage_log *log, const struct cdp_session *session,
                       enum code_type type)
{
    struct cdp_request *request = type == CODE_JS
                                      ? cdp_begin(session, "Profiler.takePreciseCoverage", "{}")
                                      : cdp_begin(session, "CSS.takeCoverageDelta", "{}");
    VECTOR_PUSH(&log->records,
                (struct coverage_record){
                    .kind = RECORD_TAKE, .type = type, .session = *session, .request = request});
}

/* Reading */

struct reading {
    struct coverage_log *log;
    struct wait wait;
    struct intern keys;
    VECTOR(struct coverage_record *) code; /* by key */
    cJSON **script_texts;                  /* by text number: the replies */
};

/* NULL if there is no request, or it failed. The caller deletes the reply. */
static cJSON *reply_to(const struct reading *reading, struct cdp_request **request)
{
    cJSON *reply = NULL;
    if (*request)
        cdp_await(*request, reading->wait, &reply, NULL);
    *request = NULL;
    return reply;
}

static void note_code(struct reading *reading, struct coverage_record *record, bool replace)
{
    uint32_t number = intern_add(&reading->keys, record->key, strlen(record->key));
    if (number == reading->code.count)
        VECTOR_PUSH(&reading->code, record);
    else if (replace)
        reading->code.items[number] = record;
}

static struct coverage_record *find_code(const struct reading *reading, const char *key)
{
    uint32_t number = intern_find(&reading->keys, key, strlen(key));
    return number < reading->code.count ? reading->code.items[number] : NULL;
}

static struct code_range range_of(const cJSON *range)
{
    return (struct code_range){(uint32_t)json_number(range, "startOffset", 0),
                               (uint32_t)json_number(range, "endOffset", 0),
                               json_number(range, "count", 0) > 0 || json_bool(range, "used")};
}

static void add_use(struct coverage_record *code, const cJSON *use)
{
    code->measured = true;
    if (code->type == CODE_CSS) {
        VECTOR_PUSH(&code->used, range_of(use));
        return;
    }
    struct code_ranges ranges = {0};
    const cJSON *function, *range;
    cJSON_ArrayForEach (function, json_get(use, "functions")) {
        cJSON_ArrayForEach (range, json_get(function, "ranges"))
            VECTOR_PUSH(&ranges, range_of(range));
    }
    VECTOR_PUSH(&code->takes, ranges);
}

static bool is_of_session(const struct coverage_record *code, const struct coverage_record *other)
{
    return code->kind == RECORD_CODE && text_equals(code->session.id, other->session.id);
}

static void read_take(struct reading *reading, struct coverage_record *take)
{
    cJSON *reply = reply_to(reading, &take->request);
    const cJSON *use;
    cJSON_ArrayForEach (use, json_get(reply, take->type == CODE_JS ? "result" : "coverage")) {
        char *key = code_key(use);
        struct coverage_record *code = find_code(reading, key);
        if (code)
            add_use(code, use);
        free(key);
    }
    /* The answer leaves out code of which nothing was used. */
    for (struct coverage_record *code = reading->log->records.items; reply && code < take; code++)
        code->measured |= is_of_session(code, take) && code->type == take->type && !code->gone;
    cJSON_Delete(reply);
}

static void read_records(struct reading *reading)
{
    struct coverage_record *first = reading->log->records.items;
    size_t count = reading->log->records.count;
    /* An answer may speak of code that was announced after the question. */
    for (size_t i = 0; i < count; i++) {
        if (first[i].kind == RECORD_CODE)
            note_code(reading, &first[i], false);
    }
    for (size_t i = 0; i < count; i++) {
        struct coverage_record *record = &first[i];
        if (record->kind == RECORD_CODE)
            note_code(reading, record, true);
        if (record->kind == RECORD_CODE && record->type == CODE_JS && record->request)
            reading->script_texts[record->text_number] = reply_to(reading, &record->request);
        if (record->kind == RECORD_REMOVAL && find_code(reading, record->key))
            find_code(reading, record->key)->gone = true;
        for (size_t k = 0; record->kind == RECORD_DEPARTURE && k < i; k++)
            first[k].gone |= is_of_session(&first[k], record);
        if (record->kind == RECORD_TAKE)
            read_take(reading, record);
    }
}

static const char *script_text(const struct reading *reading, const struct coverage_record *script)
{
    return json_string(reading->script_texts[script->text_number], "scriptSource", NULL);
}

static const char *vite_id_of(const cJSON *node)
{
    const cJSON *name = cJSON_GetArrayItem(json_get(node, "attributes"), 0);
    for (; name && name->next; name = name->next->next) {
        if (text_equals(name->valuestring, VITE_STYLE_ATTRIBUTE))
            return name->next->valuestring;
    }
    return NULL;
}

/* Vite's dev server sends a style sheet as a string in a module, which then makes an element of it.
 * The sheet takes the module's URL and its place. Other sheets that scripts make stay nameless. */
static void name_vite_sheet(const struct reading *reading, struct coverage_record *sheet)
{
    cJSON *reply = reply_to(reading, &sheet->owner);
    const char *id = vite_id_of(json_get(reply, "node"));
    char *declaration = id ? xasprintf("const __vite__id = \"%s\"", id) : NULL;
    for (struct coverage_record *script = sheet; id && script-- > reading->log->records.items;) {
        const char *text =
            script->type == CODE_JS && script->url ? script_text(reading, script) : 0;
        if (text && *script->url && strstr(text, declaration)) {
            xstrset(&sheet->url, script->url);
            *script->url = '\0';
            break;
        }
    }
    free(declaration);
    cJSON_Delete(reply);
}

static void fetch_map(struct coverage_entry *entry, const struct coverage_record *code,
                      const struct page *page, struct wait wait)
{
    if (entry->map_url || !*code->map_url || text_starts_with(code->map_url, "data:"))
        return;
    struct target window = targets_window(page_targets(page));
    entry->map_url = url_resolve(code->url, code->map_url);
    if (!live_maps_download(&window, entry->map_url, wait, &entry->map))
        buffer_truncate(&entry->map, 0);
}

static bool add_code(const struct reading *reading, struct coverage_record *code,
                     const struct page *page, struct coverage *coverage)
{
    cJSON *reply = reply_to(reading, &code->request);
    const char *text =
        code->type == CODE_JS ? script_text(reading, code) : json_string(reply, "text", NULL);
    bool known = text && code->measured;
    if (known) {
        struct coverage_entry *entry =
            coverage_add(coverage, code->url, code->type, (struct json_text){text, strlen(text)});
        if (code->type == CODE_CSS)
            css_rules_mark(entry, &code->used);
        for (size_t i = 0; i < code->takes.count; i++)
            coverage_mark(entry, &code->takes.items[i]);
        fetch_map(entry, code, page, reading->wait);
    }
    cJSON_Delete(reply);
    return known;
}

void coverage_log_read(struct coverage_log *log, const struct page *page, struct coverage *coverage,
                       struct intern *unknown)
{
    uint32_t text_count = intern_count(&log->script_hashes);
    struct reading reading = {log, wait_for(PATIENCE_US),
                              .script_texts = xalloc(MAX(text_count, 1) * sizeof(cJSON *))};
    read_records(&reading);
    reading.wait = wait_for(PATIENCE_US);
    for (size_t i = 0; i < log->records.count; i++) {
        if (log->records.items[i].owner)
            name_vite_sheet(&reading, &log->records.items[i]);
    }
    for (size_t i = 0; i < log->records.count; i++) {
        struct coverage_record *code = &log->records.items[i];
        if (code->url && *code->url && !add_code(&reading, code, page, coverage))
            intern_add(unknown, code->url, strlen(code->url));
    }
    for (uint32_t i = 0; i < text_count; i++)
        cJSON_Delete(reading.script_texts[i]);
    free(reading.script_texts);
    free(reading.code.items);
    intern_free(&reading.keys);
}

void coverage_log_free(struct coverage_log *log)
{
    for (size_t i = 0; i < log->records.count; i++) {
        struct coverage_record *record = &log->records.items[i];
        if (record->request)
            cdp_abandon(record->request);
        if (record->owner)
            cdp_abandon(record->owner);
        for (size_t k = 0; k < record->takes.count; k++)
            free(record->takes.items[k].items);
        free(record->takes.items);
        free(record->used.items);
        free(record->key);
        free(record->url);
        free(record->map_url);
    }
    free(log->records.items);
    intern_free(&log->script_hashes);
    *log = (struct coverage_log){0};
}
