#include "trace/text_places.h"

size_t text_cursor_step(struct text_cursor *cursor)
{
    const char *start = cursor->at;
    unsigned char first = *start;
    if (!first)
        return 0;
    do
        cursor->at++;
    while ((*cursor->at & 0xC0) == 0x80);
    int units = first >= 0xF0 ? 2 : 1;
    cursor->offset += units;
    cursor->line += first == '\n';
    cursor->column = first == '\n' ? 0 : cursor->column + units;
    return cursor->at - start;
}

void text_cursor_seek(struct text_cursor *cursor, const char *to)
{
    while (cursor->at < to && *cursor->at)
        text_cursor_step(cursor);
}

void text_cursor_seek_place(struct text_cursor *cursor, int line, int column)
{
    while (*cursor->at && (cursor->line < line || (cursor->line == line &&
                                                   cursor->column < column && *cursor->at != '\n')))
        text_cursor_step(cursor);
}
