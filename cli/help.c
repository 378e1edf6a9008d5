#include "cli/help.h"

#include <string.h>

#include "cli/print.h"
#include "util/text.h"

#define LEFT_COLUMNS 32
#define PAGE_COLUMNS 100

/* Appends `left`, and `right` beside it, wrapped at spaces. */
static void append_entry(struct buffer *out, const char *left, const char *right)
{
    buffer_printf(out, "  %-*s", LEFT_COLUMNS - 2, left);
    size_t column = strlen(left) + 4 > LEFT_COLUMNS ? PAGE_COLUMNS : LEFT_COLUMNS;
    while (*right) {
        size_t length = strcspn(right, " ");
        if (column + length >= PAGE_COLUMNS) {
            buffer_printf(out, "\n%*s", LEFT_COLUMNS, "");
            column = LEFT_COLUMNS;
        }
        buffer_printf(out, "%s%.*s", column > LEFT_COLUMNS ? " " : "", (int)length, right);
        column += length + 1;
        right += length + (right[length] == ' ');
    }
    buffer_putc(out, '\n');
}

void help_describe_option(const struct option *row, struct buffer *usage, struct buffer *meaning)
{
    bool flag = row->type == OPTION_FLAG;
    if (row->letter)
        buffer_printf(usage, "-%c, ", row->letter);
    buffer_printf(usage, "--%s%s", flag && row->fallback ? "[no-]" : "", row->name);
    if (!flag)
        buffer_printf(usage, row->value_optional ? " [%s]" : " %s", row->value_name);
    buffer_puts(meaning, row->help);
    for (size_t i = 0; row->choices && row->choices[i]; i++)
        buffer_printf(meaning, "%s %s", i ? "," : ":", row->choices[i]);
    if (row->fallback)
        buffer_printf(meaning, " (default %s)", row->fallback);
}

static void append_option(struct buffer *out, const struct option *row)
{
    struct buffer left = {0};
    struct buffer right = {0};
    help_describe_option(row, &left, &right);
    append_entry(out, left.data, right.data);
    buffer_free(&left);
    buffer_free(&right);
}

static void append_commands(struct buffer *out)
{
    buffer_puts(out, "\nCommands (each has its own --help):\n");
    for (const struct command *command = NULL; (command = command_next(command));) {
        char *usage = xasprintf("%s %s", command->name, command->operands);
        if (*command->name)
            append_entry(out, usage, command->summary);
        free(usage);
    }
    buffer_puts(
        out, "\nOptions have variables too: --record-fps is TABCAP_RECORD_FPS or "
             "VITEXEC_RECORD_FPS. Flags win.\n"
             "Exit status: 0 done, 1 the script failed, 2 bad usage, 3 the browser, server "
             "or disk failed,\n124 timeout, 130 interrupted.\n"
             "--version prints the version, and --man the manual page: tabcap --man | man -l -\n");
}

void help_print(const struct command *command)
{
    struct buffer out = {0};
    buffer_printf(&out, "Usage: tabcap%s%s [OPTIONS] %s\n  %s\n", *command->name ? " " : "",
                  command->name, command->operands, command->summary);
    const char *title = NULL;
    for (size_t i = 0; i < COMMAND_MAX_GROUPS && command->groups[i]; i++) {
        if (!text_equals(title, command->groups[i]->title))
            buffer_printf(&out, "\n%s:\n", command->groups[i]->title);
        title = command->groups[i]->title;
        for (const struct option *row = command->groups[i]->rows; row->name; row++) {
            if (command_takes(command, row))
                append_option(&out, row);
        }
    }
    if (!*command->name)
        append_commands(&out);
    print_text("%s", out.data);
    buffer_free(&out);
}
