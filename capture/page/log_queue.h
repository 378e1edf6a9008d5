/* Carries what a page has to say to the thread that prints it. Writers never block: when the reader
 * is 64 MB behind, lines are dropped, and it is told how many. */
#pragma once

#include "util/error.h"

enum journal_kind {
    JOURNAL_LOG,  /* from the page: "[log] hello" */
    JOURNAL_NOTE, /* from us, about the work */
};

typedef void journal_reader(void *context, enum journal_kind kind, const char *text);

struct journal;

struct journal *journal_new(void);

/* Any thread. */
void journal_write(struct journal *journal, enum journal_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Hands each line to `read`, until the journal is closed and its last line is read. */
void journal_read(struct journal *journal, journal_reader *read, void *read_context);

/* Any thread. Later lines are discarded. */
void journal_close(struct journal *journal);

/* Runs `work` on another thread, and meanwhile hands each line to `read` on this one. Returns when
 * the work is done and its last line is read, so no result overtakes a line, and a slow reader
 * holds up no capture and leaves no key pressed. Once for each journal. */
void journal_read_during(struct journal *journal, void (*work)(void *), void *work_context,
                         journal_reader *read, void *read_context);

void journal_free(struct journal *journal);
