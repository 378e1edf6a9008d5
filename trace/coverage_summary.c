#include "trace/coverage_summary.h"

#include "trace/script_maps.h"
#include "trace/sort.h"
#include "trace/text_places.h"
#include "util/text.h"
#include "util/url.h"

#define MODULES_FOLDER "node_modules/"

/* The bytes of one entry that came from one original file. */
struct share {
    struct source_position source;
    struct code_size size;
};

struct shares {
    struct share *items;
    size_t count, capacity;
    struct intern sources; /* by the address of their URL */
};

static struct share *share_of(struct shares *shares, const struct source_position *source)
{
    uint32_t number = intern_add(&shares->sources, (const void *)&source->url, sizeof source->url);
    if (number == shares->count)
        VECTOR_PUSH(shares, (struct share){*source});
    return &shares->items[number];
}

/* What no mapping covers stays with the served file. */
static void divide(const struct coverage_entry *entry, size_t code_size,
                   const struct source_map *map, struct shares *shares)
{
    const struct source_position served = {entry->url, .owner = source_file_owner(entry->url)};
    struct share *share = share_of(shares, &served);
    const char *text = buffer_text(&entry->text);
    size_t range = 0;
    int share_line = -1, share_end = 0;
    for (struct text_cursor cursor = {text}; cursor.at < text + code_size;) {
        if (map && (cursor.line != share_line || cursor.column >= share_end)) {
            struct source_position source = served;
            source_map_find(map, cursor.line, cursor.column, &source);
            share = share_of(shares, &source);
            share_line = cursor.line;
            share_end = source_map_next_column(map, cursor.line, cursor.column);
        }
        while (range < entry->used.count && entry->used.items[range].end <= cursor.offset)
            range++;
        bool used = range < entry->used.count && entry->used.items[range].start <= cursor.offset;
        size_t bytes = text_cursor_step(&cursor);
        /* A NUL in the text, at which the cursor stops. */
        if (!bytes) {
            cursor = (struct text_cursor){cursor.at + 1, cursor.line, cursor.column + 1,
                                          cursor.offset + 1};
            bytes = 1;
        }
        share->size.total_bytes += (double)bytes;
        share->size.unused_bytes += used ? 0 : (double)bytes;
    }
}

/* The caller frees it. */
static char *package_of(const char *file, bool is_dependency)
{
    const char *name = NULL;
    for (const char *at = file; (at = strstr(at, MODULES_FOLDER));)
        name = at += strlen(MODULES_FOLDER);
    /* Not .vite, which holds bundles of several. */
    if (name && *name != '.') {
        size_t length = strcspn(name, "/");
        if (*name == '@' && name[length])
            length += 1 + strcspn(name + length + 1, "/");
        return xstrndup(name, length);
    }
    if (is_dependency)
        return xstrdup("(other)");
    struct url url = url_split(file);
    char *package = xstrdup(url.host && *url.host ? url.host : "(app)");
    url_free(&url);
    return package;
}

static void add_size(struct code_size *sum, struct code_size size)
{
    sum->total_bytes += size.total_bytes;
    sum->unused_bytes += size.unused_bytes;
}

static void add_row(struct coverage_rows *rows, struct coverage_row row)
{
    char *key = xasprintf("%d%s", row.type, row.name);
    uint32_t number = intern_add(&rows->keys, key, strlen(key));
    free(key);
    if (number == rows->count)
        VECTOR_PUSH(rows, (struct coverage_row){.name = xstrdup(row.name),
                                                .type = row.type,
                                                .package = xstrdup(row.package)});
    add_size(&rows->items[number].size, row.size);
}

static void add_shares(struct coverage_summary *summary, const struct coverage_entry *entry,
                       const struct shares *shares, const char *base)
{
    char *served = source_file_name(entry->url, base, false);
    for (const struct share *share = shares->items; share < shares->items + shares->count;
         share++) {
        if (!share->size.total_bytes)
            continue;
        char *file = source_file_name(share->source.url, base, share != shares->items);
        /* A dependency's own map may name its files in any way. */
        char *package = package_of(file, share->source.owner == OWNER_DEPENDENCY ||
                                             shares->items->source.owner == OWNER_DEPENDENCY);
        add_row(&summary->files, (struct coverage_row){share->size, file, entry->type, package});
        add_row(&summary->served, (struct coverage_row){share->size, served, entry->type, ""});
        add_row(&summary->packages, (struct coverage_row){share->size, package, .package = ""});
        add_size(&summary->by_type[entry->type], share->size);
        free(package);
        free(file);
    }
    free(served);
}

static void add_entry(struct coverage_summary *summary, const struct coverage_entry *entry,
                      const char *base, const char *map_folder)
{
    size_t code_size;
    char *comment_url = coverage_map_comment(entry, &code_size);
    /* A collection for each entry, so that one parsed map is in memory at a time. */
    struct script_maps *maps = script_maps_new();
    script_maps_set_folder(maps, map_folder);
    if (entry->map.size)
        script_maps_add(maps, &(struct script){entry->url, .source_map_url = entry->map_url},
                        entry->map.data, entry->map.size);
    else if (text_starts_with(comment_url, "data:"))
        script_maps_add(maps, &(struct script){entry->url, .source_map_url = comment_url}, NULL, 0);
    struct shares shares = {0};
    divide(entry, code_size, script_maps_find(maps, entry->url), &shares);
    add_shares(summary, entry, &shares, base);
    if (script_maps_problem(maps))
        error_set(&summary->map_problem, ERROR_INPUT, "%s", script_maps_problem(maps));
    intern_free(&shares.sources);
    free(shares.items);
    script_maps_free(maps);
    free(comment_url);
}

static int compare_rows(const void *left, const void *right)
{
    const struct coverage_row *a = left, *b = right;
    if (a->size.unused_bytes != b->size.unused_bytes)
        return COMPARE(b->size.unused_bytes, a->size.unused_bytes);
    return strcmp(a->name, b->name) ? strcmp(a->name, b->name) : COMPARE(a->type, b->type);
}

void coverage_summarize(struct coverage_summary *summary, const struct coverage *coverage,
                        const char *map_folder)
{
    for (size_t i = 0; i < coverage->entries.count; i++)
        add_entry(summary, coverage->entries.items[i], coverage->base, map_folder);
    VECTOR_SORT(&summary->files, compare_rows);
    VECTOR_SORT(&summary->served, compare_rows);
    VECTOR_SORT(&summary->packages, compare_rows);
}

static void free_rows(struct coverage_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        free(rows->items[i].name);
        free(rows->items[i].package);
    }
    free(rows->items);
    intern_free(&rows->keys);
}

void coverage_summary_free(struct coverage_summary *summary)
{
    free_rows(&summary->files);
    free_rows(&summary->served);
    free_rows(&summary->packages);
}
