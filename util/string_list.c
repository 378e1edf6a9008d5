#include "util/string_list.h"

#include <stdlib.h>

#include "util/json_write.h"

void string_list_write(struct buffer *out, const struct string_list *list)
{
    buffer_putc(out, '[');
    for (size_t i = 0; i < list->count; i++) {
        json_write_separator(out);
        json_write(out, "%s", list->items[i]);
    }
    buffer_putc(out, ']');
}

void string_list_free(struct string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}
