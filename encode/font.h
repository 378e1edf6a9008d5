/* A small font of pen strokes, for key caps and time labels. It has ASCII in capitals and the four
 * arrows; any other character is a box. `height` is that of a capital, in pixels. */
#pragma once

#include "encode/paint.h"

float font_width(const char *text, float height);

/* `corner` is the top left of the first capital. */
void font_paint(AVFrame *frame, const char *text, struct frame_point corner, float height,
                struct color color);
