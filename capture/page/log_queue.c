#include "capture/page/log_queue.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/mem.h"
#include "util/queue.h"
#include "util/thread.h"

#define BACKLOG_BYTES ((size_t)64 << 20)

struct journal {
    struct queue *lines;
    void (*work)(void *);
    void *work_context;
};

struct line {
    enum journal_kind kind;
    char *text;
};

static void line_free(void *item)
{
    struct line *line = item;
    free(line->text);
    free(line);
}

struct journal *journal_new(void)
{
    struct journal *journal = xalloc(sizeof *journal);
    journal->lines = queue_new(BACKLOG_BYTES, line_free);
    return journal;
}

void journal_write(struct journal *journal, enum journal_kind kind, const char *format, ...)
{
    struct line *line = xalloc(sizeof *line);
    line->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&line->text, format, arguments);
    va_end(arguments);
    if (size < 0)
        abort();
    queue_push_take(journal->lines, line, sizeof *line + size);
}

static void tell_dropped(struct journal *journal, journal_reader *read, void *read_context)
{
    size_t dropped = queue_take_dropped(journal->lines);
    if (!dropped)
        return;
    char *text =
        xasprintf("%zu log lines were dropped: they came faster than they were read", dropped);
    read(read_context, JOURNAL_NOTE, text);
    free(text);
}

void journal_read(struct journal *journal, journal_reader *read, void *read_context)
{
    while (!queue_ended(journal->lines)) {
        /* Drops are told whenever the reader has caught up, since the end may be hours away. */
        for (struct line *line; (line = queue_pop(journal->lines, wait_for(SECOND_US)));) {
            read(read_context, line->kind, line->text);
            line_free(line);
        }
        tell_dropped(journal, read, read_context);
    }
}

void journal_close(struct journal *journal)
{
    queue_close(journal->lines);
}

static void work_then_close(void *context)
{
    struct journal *journal = context;
    journal->work(journal->work_context);
    journal_close(journal);
}

void journal_read_during(struct journal *journal, void (*work)(void *), void *work_context,
                         journal_reader *read, void *read_context)
{
    journal->work = work;
    journal->work_context = work_context;
    struct thread worker;
    thread_start(&worker, "tabcap-run", work_then_close, journal);
    journal_read(journal, read, read_context);
    thread_join(&worker);
}

void journal_free(struct journal *journal)
{
    if (!journal)
        return;
    queue_free(journal->lines);
    free(journal);
}
