/* Source maps, plain or in a data: URL, and the names that are read out of their sources. */
#include "tests/fuzz/fuzz.h"

#include "trace/source_map.h"

static void look_up(struct source_map *map, int line, int column)
{
    struct source_position found;
    if (source_map_find(map, line, column, &found))
        assert(found.url && found.line >= 0 && found.column >= 0);
    free(source_map_function_name(map, line, column, "get a"));
}

void fuzz_one(char *text, size_t size)
{
    struct error err = {0};
    struct buffer json = {0};
    if (!source_map_inline_text(text, &json))
        buffer_append(&json, text, size);
    struct source_map *map =
        source_map_parse(buffer_text(&json), json.size, "http://localhost/assets/app.js.map", &err);
    if (fuzz_outcome(map, &err)) {
        for (int line = -1; line < 3; line++)
            for (int column = -1; column < 24; column++)
                look_up(map, line, column);
        look_up(map, INT32_MAX, INT32_MAX);
    }
    source_map_free(map);
    buffer_free(&json);
}
