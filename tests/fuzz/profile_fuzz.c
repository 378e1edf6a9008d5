/* CPU profiles, with the source maps in them, through every command. */
#include "tests/fuzz/fuzz.h"

void fuzz_one(char *text, size_t size)
{
    char *path = fuzz_file(text, size);
    if (!FUZZ_COMMAND("profile", "summary", path, size % 2 ? "--json" : "--top=0"))
        return;
    if (size % 3 == 0)
        FUZZ_COMMAND("profile", "diff", path, "tests/fuzz/seeds/profile/mapped.json", "--json");
    else
        FUZZ_COMMAND("profile", "flame", path, "--output=/dev/null",
                     size % 3 == 1 ? "--folded" : NULL);
}
