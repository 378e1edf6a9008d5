#include "trace/source_map.h"

#include <limits.h>
#include <string.h>

#include "trace/source_name.h"
#include "util/base64.h"
#include "util/json.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/url.h"

#define NONE (-1)

struct mapping {
    int32_t line, column;
    int32_t source, source_line, source_column; /* `source` is NONE where nothing is mapped */
    int32_t name;
};

struct source {
    char *url;
    const char *content; /* in the map's JSON; may be NULL */
    enum code_owner owner;
    VECTOR(size_t) line_starts; /* filled at first use */
};

struct source_map {
    cJSON *json;
    VECTOR(struct source) sources;
    VECTOR(const char *) names;
    VECTOR(struct mapping) mappings; /* by generated position */
};

/* Where a section lies in the generated script, and where its lists start in the map's. */
struct section {
    int64_t line, column;
    size_t first_source, first_name;
};

bool source_map_inline_text(const char *url, struct buffer *out)
{
    const char *comma = text_starts_with(url, "data:") ? strchr(url, ',') : NULL;
    if (!comma)
        return false;
    if (memmem(url, comma - url, ";base64", strlen(";base64")))
        base64_decode(out, comma + 1, strlen(comma + 1));
    else
        url_decode(out, comma + 1, strlen(comma + 1));
    return true;
}

cJSON *source_map_json(const char *text, size_t size)
{
    const char *guard_end =
        size > 3 && memcmp(text, ")]}", 3) == 0 ? memchr(text, '\n', size) : NULL;
    size_t skipped = guard_end ? guard_end - text : 0;
    struct buffer copy = {0};
    buffer_append(&copy, text + skipped, size - skipped);
    cJSON *json = copy.size ? json_parse(copy.data, copy.size) : NULL;
    buffer_free(&copy);
    if (cJSON_IsObject(json))
        return json;
    cJSON_Delete(json);
    return NULL;
}

static char *source_url(const char *map_url, const char *root, const char *name)
{
    bool rooted = *root && *name != '/' && !strstr(name, "://");
    char *reference = xasprintf("%s%s%s", rooted ? root : "",
                                rooted && !text_ends_with(root, "/") ? "/" : "", name);
    char *url = url_resolve(map_url, reference);
    free(reference);
    return url;
}

static void add_sources(struct source_map *map, const cJSON *json, const char *map_url)
{
    size_t first = map->sources.count;
    const cJSON *contents = json_get(json, "sourcesContent");
    const cJSON *content = contents ? contents->child : NULL;
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(json, "sources")) {
        char *url = source_url(map_url, json_string(json, "sourceRoot", ""),
                               cJSON_IsString(item) ? item->valuestring : "");
        VECTOR_PUSH(&map->sources, (struct source){.url = url,
                                                   .content = cJSON_GetStringValue(content),
                                                   .owner = source_file_owner(url)});
        content = content ? content->next : NULL;
    }
    const cJSON *ignored = json_get(json, "ignoreList");
    if (!ignored)
        ignored = json_get(json, "x_google_ignoreList");
    cJSON_ArrayForEach (item, ignored) {
        if (cJSON_IsNumber(item) && (size_t)item->valueint < map->sources.count - first)
            map->sources.items[first + item->valueint].owner = OWNER_DEPENDENCY;
    }
}

/* Adds the base64 VLQ at `*cursor` to `*sum`. */
static bool add_vlq(const char **cursor, int64_t *sum)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    int64_t value = 0;
    for (int shift = 0; shift < 35; shift += 5) {
        const char *digit = strchr(digits, *(*cursor)++);
        if (!digit || !*digit)
            return false;
        value |= (int64_t)((digit - digits) & 31) << shift;
        if (digit - digits < 32) {
            *sum += value & 1 ? -(value >> 1) : value >> 1;
            return *sum >= 0 && *sum <= INT32_MAX / 2;
        }
    }
    return false;
}

static bool add_mappings(struct source_map *map, const char *text, struct section section,
                         struct error *err)
{
    enum {
        COLUMN,
        SOURCE,
        SOURCE_LINE,
        SOURCE_COLUMN,
        NAME,
        FIELD_COUNT
    };
    int64_t fields[FIELD_COUNT] = {[COLUMN] = section.column};
    for (const char *at = text; *at;) {
        if (*at == ';') {
            section.line++;
            fields[COLUMN] = 0;
        }
        if (*at == ';' || *at == ',') {
            at++;
            continue;
        }
        int count = 0;
        for (; !strchr(",;", *at); count++) {
            if (count == FIELD_COUNT || !add_vlq(&at, &fields[count]))
                return error_set(err, ERROR_INPUT, "its mappings are damaged at character %zu",
                                 (size_t)(at - text));
        }
        size_t source = section.first_source + fields[SOURCE];
        size_t name = section.first_name + fields[NAME];
        if (!array_reserve(&map->mappings.items, &map->mappings.capacity, map->mappings.count + 1,
                           sizeof(struct mapping), err))
            return false;
        map->mappings.items[map->mappings.count++] = (struct mapping){
            .line = section.line,
            .column = fields[COLUMN],
            .source = count > SOURCE_COLUMN && source < map->sources.count ? (int32_t)source : NONE,
            .source_line = fields[SOURCE_LINE],
            .source_column = fields[SOURCE_COLUMN],
            .name = count > NAME && name < map->names.count ? (int32_t)name : NONE,
        };
    }
    return true;
}

static bool add_section(struct source_map *map, const cJSON *json, const char *url, double line,
                        double column, struct error *err)
{
    if (line < 0 || column < 0 || line + column > 1e9)
        return error_set(err, ERROR_INPUT, "a section's offset is out of range");
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(json, "sections")) {
        double down = json_number(item, "offset.line", 0);
        double right = json_number(item, "offset.column", 0) + (down > 0 ? 0 : column);
        if (!add_section(map, json_get(item, "map"), url, line + down, right, err))
            return false;
    }
    const char *mappings = json_string(json, "mappings", NULL);
    if (!mappings)
        return json_get(json, "sections") || error_set(err, ERROR_INPUT, "it has no mappings");
    struct section section = {(int64_t)line, (int64_t)column, map->sources.count, map->names.count};
    add_sources(map, json, url);
    cJSON_ArrayForEach (item, json_get(json, "names"))
        VECTOR_PUSH(&map->names, cJSON_GetStringValue(item));
    return add_mappings(map, mappings, section, err);
}

static int compare_mappings(const void *left, const void *right)
{
    const struct mapping *a = left, *b = right;
    return a->line != b->line ? a->line - b->line : a->column - b->column;
}

struct source_map *source_map_parse(const char *text, size_t size, const char *url,
                                    struct error *err)
{
    struct source_map *map = xalloc(sizeof *map);
    map->json = source_map_json(text, size);
    bool ok = map->json ? add_section(map, map->json, url, 0, 0, err)
                        : error_set(err, ERROR_INPUT, "it is not a JSON object");
    if (!ok) {
        error_prefix(err, "cannot read the source map of %s", url);
        source_map_free(map);
        return NULL;
    }
    if (map->mappings.count)
        qsort(map->mappings.items, map->mappings.count, sizeof(struct mapping), compare_mappings);
    return map;
}

void source_map_free(struct source_map *map)
{
    if (!map)
        return;
    for (size_t i = 0; i < map->sources.count; i++) {
        free(map->sources.items[i].url);
        free(map->sources.items[i].line_starts.items);
    }
    free(map->sources.items);
    free(map->names.items);
    free(map->mappings.items);
    cJSON_Delete(map->json);
    free(map);
}

static size_t first_mapping_after(const struct source_map *map, int line, int column)
{
    const struct mapping *all = map->mappings.items;
    size_t low = 0, high = map->mappings.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (all[middle].line < line || (all[middle].line == line && all[middle].column <= column))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int source_map_next_column(const struct source_map *map, int line, int column)
{
    size_t next = first_mapping_after(map, line, column);
    bool on_line = next < map->mappings.count && map->mappings.items[next].line == line;
    return on_line ? map->mappings.items[next].column : INT_MAX;
}

/* The last mapping of the line at or before the column, or else the line's first. Other lines do
 * not count: code that a tool appended would be blamed on the end of the user's file. */
static const struct mapping *find_mapping(const struct source_map *map, int line, int column)
{
    const struct mapping *all = map->mappings.items;
    size_t low = first_mapping_after(map, line, column);
    if (low > 0 && all[low - 1].line == line)
        low--;
    bool found = low < map->mappings.count && all[low].line == line && all[low].source != NONE;
    return found ? &all[low] : NULL;
}

bool source_map_find(const struct source_map *map, int line, int column,
                     struct source_position *found)
{
    const struct mapping *mapping = find_mapping(map, line, column);
    if (!mapping)
        return false;
    const struct source *source = &map->sources.items[mapping->source];
    *found = (struct source_position){
        .url = source->url,
        .line = mapping->source_line,
        .column = mapping->source_column,
        .name = mapping->name == NONE ? NULL : map->names.items[mapping->name],
        .exact = mapping->column == column,
        .owner = source->owner,
    };
    return true;
}

static char *name_in_content(struct source *source, const struct mapping *mapping)
{
    const char *content = source->content;
    for (const char *at = source->line_starts.count ? NULL : content; at;) {
        VECTOR_PUSH(&source->line_starts, at - content);
        const char *newline = strchr(at, '\n');
        at = newline ? newline + 1 : NULL;
    }
    if ((size_t)mapping->source_line >= source->line_starts.count)
        return NULL;
    size_t offset = source->line_starts.items[mapping->source_line];
    /* Columns count UTF-16 units: one for each first byte of a character, two for a long one. */
    for (int units = 0; content[offset] && content[offset] != '\n'; offset++) {
        unsigned char byte = content[offset];
        if ((byte & 0xC0) != 0x80 && units >= mapping->source_column)
            break;
        units += ((byte & 0xC0) != 0x80) + (byte >= 0xF0);
    }
    return source_function_name(content, offset);
}

/* Looks for a named mapping where the generated name must stand, before the parameters. */
static char *name_in_mappings(const struct source_map *map, int line, int column,
                              const char *generated_name)
{
    static const char *const gaps[] = {
        "", "=", "=function", "=async function", "=class{constructor", "{constructor"};
    for (size_t i = 0; *generated_name && i < COUNT_OF(gaps); i++) {
        int start = column - (int)(strlen(generated_name) + strlen(gaps[i]));
        const struct mapping *mapping = find_mapping(map, line, start);
        const char *name = mapping && mapping->column == start && mapping->name != NONE
                               ? map->names.items[mapping->name]
                               : NULL;
        if (name)
            return xstrdup(name);
    }
    return NULL;
}

char *source_map_function_name(struct source_map *map, int line, int column,
                               const char *generated_name)
{
    const struct mapping *mapping = find_mapping(map, line, column);
    bool whole_script = line == 0 && column == 0;
    if (!mapping || whole_script)
        return NULL;
    struct source *source = &map->sources.items[mapping->source];
    char *name = source->content ? name_in_content(source, mapping)
                                 : name_in_mappings(map, line, column, generated_name);
    /* V8's "get size" and "Cart.total" say more than the bare name. */
    const char *last_word = generated_name + strlen(generated_name);
    while (last_word > generated_name && !strchr(" .", last_word[-1]))
        last_word--;
    if (!text_equals(name, last_word))
        return name;
    free(name);
    return NULL;
}
