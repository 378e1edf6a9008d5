/* The stack of an error, which a page can set to any text. */
#include "tests/fuzz/fuzz.h"

#include "capture/page/stack.h"

#define MAP "{\"sources\":[\"app.ts\"],\"mappings\":\"AAAA,IACE;AACA\"}"

void fuzz_one(char *text, size_t size)
{
    (void)size;
    struct script_maps *maps = script_maps_new();
    script_maps_add(maps, &(struct script){.url = "http://localhost/app.js"}, MAP, strlen(MAP));
    struct buffer out = {0};
    stack_append_mapped(&out, text, maps, "play.js");
    assert(strstr(text, "    at ") || strcmp(buffer_text(&out), text) == 0);
    buffer_free(&out);
    script_maps_free(maps);
}
