/* HTTP responses, which mean the same however they are split. */
#include "tests/fuzz/fuzz.h"

#include <sys/param.h>

#include "capture/net/http_response.h"

static bool feed(struct http_response *response, const char *text, size_t size, size_t step)
{
    struct error err = {0};
    bool ok = true;
    for (size_t at = 0; ok && at < size && !response->complete; at += step)
        ok = http_response_feed(response, text + at, MIN(step, size - at), &err);
    return fuzz_outcome(ok && (response->complete || http_response_end(response, &err)), &err);
}

void fuzz_one(char *text, size_t size)
{
    struct http_response whole = {0}, split = {0};
    bool ok = feed(&whole, text, size, size);
    bool split_ok = feed(&split, text, size, size % 7 + 1);
    assert(ok == split_ok);
    if (ok) {
        assert(whole.status == split.status && whole.headers.count == split.headers.count);
        assert(whole.body.size == split.body.size);
        assert(memcmp(buffer_text(&whole.body), buffer_text(&split.body), split.body.size) == 0);
    }
    http_response_free(&whole);
    http_response_free(&split);
}
