/* Traces, through their summary. */
#include "tests/fuzz/fuzz.h"

void fuzz_one(char *text, size_t size)
{
    char *path = fuzz_file(text, size);
    if (size % 8 == 0)
        FUZZ_COMMAND("trace", "diff", path, "tests/fuzz/seeds/trace/page.json");
    else
        FUZZ_COMMAND("trace", "summary", path, size % 2 ? "--json" : "--top=0");
}
