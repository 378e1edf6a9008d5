/* Command lines, a word on each line. They are parsed, and never run. */
#include "tests/fuzz/fuzz.h"

#include "cli/parse.h"

void fuzz_one(char *text, size_t size)
{
    (void)size;
    VECTOR(char *) words = {0};
    while (text)
        VECTOR_PUSH(&words, strsep(&text, "\n"));
    VECTOR_PUSH(&words, NULL);
    struct error err = {0};
    struct invocation call = {0};
    bool ok = parse_command_line(words.items, &call, &err);
    if (!call.help)
        fuzz_outcome(ok, &err);
    invocation_free(&call);
    free(words.items);
}
