/* One source map (ECMA-426), plain or made of sections. One thread at a time. */
#pragma once

#include "trace/source_file.h"
#include "util/json.h"

#define SOURCE_MAP_LIMIT_BYTES ((size_t)512 << 20)

struct source_map;

/* Its strings live as long as the map. */
struct source_position {
    const char *url;  /* of the original file: source_file_name shortens it */
    int line, column; /* from 0 */
    const char *name; /* of the identifier there, or NULL */
    bool exact;       /* a mapping starts at the very place that was asked for */
    enum code_owner owner;
};

/* Appends the map that a data: URL holds. Returns false for any other URL. */
bool source_map_inline_text(const char *url, struct buffer *out);

/* The map's JSON, less a byte order mark or a `)]}'` line; NULL if it is not an object. The caller
 * deletes it. */
cJSON *source_map_json(const char *text, size_t size);

/* `url` is what the map's sources are relative to: its own URL, or for an inline map its script's.
 */
struct source_map *source_map_parse(const char *text, size_t size, const char *url,
                                    struct error *err);
void source_map_free(struct source_map *map);

/* `line` and `column` are in the generated script, from 0. False if the place is not mapped. */
bool source_map_find(const struct source_map *map, int line, int column,
                     struct source_position *found);

/* The column of the line's first mapping after this place, or INT_MAX. */
int source_map_next_column(const struct source_map *map, int line, int column);

/* The original name of the function that a V8 profile places at `line` and `column` and calls
 * `generated_name`, or NULL if the map knows no better. The caller frees it. */
char *source_map_function_name(struct source_map *map, int line, int column,
                               const char *generated_name);
