#include "capture/page/log_queue.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/mem.h"
#include "util/queue.h"
#include "util/thread.h"

#define BACKLOG_BYTES ((size_t)64 << 20)

struct log_queue {
    struct queue *lines;
    void (*work)(void *);
    void *work_context;
    pthread_mutex_t lock;
    struct string_list *notes;
};

struct line {
    enum line_kind kind;
    char *text;
};

static void line_free(void *item)
{
    struct line *line = item;
    free(line->text);
    free(line);
}

struct log_queue *log_queue_new(void)
{
    struct log_queue *log_queue = xalloc(sizeof *log_queue);
    *log_queue = (struct log_queue){.lines = queue_new(BACKLOG_BYTES, line_free),
                                    .lock = PTHREAD_MUTEX_INITIALIZER};
    return log_queue;
}

void log_queue_write(struct log_queue *log_queue, enum line_kind kind, const char *format, ...)
{
    struct line *line = xalloc(sizeof *line);
    line->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&line->text, format, arguments);
    va_end(arguments);
    if (size < 0)
        abort();
    pthread_mutex_lock(&log_queue->lock);
    if (kind == LINE_NOTE && log_queue->notes)
        VECTOR_PUSH(log_queue->notes, xstrdup(line->text));
    pthread_mutex_unlock(&log_queue->lock);
    queue_push_take(log_queue->lines, line, sizeof *line + size);
}

void log_queue_copy_notes(struct log_queue *log_queue, struct string_list *notes)
{
    pthread_mutex_lock(&log_queue->lock);
    log_queue->notes = notes;
    pthread_mutex_unlock(&log_queue->lock);
}

static void tell_dropped(struct log_queue *log_queue, line_reader *read, void *read_context)
{
    size_t dropped = queue_take_dropped(log_queue->lines);
    if (!dropped)
        return;
    char *text =
        xasprintf("%zu log lines were dropped: they came faster than they were read", dropped);
    read(read_context, LINE_NOTE, text);
    free(text);
}

void log_queue_read(struct log_queue *log_queue, line_reader *read, void *read_context)
{
    while (!queue_ended(log_queue->lines)) {
        /* Drops are told whenever the reader has caught up, since the end may be hours away. */
        for (struct line *line; (line = queue_pop(log_queue->lines, wait_for(SECOND_US)));) {
            read(read_context, line->kind, line->text);
            line_free(line);
        }
        tell_dropped(log_queue, read, read_context);
    }
}

void log_queue_close(struct log_queue *log_queue)
{
    queue_close(log_queue->lines);
}

static void work_then_close(void *context)
{
    struct log_queue *log_queue = context;
    log_queue->work(log_queue->work_context);
    log_queue_close(log_queue);
}

void log_queue_read_during(struct log_queue *log_queue, void (*work)(void *), void *work_context,
                           line_reader *read, void *read_context)
{
    log_queue->work = work;
    log_queue->work_context = work_context;
    struct thread worker;
    thread_start(&worker, "tabcap-run", work_then_close, log_queue);
    log_queue_read(log_queue, read, read_context);
    thread_join(&worker);
}

void log_queue_free(struct log_queue *log_queue)
{
    if (!log_queue)
        return;
    queue_free(log_queue->lines);
    free(log_queue);
}
