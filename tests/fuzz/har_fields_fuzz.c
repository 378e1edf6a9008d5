/* The cookies of a header and the query of a URL, as they are written to a HAR file. */
#include "tests/fuzz/fuzz.h"

#include "trace/har_fields.h"

void fuzz_one(char *text, size_t size)
{
    (void)size;
    struct har_header headers[] = {{"Cookie", text}, {"Set-Cookie", text}};
    struct har_message message = {.headers = {headers, COUNT_OF(headers)}};
    struct buffer json = {0};
    har_write_headers(&json, &message);
    fuzz_expect_json(&json);
    har_write_cookies(&json, &message);
    fuzz_expect_json(&json);
    har_write_query(&json, text);
    fuzz_expect_json(&json);
}
