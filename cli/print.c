#include "cli/print.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/outfile.h"
#include "util/text.h"
#include "util/wait.h"

#define PROGRESS_DELAY_US (400 * MILLISECOND_US)
#define PROGRESS_PERIOD_US (100 * MILLISECOND_US)
#define WIPE_LINE "\r\033[K"

/* The process has one terminal, so this is the one state that is global. */
static struct {
    pthread_mutex_t lock;
    bool json_done;
    _Atomic int output_errno;
    bool progress_shown;
    int64_t next_progress_us;
} terminal = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void emit(FILE *stream, const struct buffer *text)
{
    if (outfile_took_standard_output())
        stream = stderr;
    pthread_mutex_lock(&terminal.lock);
    if (terminal.progress_shown)
        fputs(WIPE_LINE, stderr);
    terminal.progress_shown = false;
    terminal.next_progress_us = 0;
    bool written =
        fwrite(buffer_text(text), 1, text->size, stream) == text->size && !fflush(stream);
    if (!written && stream == stdout)
        terminal.output_errno = errno;
    pthread_mutex_unlock(&terminal.lock);
}

static void emit_safely(FILE *stream, const char *before, const char *after, const char *format,
                        va_list arguments)
{
    char *text;
    int size = vasprintf(&text, format, arguments);
    if (size < 0)
        abort();
    struct buffer safe = {0};
    buffer_puts(&safe, before);
    text_append_terminal(&safe, text, size);
    buffer_puts(&safe, after);
    emit(stream, &safe);
    buffer_free(&safe);
    free(text);
}

void print_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_safely(stdout, "", "", format, arguments);
    va_end(arguments);
}

void print_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    emit_safely(stderr, "tabcap: ", "\n", format, arguments);
    va_end(arguments);
}

void print_json(struct buffer *json)
{
    buffer_putc(json, '\n');
    emit(stdout, json);
    buffer_free(json);
    terminal.json_done = true;
}

bool print_json_done(void)
{
    return terminal.json_done;
}

int print_refusal(void)
{
    return terminal.output_errno;
}

bool print_check(struct error *err)
{
    emit(stdout, &(struct buffer){0});
    /* A reader that has had enough, such as head, is no failure. */
    if (!terminal.output_errno || terminal.output_errno == EPIPE)
        return true;
    return error_errno(err, ERROR_SYSTEM, terminal.output_errno, "cannot write standard output");
}

void print_progress(void *context, const char *stage, double fraction)
{
    (void)context;
    int64_t now_us = clock_now_us();
    pthread_mutex_lock(&terminal.lock);
    if (!terminal.next_progress_us)
        terminal.next_progress_us = now_us + PROGRESS_DELAY_US;
    if (now_us >= terminal.next_progress_us) {
        terminal.next_progress_us = now_us + PROGRESS_PERIOD_US;
        terminal.progress_shown = isatty(STDERR_FILENO);
        if (terminal.progress_shown)
            fprintf(stderr, WIPE_LINE "tabcap: %s %.0f%%", stage, fraction * 100);
    }
    pthread_mutex_unlock(&terminal.lock);
}
