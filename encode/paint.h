/* Anti-aliased shapes, blended into an RGB24 or YUV420P frame. Coordinates are in pixels, and a
 * shape may reach past the frame's edges. */
#pragma once

#include "encode/ffmpeg.h"

struct color {
    uint32_t rgb;  /* 0xRRGGBB */
    float opacity; /* 0 to 1 */
};

struct frame_point {
    float x;
    float y;
};

struct segment {
    struct frame_point from;
    struct frame_point to;
};

struct box {
    float x;
    float y;
    float width;
    float height;
};

void paint_box(AVFrame *frame, struct box box, float corner_radius, struct color color);
void paint_disc(AVFrame *frame, struct frame_point centre, float radius, struct color color);
void paint_ring(AVFrame *frame, struct frame_point centre, float radius, float thickness,
                struct color color);

/* Lines with round ends. */
void paint_lines(AVFrame *frame, const struct segment *segments, int count, float thickness,
                 struct color color);

/* Fills a closed outline that is grown by `margin`. Its edge is `softness` wide: 1 is crisp. */
void paint_polygon(AVFrame *frame, const struct segment *sides, int count, float margin,
                   float softness, struct color color);
