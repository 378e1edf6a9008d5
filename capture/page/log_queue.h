/* Carries what a page has to say to the thread that prints it. Writers never block: when the reader
 * is 64 MB behind, lines are dropped, and it is told how many. */
#pragma once

#include "util/error.h"
#include "util/string_list.h"

enum line_kind {
    LINE_FROM_PAGE, /* from the page: "[log] hello" */
    LINE_NOTE,      /* from us, about the work */
};

typedef void line_reader(void *context, enum line_kind kind, const char *text);

struct log_queue;

struct log_queue *log_queue_new(void);

/* Any thread. */
void log_queue_write(struct log_queue *log_queue, enum line_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* From now on, also adds a copy of each note to `notes`; NULL ends that. Any thread. */
void log_queue_copy_notes(struct log_queue *log_queue, struct string_list *notes);

/* Hands each line to `read`, until the log queue is closed and its last line is read. */
void log_queue_read(struct log_queue *log_queue, line_reader *read, void *read_context);

/* Any thread. Later lines are discarded. */
void log_queue_close(struct log_queue *log_queue);

/* Runs `work` on another thread, and meanwhile hands each line to `read` on this one. Returns when
 * the work is done and its last line is read, so no result overtakes a line, and a slow reader
 * holds up no capture and leaves no key pressed. Once for each log queue. */
void log_queue_read_during(struct log_queue *log_queue, void (*work)(void *), void *work_context,
                           line_reader *read, void *read_context);

void log_queue_free(struct log_queue *log_queue);
