#include "util/js_module.h"

#include <string.h>

#include "util/text.h"

void js_module_append(struct buffer *out, const char *source)
{
    while (*source) {
        if (text_starts_with(source, "import "))
            source += strcspn(source, ";") + 1;
        else if (text_starts_with(source, "export "))
            source += strlen("export ");
        size_t length = strcspn(source, "\n");
        length += source[length] == '\n';
        buffer_append(out, source, length);
        source += length;
    }
}
