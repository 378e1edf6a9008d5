#include "trace/coverage.h"

#include <ctype.h>
#include <sys/param.h>

#include "trace/sort.h"
#include "trace/source_map.h"
#include "util/json_write.h"
#include "util/text.h"

#define MAP_COMMENT "# sourceMappingURL="

const char *code_type_name(enum code_type type)
{
    return type == CODE_CSS ? "css" : "js";
}

struct coverage_entry *coverage_add(struct coverage *coverage, const char *url, enum code_type type,
                                    struct json_text text)
{
    /* By the file's name, since a server's port differs from run to run. */
    char *name = source_file_name(url, NULL, false);
    struct buffer key = {0};
    buffer_printf(&key, "%d%s%c", type, name, '\0');
    buffer_append(&key, text.data, text.size);
    uint32_t number = intern_add(&coverage->keys, key.data, key.size);
    buffer_free(&key);
    free(name);
    if (number == coverage->entries.count) {
        struct coverage_entry *entry = xalloc(sizeof *entry);
        *entry = (struct coverage_entry){.url = xstrdup(url), .type = type};
        buffer_append(&entry->text, text.data, text.size);
        VECTOR_PUSH(&coverage->entries, entry);
    }
    return coverage->entries.items[number];
}

static int compare_outer_first(const void *left, const void *right)
{
    const struct code_range *a = *(const struct code_range *const *)left;
    const struct code_range *b = *(const struct code_range *const *)right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a, b);
}

int code_range_compare_starts(const void *left, const void *right)
{
    return COMPARE(((const struct code_range *)left)->start,
                   ((const struct code_range *)right)->start);
}

static void join_touching(struct code_ranges *ranges)
{
    VECTOR_SORT(ranges, code_range_compare_starts);
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        struct code_range range = ranges->items[i];
        if (kept && range.start <= ranges->items[kept - 1].end)
            ranges->items[kept - 1].end = MAX(ranges->items[kept - 1].end, range.end);
        else
            ranges->items[kept++] = range;
    }
    ranges->count = kept;
}

void coverage_mark(struct coverage_entry *entry, const struct code_ranges *ranges)
{
    VECTOR(const struct code_range *) sorted = {0}, around = {0};
    for (size_t i = 0; i < ranges->count; i++)
        VECTOR_PUSH(&sorted, &ranges->items[i]);
    VECTOR_SORT(&sorted, compare_outer_first);
    uint32_t at = 0;
    for (size_t i = 0; i <= sorted.count; i++) {
        uint32_t next_start = i < sorted.count ? sorted.items[i]->start : UINT32_MAX;
        while (around.count && at < next_start) {
            const struct code_range *innermost = around.items[around.count - 1];
            uint32_t end = MIN(innermost->end, next_start);
            if (innermost->used && at < end)
                VECTOR_PUSH(&entry->used, (struct code_range){at, end, true});
            at = MAX(at, end);
            around.count -= innermost->end <= at;
        }
        at = next_start;
        if (i < sorted.count)
            VECTOR_PUSH(&around, sorted.items[i]);
    }
    join_touching(&entry->used);
    free(sorted.items);
    free(around.items);
}

char *coverage_map_comment(const struct coverage_entry *entry, size_t *code_size)
{
    const char *text = buffer_text(&entry->text), *end = text + entry->text.size;
    *code_size = entry->text.size;
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    if (end - text >= 2 && memcmp(end - 2, "*/", 2) == 0)
        end -= 2;
    while (end > text && end[-1] == ' ')
        end--;
    const char *word = end;
    while (word > text && !isspace((unsigned char)word[-1]))
        word--;
    if (word - text < (ptrdiff_t)strlen("//# "))
        return NULL;
    const char *comment = word - strlen("//# ");
    if (!text_starts_with(comment, "//" MAP_COMMENT) &&
        !text_starts_with(comment, "/*" MAP_COMMENT))
        return NULL;
    const char *url = comment + strlen("//" MAP_COMMENT);
    if (text_starts_with(url, "data:"))
        *code_size = comment - text;
    return xstrndup(url, end - url);
}

static void write_entry(const struct coverage_entry *entry, struct buffer *out)
{
    json_write(out, "{url:%s,type:%s,ranges:[", entry->url, code_type_name(entry->type));
    for (size_t i = 0; i < entry->used.count; i++) {
        json_write_separator(out);
        json_write(out, "{start:%u,end:%u}", entry->used.items[i].start, entry->used.items[i].end);
    }
    json_write(out, "],text:");
    json_write_string(out, buffer_text(&entry->text), entry->text.size);
    /* A server may answer a request for a map with its fallback page. */
    cJSON *map = source_map_json(buffer_text(&entry->map), entry->map.size);
    if (map) {
        cJSON_DeleteItemFromObjectCaseSensitive(map, "sourcesContent");
        json_write(out, ",sourceMapUrl:%s,sourceMap:", entry->map_url);
        json_write_tree(out, map);
    }
    json_write(out, "}");
    cJSON_Delete(map);
}

bool coverage_write(const struct coverage *coverage, struct outfile *file, struct error *err)
{
    struct buffer out = {0};
    json_write(&out, "{schemaVersion:%d", COVERAGE_SCHEMA_VERSION);
    if (coverage->base)
        json_write(&out, ",base:%s", coverage->base);
    json_write(&out, ",entries:[");
    bool ok = true;
    for (size_t i = 0; ok && i < coverage->entries.count; i++) {
        buffer_puts(&out, i ? ",\n" : "\n");
        write_entry(coverage->entries.items[i], &out);
        ok = outfile_drain(file, &out, err);
    }
    buffer_puts(&out, "\n]}\n");
    ok = ok && outfile_drain(file, &out, err);
    buffer_free(&out);
    return ok;
}

void coverage_free(struct coverage *coverage)
{
    for (size_t i = 0; i < coverage->entries.count; i++) {
        struct coverage_entry *entry = coverage->entries.items[i];
        free(entry->url);
        buffer_free(&entry->text);
        free(entry->used.items);
        free(entry->map_url);
        buffer_free(&entry->map);
        free(entry);
    }
    free(coverage->entries.items);
    free(coverage->base);
    intern_free(&coverage->keys);
}
