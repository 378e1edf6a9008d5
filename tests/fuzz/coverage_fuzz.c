/* Coverage files, through their summary. */
#include "tests/fuzz/fuzz.h"

void fuzz_one(char *text, size_t size)
{
    FUZZ_COMMAND("coverage", "summary", fuzz_file(text, size), size % 2 ? "--json" : "--top=0");
}
