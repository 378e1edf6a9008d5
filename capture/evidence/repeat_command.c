#include "capture/evidence/repeat_command.h"

#include <unistd.h>

#include "capture/evidence/secret_watcher.h"
#include "capture/redact/redactor.h"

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

/* The way from the working directory to `path`, if both are in the user's home folder, whose own
 * path must be in no bundle. Otherwise a copy. */
static char *without_home(const char *path)
{
    char *home = redact_home_folder();
    char *here = getcwd(NULL, 0);
    char *from = xasprintf("%s/", here ? here : "");
    char *to = xasprintf("%s/", path);
    size_t common = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        common = from[i] == '/' ? i + 1 : common;
    struct buffer way = {0};
    if (home && text_starts_with(path, home) && common > strlen(home)) {
        for (const char *at = from + common; *at; at++)
            buffer_puts(&way, *at == '/' ? "../" : "");
        buffer_printf(&way, "%s%s", way.size ? "" : "./", to[common] ? path + common : "");
    } else {
        buffer_puts(&way, path);
    }
    free(to);
    free(from);
    free(here);
    free(home);
    return buffer_release(&way);
}

static bool holds_secret(const struct option *row, const char *value)
{
    return text_equals(row->name, "header") || text_equals(row->name, "browser-header") ||
           text_equals(row->name, "http-credentials") ||
           (text_equals(row->name, "browser-ws-endpoint") && endpoint_is_secret(value));
}

static void add_variable_take(struct repeat_command *command, char *name)
{
    struct string_list *variables = &command->variables;
    if (variables->count && text_equals(variables->items[variables->count - 1], name))
        free(name);
    else
        VECTOR_PUSH(variables, name);
}

static void add_value(struct repeat_command *command, const struct option *row, const char *value)
{
    if (value && holds_secret(row, value)) {
        add_variable_take(command, option_variable(row, "TABCAP"));
        return;
    }
    if (value && text_equals(row->name, "secret-env"))
        add_variable_take(command, xstrdup(value));
    char *path = value && row->type == OPTION_PATH ? without_home(value) : NULL;
    add_option(&command->words, row, path ? path : value);
    free(path);
}

static void add_group(struct repeat_command *command, const struct option_group *group,
                      const void *fields)
{
    struct option_values defaults;
    option_values_init(&defaults, group);
    for (const struct option *row = group->rows; row->name; row++) {
        const void *field = (const char *)fields + row->offset;
        if (row->type == OPTION_LIST) {
            const struct string_list *list = field;
            for (size_t i = 0; i < list->count; i++)
                add_value(command, row, list->items[i]);
            continue;
        }
        char *value = format_value(row, field);
        char *usual = format_value(row, (const char *)defaults.fields + row->offset);
        /* Without it, a device would choose. */
        bool is_given = row->given_offset && *((const bool *)fields + row->given_offset);
        if (is_given || ((value || usual) && !text_equals(value, usual)))
            add_value(command, row, value);
        free(value);
        free(usual);
    }
    option_values_free(&defaults);
}

static void add_page(struct repeat_command *command, const struct page_options *page)
{
    struct page_options given = *page;
    struct option_values defaults;
    option_values_init(&defaults, &page_option_group);
    /* An open page has filled these in from the tab, and --attach goes with neither. */
    if (page->attach && text_equals(page->url, "about:blank"))
        given.url = NULL;
    if (page->attach && page->browser_ws_endpoint)
        given.viewport = ((const struct page_options *)defaults.fields)->viewport;
    else
        given.attach = NULL; /* A program lent the tab, and a command opens its own. */
    add_group(command, &page_option_group, &given);
    option_values_free(&defaults);
}

void repeat_command_make(struct repeat_command *command, const struct capture *capture,
                         const struct page_options *page)
{
    repeat_command_free(command);
    VECTOR_PUSH(&command->words, xstrdup("tabcap"));
    if (page)
        add_page(command, page);
    add_group(command, &run_option_group, capture->run);
    add_group(command, &shared_option_group, capture->shared);
    const struct user_script *script = capture->script;
    if (!script)
        return;
    char *operand = script->path ? without_home(script->name) : xstrdup(script->code);
    if (*operand == '-')
        VECTOR_PUSH(&command->words, xstrdup("--"));
    VECTOR_PUSH(&command->words, operand);
}

void repeat_command_set_length(struct repeat_command *command, const struct capture *capture,
                               int64_t length_us)
{
    if (capture->script || capture->run->duration_us)
        return;
    VECTOR_PUSH(&command->words, xstrdup("--duration"));
    VECTOR_PUSH(&command->words, xasprintf("%llds", (long long)(length_us / SECOND_US) + 1));
}

static void append_word(struct buffer *line, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    /* What stands for the home folder is for the shell to expand. */
    size_t tilde = text_starts_with(text, "~/") ? strlen("~/") : 0;
    const char *quote = *text && !text[tilde + strspn(text + tilde, plain)] ? "" : "'";
    buffer_printf(line, "%.*s%s", (int)tilde, text, quote);
    for (text += tilde; *text; text++) {
        if (*text == '\'')
            buffer_puts(line, "'\\''");
        else if (*text != '\r' || text[1] != '\n')
            buffer_putc(line, *text);
    }
    buffer_puts(line, quote);
}

static void append_words(struct buffer *line, const cJSON *words)
{
    const cJSON *word;
    cJSON_ArrayForEach (word, words) {
        buffer_puts(line, word == words->child ? "" : " ");
        append_word(line, cJSON_IsString(word) ? word->valuestring : "");
    }
}

char *repeat_command_for_shell(const cJSON *manifest)
{
    struct buffer text = {0};
    if (cJSON_GetArraySize(json_get(manifest, "variables"))) {
        buffer_puts(&text, "# First set: ");
        append_words(&text, json_get(manifest, "variables"));
        buffer_putc(&text, '\n');
    }
    append_words(&text, json_get(manifest, "command"));
    return buffer_release(&text);
}

void repeat_command_free(struct repeat_command *command)
{
    string_list_free(&command->words);
    string_list_free(&command->variables);
    *command = (struct repeat_command){0};
}
