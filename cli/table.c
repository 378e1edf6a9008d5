/* The tables of print.h. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "cli/print.h"
#include "util/text.h"

#define CELL_CHARACTERS 120

static bool starts_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

static int count_characters(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += starts_character(*text);
    return count;
}

void table_cell(struct table *table, const char *format, ...)
{
    char text[CELL_CHARACTERS * 4 + 8];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct buffer cell = {0};
    text_append_terminal(&cell, text, strlen(text));
    int characters = 0;
    for (size_t i = 0; i < cell.size; i++) {
        if (cell.data[i] == '\n' || cell.data[i] == '\t')
            cell.data[i] = ' ';
        if (starts_character(cell.data[i]) && ++characters == CELL_CHARACTERS) {
            buffer_truncate(&cell, i);
            buffer_puts(&cell, "…");
            break;
        }
    }
    VECTOR_PUSH(&table->cells, buffer_release(&cell));
}

void table_cells(struct table *table, ...)
{
    va_list arguments;
    va_start(arguments, table);
    for (const char *text; (text = va_arg(arguments, const char *));)
        table_cell(table, "%s", text);
    va_end(arguments);
}

void table_print(struct table *table)
{
    size_t columns = strlen(table->align);
    int *widths = xalloc(columns * sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++)
        widths[i % columns] = MAX(widths[i % columns], count_characters(table->cells.items[i]));

    struct buffer out = {0};
    for (size_t i = 0; i < table->cells.count; i++) {
        char *cell = table->cells.items[i];
        size_t column = i % columns;
        int padding = widths[column] - count_characters(cell);
        bool right = table->align[column] == 'r';
        buffer_printf(&out, "%*s%s%*s", right ? padding : 0, "", cell, right ? 2 : padding + 2, "");
        if (column == columns - 1) {
            while (out.size && out.data[out.size - 1] == ' ')
                buffer_truncate(&out, out.size - 1);
            buffer_putc(&out, '\n');
        }
        free(cell);
    }
    print_text("%s", buffer_text(&out));
    buffer_free(&out);
    free(widths);
    free(table->cells.items);
    *table = (struct table){.align = table->align};
}
