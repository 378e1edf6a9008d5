/* Users' scripts, as their imports are rewritten. Lines keep their numbers. */
#include "tests/fuzz/fuzz.h"

#include "capture/app/module_text.h"

static char *resolve(void *context, const char *specifier)
{
    (void)context;
    return *specifier == '.' ? NULL : xstrdup("/module.js");
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

void fuzz_one(char *text, size_t size)
{
    (void)size;
    struct buffer out = {0};
    module_rewrite(&out, text, resolve, NULL);
    assert(count_lines(buffer_text(&out)) == count_lines(text));
    module_rewrite_as_function(&out, text, resolve, NULL);
    buffer_free(&out);
}
