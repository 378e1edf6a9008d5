/* The static server's paths and ranges: the input is a path, and on a second line a Range header.
 * No answer is outside the root or the file, or hidden. */
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

#include "capture/app/static_files.h"
#include "util/outfile.h"
#include "util/text.h"

/* The files that must never be served have "secret" in their names. */
static char *make_site(void)
{
    static const char *const files[] = {"secret",
                                        "site-secret/a",
                                        "site/.secret",
                                        "site/a/.git/secret",
                                        "site/a/b+c d",
                                        "site/index.html",
                                        "site/a/index.html",
                                        "site/scene.html",
                                        "site/a/[*]+",
                                        "site/.well-known/a",
                                        "site/.well-known/.secret"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        char *path = fuzz_scratch_path(files[i]);
        outfile_save(path, "", 0, NULL);
        free(path);
    }
    char *link = fuzz_scratch_path("site/out");
    if (symlink("..", link) != 0)
        abort();
    free(link);
    return fuzz_scratch_path("site");
}

static void check_range(const char *header, int64_t size)
{
    struct byte_range range;
    int status = static_files_range(header, size, &range);
    assert(range.start >= 0 && range.end <= size);
    assert(status == 416 || (status == 206 && range.start < range.end) ||
           (status == 200 && range.start == 0 && range.end == size));
}

void fuzz_one(char *text, size_t size)
{
    static char *root;
    if (!root)
        root = make_site();
    const char *path = strsep(&text, "\n");
    char *file = static_files_find(root, path, size % 2);
    assert(!file || (text_starts_with(file, root) && !strstr(file + strlen(root), "secret")));
    free(file);
    assert(static_files_type(path));
    check_range(text, 0);
    check_range(text, 1000);
    check_range(text, INT64_MAX);
}
