#include "capture/evidence/repeat_command.h"

#include <string.h>

#include "util/text.h"

/* The value as a user would write it, or NULL for none. Not for lists. */
static char *format_value(const struct option *row, const void *field)
{
    const struct dimensions *size = field;
    switch (row->type) {
    case OPTION_FLAG:
        return *(const bool *)field ? xstrdup("") : NULL;
    case OPTION_INTEGER:
        return xasprintf("%d", *(const int *)field);
    case OPTION_NUMBER:
        return xasprintf("%.10g", *(const double *)field);
    case OPTION_SECONDS:
    case OPTION_MILLISECONDS:
        return xasprintf("%.10gs", (double)*(const int64_t *)field / SECOND_US);
    case OPTION_BYTES:
        return xasprintf("%lld", (long long)*(const int64_t *)field);
    case OPTION_CHOICE:
        return xstrdup(row->choices[*(const int *)field]);
    case OPTION_DIMENSIONS:
        return xasprintf("%dx%d", size->width, size->height);
    default:
        return *(char *const *)field ? xstrdup(*(char *const *)field) : NULL;
    }
}

static void add_option(struct string_list *words, const struct option *row, const char *value)
{
    if (!value || row->type == OPTION_FLAG) {
        VECTOR_PUSH(words, xasprintf("--%s%s", value ? "" : "no-", row->name));
    } else if (*value == '-' || row->value_optional) {
        VECTOR_PUSH(words, xasprintf("--%s=%s", row->name, value));
    } else {
        VECTOR_PUSH(words, xasprintf("--%s", row->name));
        VECTOR_PUSH(words, xstrdup(value));
    }
}

static void add_group(struct string_list *words, const struct option_group *group,
                      const void *fields)
{
    struct option_values defaults;
    option_values_init(&defaults, group);
    for (const struct option *row = group->rows; row->name; row++) {
        const void *field = (const char *)fields + row->offset;
        if (row->type == OPTION_LIST) {
            const struct string_list *list = field;
            for (size_t i = 0; i < list->count; i++)
                add_option(words, row, list->items[i]);
            continue;
        }
        char *value = format_value(row, field);
        char *usual = format_value(row, (const char *)defaults.fields + row->offset);
        if ((value || usual) && !text_equals(value, usual))
            add_option(words, row, value);
        free(value);
        free(usual);
    }
    option_values_free(&defaults);
}

void repeat_command(const struct capture *capture, const struct page_options *page,
                    struct string_list *words)
{
    VECTOR_PUSH(words, xstrdup("tabcap"));
    if (page)
        add_group(words, &page_option_group, page);
    add_group(words, &run_option_group, capture->run);
    add_group(words, &shared_option_group, capture->shared);
    const struct user_script *script = capture->script;
    if (!script)
        return;
    const char *operand = script->path ? script->name : script->code;
    if (*operand == '-')
        VECTOR_PUSH(words, xstrdup("--"));
    VECTOR_PUSH(words, xstrdup(operand));
}
