#include "cli/man.h"

#include <string.h>

#include "cli/help.h"
#include "cli/print.h"
#include "util/embed.h"
#include "util/text.h"

EMBED(man_template, "cli/tabcap.1.in");

#define TABLES_MARK "@TABLES@\n"

struct page {
    struct buffer text;
    VECTOR(const struct option *) described; /* in the order of the page */
};

/* Keeps roff from taking text for a request, and from setting - ' " as typographers would, which
 * breaks searching and copying. */
static void append_text(struct buffer *out, const char *text)
{
    static const char special[] = "\\-'\"`~^";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(dq",
                                          "\\(ga", "\\(ti", "\\(ha"};
    if (*text == '.')
        buffer_puts(out, "\\&");
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            buffer_puts(out, escapes[found - special]);
        else
            buffer_putc(out, *text);
    }
}

static void append_between(struct buffer *out, const char *before, const char *text,
                           const char *after)
{
    buffer_puts(out, before);
    append_text(out, text);
    buffer_puts(out, after);
}

/* Whether the nearest entry above with this option's name is this option's. */
static bool is_described(const struct page *page, const struct option *row)
{
    for (size_t i = page->described.count; i-- > 0;) {
        const struct option *other = page->described.items[i];
        if (text_equals(other->name, row->name))
            return text_equals(other->help, row->help) &&
                   text_equals(other->fallback ?: "", row->fallback ?: "");
    }
    return false;
}

static void append_option(struct page *page, const struct option *row)
{
    struct buffer usage = {0};
    struct buffer meaning = {0};
    help_describe_option(row, &usage, &meaning);
    append_between(&page->text, ".TP\n\\fB", usage.data, "\\fR\n");
    append_between(&page->text, "", meaning.data, "\n");
    VECTOR_PUSH(&page->described, row);
    buffer_free(&usage);
    buffer_free(&meaning);
}

/* Commands share most of their options, so a repeated one is only named. */
static void append_options(struct page *page, const struct command *command)
{
    struct buffer repeated = {0};
    for (size_t i = 0; i < COMMAND_MAX_GROUPS && command->groups[i]; i++) {
        for (const struct option *row = command->groups[i]->rows; row->name; row++) {
            if (!command_takes(command, row))
                continue;
            if (is_described(page, row))
                append_between(&repeated, repeated.size ? ",\n\\fB\\-\\-" : "\\fB\\-\\-", row->name,
                               "\\fR");
            else
                append_option(page, row);
        }
    }
    if (repeated.size)
        buffer_printf(&page->text, ".PP\nAs above:\n%s.\n", repeated.data);
    buffer_free(&repeated);
}

/* The command without a name is the first. */
static void append_tables(struct page *page)
{
    const struct command *command = command_next(NULL);
    buffer_puts(&page->text, ".SH OPTIONS\n");
    append_options(page, command);
    buffer_puts(&page->text, ".SH COMMANDS\n");
    while ((command = command_next(command))) {
        append_between(&page->text, ".SS \"tabcap ", command->name, *command->operands ? " " : "");
        append_between(&page->text, "", command->operands, "\"\n");
        append_between(&page->text, "", command->summary, "\n");
        append_options(page, command);
    }
}

void man_print(void)
{
    struct page page = {0};
    const char *mark = strstr(man_template, TABLES_MARK);
    buffer_puts(&page.text, ".TH TABCAP 1 \"\" \"tabcap " TABCAP_VERSION "\" \"User Commands\"\n");
    buffer_append(&page.text, man_template, mark - man_template);
    append_tables(&page);
    print_text("%s%s", page.text.data, mark + strlen(TABLES_MARK));
    buffer_free(&page.text);
    free(page.described.items);
}
