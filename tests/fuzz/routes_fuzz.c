/* Files of --routes, with their globs. */
#include "tests/fuzz/fuzz.h"

#include "capture/page/routes_file.h"

void fuzz_one(char *text, size_t size)
{
    struct error err = {0};
    struct route_list list = {0};
    fuzz_outcome(routes_file_read(&list, fuzz_file(text, size), &err), &err);
    for (size_t i = 0; i < list.count; i++) {
        route_is_for(list.items[i], "GET", "https://shop.test/api/orders/7?page=2");
        route_is_for(list.items[i], "POST", list.items[i]->url);
        struct buffer patterns = {0};
        buffer_putc(&patterns, '[');
        route_write_patterns(list.items[i], &patterns);
        buffer_putc(&patterns, ']');
        fuzz_expect_json(&patterns);
        route_free(list.items[i]);
    }
    free((void *)list.items);
}
