/* HAR files, through their summary and as the answers of a replay. */
#include "tests/fuzz/fuzz.h"

#include "trace/har_archive.h"

void fuzz_one(char *text, size_t size)
{
    char *path = fuzz_file(text, size);
    FUZZ_COMMAND("har", "summary", path, size % 2 ? "--json" : "--top=0");
    struct error err = {0};
    struct har_archive *archive = har_archive_open(path, false, &err);
    const char *url = fuzz_outcome(archive, &err) ? har_archive_first_page(archive) : NULL;
    for (int lenient = 0; url && lenient < 2; lenient++)
        har_archive_take(archive, (struct har_query){"GET", url, NULL, lenient});
    har_archive_free(archive);
}
