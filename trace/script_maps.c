#include "trace/script_maps.h"

#include <string.h>

#include "util/files.h"
#include "util/intern.h"
#include "util/json.h"
#include "util/json_write.h"
#include "util/text.h"
#include "util/url.h"

struct entry {
    struct entry *older; /* for the same URL */
    char *id;
    char *map_url; /* NULL for an inline map */
    int start_line, start_column;
    struct buffer text;
    struct source_map *map;
    bool parsed;
};

struct script_maps {
    struct intern urls;
    VECTOR(struct entry *) newest; /* by URL; NULL where the folder had no map */
    char *base;
    char *folder;
    struct intern string_numbers;
    VECTOR(char *) strings; /* handed out, so they must not move */
    struct intern named_urls;
    VECTOR(const char *) file_names; /* by named URL */
    struct error problem;
};

void original_frame_label(struct buffer *out, const struct original_frame *frame)
{
    buffer_puts(out, frame->function_name);
    if (*frame->file)
        buffer_printf(out, " %s", frame->file);
    if (*frame->file && frame->line)
        buffer_printf(out, ":%d", frame->line);
}

struct script_maps *script_maps_new(void)
{
    return xalloc(sizeof(struct script_maps));
}

void script_maps_free(struct script_maps *maps)
{
    if (!maps)
        return;
    for (size_t i = 0; i < maps->newest.count; i++) {
        for (struct entry *entry = maps->newest.items[i], *older; entry; entry = older) {
            older = entry->older;
            free(entry->id);
            free(entry->map_url);
            buffer_free(&entry->text);
            source_map_free(entry->map);
            free(entry);
        }
    }
    for (size_t i = 0; i < maps->strings.count; i++)
        free(maps->strings.items[i]);
    intern_free(&maps->urls);
    intern_free(&maps->string_numbers);
    intern_free(&maps->named_urls);
    free(maps->newest.items);
    free(maps->strings.items);
    free(maps->file_names.items);
    free(maps->base);
    free(maps->folder);
    free(maps);
}

void script_maps_set_base(struct script_maps *maps, const char *base)
{
    xstrset(&maps->base, base);
}

void script_maps_set_folder(struct script_maps *maps, const char *folder)
{
    xstrset(&maps->folder, folder);
}

static struct entry **entries_of(struct script_maps *maps, const char *url)
{
    uint32_t number = intern_add(&maps->urls, url, strlen(url));
    if (number == maps->newest.count)
        VECTOR_PUSH(&maps->newest, NULL);
    return &maps->newest.items[number];
}

void script_maps_add(struct script_maps *maps, const struct script *script, const char *text,
                     size_t size)
{
    struct entry **newest = entries_of(maps, script->url);
    struct entry *entry = xalloc(sizeof *entry);
    *entry = (struct entry){
        .older = *newest, .start_line = script->start_line, .start_column = script->start_column};
    *newest = entry;
    xstrset(&entry->id, script->id);
    const char *map_url = script->source_map_url;
    if (map_url && *map_url && !text_starts_with(map_url, "data:"))
        entry->map_url = url_resolve(script->url, map_url);
    if (text)
        buffer_append(&entry->text, text, size);
    else
        source_map_inline_text(map_url, &entry->text);
}

bool script_maps_has(const struct script_maps *maps, const char *url, const char *id)
{
    uint32_t number = intern_find(&maps->urls, url, strlen(url));
    const struct entry *entry = number == INTERN_NONE ? NULL : maps->newest.items[number];
    while (entry && id && !text_equals(entry->id, id))
        entry = entry->older;
    return entry != NULL;
}

static void search_folder(struct script_maps *maps, const char *url_text)
{
    struct url url = url_split(url_text);
    struct buffer path = {0};
    url_decode(&path, url.path, strlen(url.path));
    bool found = false;
    for (const char *tail = buffer_text(&path); tail && *tail && !found;
         tail = strchr(tail + 1, '/')) {
        char *file = xasprintf("%s/%s.map", maps->folder, tail + (*tail == '/'));
        struct buffer text = {0};
        found = !strstr(tail, "../") && files_is_regular(file) &&
                files_read(file, SOURCE_MAP_LIMIT_BYTES, &text, &maps->problem);
        if (found)
            script_maps_add(maps, &(struct script){.url = url_text}, buffer_text(&text), text.size);
        buffer_free(&text);
        free(file);
    }
    buffer_free(&path);
    url_free(&url);
}

static bool starts_by(const struct entry *entry, int line, int column)
{
    return entry->start_line < line || (entry->start_line == line && entry->start_column <= column);
}

static struct entry *choose_entry(struct script_maps *maps, const struct call_frame *frame)
{
    if (maps->folder && intern_find(&maps->urls, frame->url, strlen(frame->url)) == INTERN_NONE)
        search_folder(maps, frame->url);
    struct entry *best = NULL;
    for (struct entry *entry = *entries_of(maps, frame->url); entry; entry = entry->older) {
        if (!starts_by(entry, frame->line, frame->column))
            continue;
        if (text_equals(entry->id, frame->script_id))
            return entry;
        /* A file has a new id in each page and worker, but the inline scripts of a document share
         * its URL, and only the id tells them apart. */
        bool is_inline = entry->start_line > 0 || entry->start_column > 0;
        if (is_inline && entry->id && frame->script_id)
            continue;
        if (!best || !starts_by(entry, best->start_line, best->start_column))
            best = entry;
    }
    return best;
}

static struct source_map *map_of(struct script_maps *maps, struct entry *entry, const char *url)
{
    if (!entry->parsed) {
        struct error err = {0};
        entry->map = source_map_parse(buffer_text(&entry->text), entry->text.size,
                                      entry->map_url ? entry->map_url : url, &err);
        entry->parsed = true;
        error_forward(&maps->problem, &err);
    }
    return entry->map;
}

const struct source_map *script_maps_find(struct script_maps *maps, const char *url)
{
    struct entry *entry = choose_entry(maps, &(struct call_frame){.url = url});
    return entry ? map_of(maps, entry, url) : NULL;
}

static const char *keep(struct script_maps *maps, const char *text)
{
    uint32_t number = intern_add(&maps->string_numbers, text, strlen(text));
    if (number == maps->strings.count)
        VECTOR_PUSH(&maps->strings, xstrdup(text));
    return maps->strings.items[number];
}

static const char *file_name(struct script_maps *maps, const char *url, bool mapped)
{
    /* The key of a mapped file includes the NUL, since one URL can be named in both ways. */
    uint32_t number = intern_add(&maps->named_urls, url, strlen(url) + mapped);
    if (number == maps->file_names.count) {
        char *name = source_file_name(url, maps->base, mapped);
        VECTOR_PUSH(&maps->file_names, keep(maps, name));
        free(name);
    }
    return maps->file_names.items[number];
}

/* What a place is, and so where its name comes from. */
enum place_kind {
    PLACE_STATEMENT,
    PLACE_FUNCTION,
    PLACE_IDENTIFIER,
};

static struct original_frame resolve(struct script_maps *maps, const struct call_frame *frame,
                                     enum place_kind kind)
{
    const char *name = frame->function_name ? frame->function_name : "";
    struct source_position position = {frame->url, frame->line, frame->column,
                                       .owner = source_file_owner(frame->url)};
    struct entry *entry = frame->line >= 0 && *frame->url ? choose_entry(maps, frame) : NULL;
    struct source_map *map = entry ? map_of(maps, entry, frame->url) : NULL;
    /* Evaluated code has a line but no URL. */
    if (!*frame->url && frame->line >= 0)
        position.owner = OWNER_APP;
    enum code_owner script_owner = position.owner;
    char *better_name = NULL;
    bool mapped = false;
    if (map) {
        int line = frame->line - entry->start_line;
        int column = frame->column - (line == 0 ? entry->start_column : 0);
        mapped = source_map_find(map, line, column, &position);
        if (kind == PLACE_FUNCTION)
            better_name = source_map_function_name(map, line, column, name);
        else if (kind == PLACE_IDENTIFIER && position.exact && position.name)
            name = position.name;
    }
    struct original_frame original = {
        .function_name = keep(maps, better_name ? better_name : name),
        .file = file_name(maps, position.url, mapped),
        .line = position.line < 0 ? 0 : position.line + 1,
        .column = position.column < 0 ? 0 : position.column + 1,
        .owner = script_owner == OWNER_APP ? position.owner : script_owner,
        .mapped = mapped,
    };
    free(better_name);
    return original;
}

struct original_frame script_maps_resolve(struct script_maps *maps, const struct call_frame *frame)
{
    return resolve(maps, frame, PLACE_STATEMENT);
}

struct original_frame script_maps_resolve_function(struct script_maps *maps,
                                                   const struct call_frame *frame)
{
    return resolve(maps, frame, PLACE_FUNCTION);
}

struct original_frame script_maps_resolve_identifier(struct script_maps *maps,
                                                     const struct call_frame *frame)
{
    return resolve(maps, frame, PLACE_IDENTIFIER);
}

const char *script_maps_problem(const struct script_maps *maps)
{
    return maps->problem.code == ERROR_NONE ? NULL : maps->problem.message;
}

static void write_entry(const struct script_maps *maps, const char *url, const struct entry *entry,
                        struct buffer *out)
{
    /* A server may answer a request for a map with its fallback page. */
    cJSON *json = source_map_json(buffer_text(&entry->text), entry->text.size);
    if (!json)
        return;
    json_write_separator(out);
    json_write(out, "{url:%s", url);
    if (entry->map_url)
        json_write(out, ",sourceMapUrl:%s", entry->map_url);
    if (entry->id)
        json_write(out, ",scriptId:%s", entry->id);
    if (entry->start_line || entry->start_column)
        json_write(out, ",startLine:%d,startColumn:%d", entry->start_line, entry->start_column);
    if (maps->base)
        json_write(out, ",base:%s", maps->base);
    json_write(out, ",sourceMap:");
    json_write_tree(out, json);
    json_write(out, "}");
    cJSON_Delete(json);
}

void script_maps_write(const struct script_maps *maps, struct buffer *out)
{
    json_write(out, "[");
    for (uint32_t i = 0; i < maps->newest.count; i++) {
        for (const struct entry *entry = maps->newest.items[i]; entry; entry = entry->older)
            write_entry(maps, intern_key(&maps->urls, i, NULL), entry, out);
    }
    json_write(out, "]");
}

static void open_rundown_event(const struct rundown_place *place, const char *category,
                               const char *name, struct buffer *out)
{
    buffer_puts(out, ",\n");
    json_write(out, "{cat:%s,name:%s,ph:'X',dur:0,pid:%f,tid:%f,ts:%f,args:{data:{", category, name,
               place->pid, place->tid, place->at_us);
}

size_t script_maps_write_rundown(const struct script_maps *maps, const struct rundown_place *place,
                                 struct buffer *out)
{
    size_t count = 0;
    for (uint32_t i = 0; i < maps->newest.count; i++) {
        const char *url = intern_key(&maps->urls, i, NULL);
        for (const struct entry *entry = maps->newest.items[i]; entry; entry = entry->older) {
            /* A script of a worker or of a past document is known only by its URL. */
            char *script = xasprintf("\"isolate\":\"%llu\",\"scriptId\":%lu",
                                     entry->id ? place->isolate_id : 0,
                                     entry->id ? strtoul(entry->id, NULL, 10) : i + 1);
            open_rundown_event(place, "disabled-by-default-devtools.target-rundown",
                               "ScriptCompiled", out);
            json_write(out, "%p,frame:%s,frameType:'page',url:%s}}}", script, place->frame_id, url);
            open_rundown_event(place, "disabled-by-default-devtools.v8-source-rundown",
                               "ScriptCatchup", out);
            if (entry->map_url)
                json_write(out, "%p,url:%s,sourceMapUrl:%s}}}", script, url, entry->map_url);
            else
                json_write(out, "%p,url:%s,sourceMapUrlElided:true}}}", script, url);
            free(script);
            count += 2;
        }
    }
    return count;
}

void script_maps_write_profile_member(const struct script_maps *maps, struct buffer *out)
{
    json_write(out, "tabcap:{schemaVersion:%d,sourceMaps:", SCRIPT_MAPS_SCHEMA_VERSION);
    script_maps_write(maps, out);
    json_write(out, "}");
}

static int offset_member(const cJSON *item, const char *key)
{
    double offset = json_number(item, key, 0);
    return offset > 0 && offset < INT32_MAX ? (int)offset : 0;
}

void script_maps_read_item(struct script_maps *maps, const cJSON *item)
{
    struct script script = {
        .url = json_string(item, "url", ""),
        .id = json_string(item, "scriptId", NULL),
        .source_map_url = json_string(item, "sourceMapUrl", NULL),
        .start_line = offset_member(item, "startLine"),
        .start_column = offset_member(item, "startColumn"),
    };
    xstrset(&maps->base, json_string(item, "base", NULL));
    struct buffer text = {0};
    json_write_tree(&text, json_get(item, "sourceMap"));
    script_maps_add(maps, &script, text.data, text.size);
    buffer_free(&text);
}
