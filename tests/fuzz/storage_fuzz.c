/* Files of --storage-state, as far as the JSON that goes to the browser. */
#include "tests/fuzz/fuzz.h"

#include "capture/page/storage_file.h"

void fuzz_one(char *text, size_t size)
{
    struct error err = {0};
    struct storage_file file = {0};
    if (fuzz_outcome(storage_file_read(&file, fuzz_file(text, size), &err), &err)) {
        struct buffer json = {0};
        const cJSON *cookie;
        cJSON_ArrayForEach (cookie, file.cookies) {
            storage_cookie_to_protocol(&json, cookie, NULL);
            fuzz_expect_json(&json);
            storage_cookie_from_protocol(&json, cookie, NULL);
            fuzz_expect_json(&json);
        }
        for (size_t i = 0; i < file.origins.count; i++)
            assert(file.origins.items[i].origin && file.origins.items[i].items);
    }
    storage_file_free(&file);
}
