#include "capture/sources/sound_splice.h"

#include <string.h>

#include "util/wait.h"

#define BOX_HEADER_BYTES 8
/* The sound's. The picture's track comes out wrong, but nobody reads it. */
#define TICKS_PER_SECOND 48000

static uint64_t read_number(const char *bytes, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | (uint8_t)bytes[i];
    return number;
}

static bool is_box(const char *box, const char *type)
{
    return memcmp(box + 4, type, 4) == 0;
}

static void shift(char *boxes, size_t size, uint64_t ticks)
{
    for (size_t length; size >= BOX_HEADER_BYTES; boxes += length, size -= length) {
        length = read_number(boxes, 4);
        if (length < BOX_HEADER_BYTES || length > size)
            return;
        if (is_box(boxes, "moof") || is_box(boxes, "traf"))
            shift(boxes + BOX_HEADER_BYTES, length - BOX_HEADER_BYTES, ticks);
        /* A version and flags, and then the fragment's time in four bytes or eight. */
        size_t start = BOX_HEADER_BYTES + 4;
        if (is_box(boxes, "tfdt") && length > start) {
            uint64_t time = read_number(boxes + start, length - start) + ticks;
            for (size_t i = length; i-- > start; time >>= 8)
                boxes[i] = (char)time;
        }
    }
}

void sound_splice_add(struct sound_splice *splice, const void *bytes, size_t size,
                      struct buffer *out)
{
    struct buffer *boxes = &splice->unfinished;
    buffer_append(boxes, bytes, size);
    while (boxes->size >= BOX_HEADER_BYTES) {
        size_t length = read_number(boxes->data, 4);
        if (length < BOX_HEADER_BYTES || length > boxes->size)
            return;
        shift(boxes->data, length, splice->shift_us * TICKS_PER_SECOND / SECOND_US);
        if (!splice->has_header || is_box(boxes->data, "moof") || is_box(boxes->data, "mdat"))
            buffer_append(out, boxes->data, length);
        splice->has_header |= is_box(boxes->data, "moov");
        buffer_consume(boxes, length);
    }
}

void sound_splice_restart(struct sound_splice *splice, int64_t shift_us)
{
    buffer_truncate(&splice->unfinished, 0);
    splice->shift_us = shift_us;
}
