/* Everything that the command prints. Text goes through text_append_terminal, so a page or a file
 * cannot send a terminal commands. Any thread may print; each call's output stays together. When a
 * file is written to standard output, what would be printed there goes to standard error. */
#pragma once

#include "util/buffer.h"
#include "util/mem.h"

/* To standard output, as it is: add your own newline. */
void print_text(const char *format, ...) PRINTF_LIKE(1, 2);

/* A line on standard error, after "tabcap: ". */
void print_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints JSON and a newline to standard output, and frees the buffer. */
void print_json(struct buffer *json);

/* Whether print_json was called. If not, main() reports a failure as JSON under --json. */
bool print_json_done(void);

/* The errno with which standard output refused a write, or 0. */
int print_refusal(void);

/* Fails if standard output could not be written. */
bool print_check(struct error *err);

/* A struct progress's `report`: a line on standard error, if that is a terminal and the work lasts.
 * The next output wipes it. */
void print_progress(void *context, const char *stage, double fraction);

/* Aligned columns. Start one as {.align = "rrl"}, a letter for each column, left or right; then add
 * the cells row by row, headings first. */
struct table {
    const char *align;
    VECTOR(char *) cells;
};

/* A cell is kept to one line of at most 120 characters. */
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds cells from strings, up to a NULL. */
void table_cells(struct table *table, ...) __attribute__((sentinel));

/* Prints the table and frees its cells. */
void table_print(struct table *table);
