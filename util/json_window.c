#include "util/json_window.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

#include "util/mem.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    WINDOW_BYTES = 256 << 10
};

static struct json_reader *create(size_t capacity)
{
    /* Not zeroed as a whole: the error's text is most of it. */
    struct json_reader *reader = xrealloc(NULL, sizeof *reader);
    memset(reader, 0, offsetof(struct json_reader, error.message) + 1);
    reader->capacity = capacity;
    reader->at = reader->end = reader->window = xrealloc(NULL, capacity);
    *reader->end = '\0';
    return reader;
}

struct json_reader *json_reader_new(struct byte_source source)
{
    struct json_reader *reader = create(WINDOW_BYTES);
    reader->source = source;
    return reader;
}

struct json_reader *json_reader_open(const char *path, struct error *err)
{
    struct infile *file = infile_open(path, err);
    if (!file)
        return NULL;
    struct json_reader *reader = json_reader_new(infile_source(file));
    reader->file = file;
    return reader;
}

static bool read_memory(void *context, char *bytes, size_t capacity, size_t *size,
                        struct error *err)
{
    (void)err;
    struct json_text *rest = context;
    *size = rest->size < capacity ? rest->size : capacity;
    if (*size) {
        memcpy(bytes, rest->data, *size);
        *rest = (struct json_text){rest->data + *size, rest->size - *size};
    }
    return true;
}

struct json_reader *json_reader_from_memory(const char *bytes, size_t size)
{
    struct json_reader *reader = create(size < WINDOW_BYTES ? size + 2 : WINDOW_BYTES);
    reader->memory = (struct json_text){bytes, size};
    reader->source = (struct byte_source){.read = read_memory, .context = &reader->memory};
    return reader;
}

void json_reader_free(struct json_reader *reader)
{
    if (!reader)
        return;
    infile_free(reader->file);
    buffer_free(&reader->key);
    free(reader->window);
    free(reader);
}

void json_reader_watch(struct json_reader *reader, const struct progress *progress,
                       const char *stage)
{
    reader->progress = progress;
    reader->stage = stage;
}

uint64_t json_reader_offset(const struct json_reader *reader)
{
    return reader->window_offset + (reader->at - reader->window);
}

/* Empties the window, so that no fast path needs to test for an earlier failure. */
static bool stop(struct json_reader *reader)
{
    reader->failed = true;
    reader->end = reader->at;
    *reader->end = '\0';
    return false;
}

void json_reader_fail(struct json_reader *reader, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_record(&reader->error, ERROR_INPUT, 0, "%s at byte %llu", message,
                 (unsigned long long)json_reader_offset(reader));
    stop(reader);
}

void json_fail_truncated(struct json_reader *reader)
{
    if (reader->failed)
        return;
    reader->truncated = true;
    reader->at = reader->end;
    if (json_reader_offset(reader) == 0)
        error_record(&reader->error, ERROR_INPUT, 0, "it is empty");
    json_reader_fail(reader, "it is truncated: the JSON ends early");
}

bool json_fail_expected(struct json_reader *reader, const char *what)
{
    if (reader->at == reader->end)
        json_fail_truncated(reader);
    else
        json_reader_fail(reader, "expected %s", what);
    return false;
}

bool json_reader_check(const struct json_reader *reader, struct error *err)
{
    return error_forward(err, &reader->error);
}

bool json_reader_truncated(const struct json_reader *reader)
{
    return reader->truncated;
}

bool json_reader_reserve(struct json_reader *reader, void *items_pointer, size_t *capacity,
                         size_t needed, size_t item_size)
{
    return array_reserve(items_pointer, capacity, needed, item_size, &reader->error) ||
           stop(reader);
}

bool json_reader_append(struct json_reader *reader, struct buffer *out, struct json_text text)
{
    size_t needed = out->size + text.size + 1;
    if (needed > out->capacity &&
        !json_reader_reserve(reader, &out->data, &out->capacity, needed, 1))
        return false;
    memcpy(out->data + out->size, text.data, text.size);
    buffer_commit(out, text.size);
    return true;
}

/* Drops what has been read, and grows the window if one value fills it. */
static bool make_room(struct json_reader *reader)
{
    char *from = reader->kept ? reader->kept : reader->at;
    size_t held = reader->end - from;
    size_t at = reader->at - from;
    if (held > JSON_READER_MAX_VALUE_BYTES) {
        json_reader_fail(reader, "a value is longer than 1 GiB");
        return false;
    }
    reader->window_offset += from - reader->window;
    if (from != reader->window)
        memmove(reader->window, from, held);
    bool grown = array_reserve(&reader->window, &reader->capacity, held + 2, 1, &reader->error);
    reader->kept = reader->kept ? reader->window : NULL;
    reader->at = reader->window + at;
    reader->end = reader->window + held;
    return grown;
}

bool json_refill(struct json_reader *reader)
{
    if (reader->failed || reader->exhausted)
        return false;
    const struct byte_source *source = &reader->source;
    size_t size;
    if (!make_room(reader))
        return stop(reader);
    /* Filling a window that has grown would carry a value far past its limit. */
    size_t room = MIN(reader->window + reader->capacity - 1 - reader->end, WINDOW_BYTES);
    if (!source->read(source->context, reader->end, room, &size, &reader->error))
        return stop(reader);
    reader->end += size;
    *reader->end = '\0';
    reader->exhausted = size == 0;
    double fraction = reader->progress && source->fraction ? source->fraction(source->context) : 0;
    if (!progress_step(reader->progress, reader->stage, fraction, &reader->error))
        return stop(reader);
    return size > 0;
}

bool json_ensure(struct json_reader *reader, size_t size)
{
    while ((size_t)(reader->end - reader->at) < size)
        if (!json_refill(reader))
            return false;
    return true;
}

char json_skip_space(struct json_reader *reader)
{
    if (!reader->started) {
        reader->started = true;
        if (json_ensure(reader, 3) && memcmp(reader->at, BYTE_ORDER_MARK, 3) == 0)
            reader->at += 3;
    }
    char *at;
    do {
        for (at = reader->at; *at == ' ' || *at == '\n' || *at == '\r' || *at == '\t';)
            at++;
        reader->at = at;
    } while (at == reader->end && json_refill(reader));
    return *reader->at;
}
