/* A shape is its signed distance function: negative inside. A pixel whose centre is within half a
 * pixel of the edge is partly covered, which is all that anti-aliasing takes. */
#include "encode/paint.h"

#include <sys/param.h>

struct shape {
    float (*distance)(const struct shape *shape, struct frame_point at);
    struct box core; /* the bounds, before the margin */
    float margin;
    float softness;
    const struct segment *segments;
    int count;
};

static float length(float x, float y)
{
    return sqrtf(x * x + y * y);
}

static float unit_clamp(float value)
{
    return MAX(0, MIN(value, 1));
}

static float coverage(const struct shape *shape, int x, int y)
{
    float distance =
        shape->distance(shape, (struct frame_point){x + 0.5F, y + 0.5F}) - shape->margin;
    return unit_clamp(0.5F - distance / shape->softness);
}

static void blend(AVFrame *frame, int plane, int offset, int y, float value, float opacity)
{
    uint8_t *sample = frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane] + offset;
    *sample = (uint8_t)lrintf(*sample + (value - *sample) * opacity);
}

static void to_components(const AVFrame *frame, uint32_t rgb, float components[3])
{
    float red = rgb >> 16 & 255;
    float green = rgb >> 8 & 255;
    float blue = rgb & 255;
    float luma = 0.299F * red + 0.587F * green + 0.114F * blue;
    bool is_rgb = frame->format == AV_PIX_FMT_RGB24;
    components[0] = is_rgb ? red : 16 + luma * 219 / 255;
    components[1] = is_rgb ? green : 128 + (blue - luma) / 1.772F * 224 / 255;
    components[2] = is_rgb ? blue : 128 + (red - luma) / 1.402F * 224 / 255;
}

/* Two by two pixels, which share their chroma in YUV420P. */
static void paint_quad(AVFrame *frame, const struct shape *shape, int left, int top,
                       const float components[3], float opacity)
{
    bool is_rgb = frame->format == AV_PIX_FMT_RGB24;
    int channels = is_rgb ? 3 : 1;
    float total = 0;
    for (int y = top; y < MIN(top + 2, frame->height); y++) {
        for (int x = left; x < MIN(left + 2, frame->width); x++) {
            float share = coverage(shape, x, y) * opacity;
            for (int i = 0; share > 0 && i < channels; i++)
                blend(frame, 0, x * channels + i, y, components[i], share);
            total += share;
        }
    }
    for (int plane = 1; !is_rgb && total > 0 && plane < 3; plane++)
        blend(frame, plane, left / 2, top / 2, components[plane], total / 4);
}

static int clip(float coordinate, int limit)
{
    return (int)fminf(fmaxf(coordinate, 0), limit);
}

static void paint(AVFrame *frame, const struct shape *shape, struct color color)
{
    float components[3];
    to_components(frame, color.rgb, components);
    struct box core = shape->core;
    float reach = shape->margin + shape->softness / 2 + 1;
    int right = clip(core.x + core.width + reach, frame->width);
    int bottom = clip(core.y + core.height + reach, frame->height);
    for (int y = clip(core.y - reach, frame->height) & ~1; y < bottom; y += 2) {
        for (int x = clip(core.x - reach, frame->width) & ~1; x < right; x += 2)
            paint_quad(frame, shape, x, y, components, color.opacity);
    }
}

static float box_distance(const struct shape *shape, struct frame_point at)
{
    struct box core = shape->core;
    float x = fabsf(at.x - core.x - core.width / 2) - core.width / 2;
    float y = fabsf(at.y - core.y - core.height / 2) - core.height / 2;
    return x > 0 && y > 0 ? length(x, y) : MAX(x, y);
}

void paint_box(AVFrame *frame, struct box box, float corner_radius, struct color color)
{
    struct box core = {box.x + corner_radius, box.y + corner_radius, box.width - 2 * corner_radius,
                       box.height - 2 * corner_radius};
    paint(frame, &(struct shape){box_distance, core, corner_radius, .softness = 1}, color);
}

static struct box box_around(struct frame_point centre, float radius)
{
    return (struct box){centre.x - radius, centre.y - radius, 2 * radius, 2 * radius};
}

void paint_disc(AVFrame *frame, struct frame_point centre, float radius, struct color color)
{
    paint_box(frame, box_around(centre, radius), radius, color);
}

static float circle_distance(const struct shape *shape, struct frame_point at)
{
    float radius = shape->core.width / 2;
    return fabsf(length(at.x - shape->core.x - radius, at.y - shape->core.y - radius) - radius);
}

void paint_ring(AVFrame *frame, struct frame_point centre, float radius, float thickness,
                struct color color)
{
    struct shape ring = {circle_distance, box_around(centre, radius), thickness / 2, .softness = 1};
    paint(frame, &ring, color);
}

static float lines_distance(const struct shape *shape, struct frame_point at)
{
    float least_squared = INFINITY;
    for (int i = 0; i < shape->count; i++) {
        struct segment line = shape->segments[i];
        struct frame_point along = {line.to.x - line.from.x, line.to.y - line.from.y};
        struct frame_point offset = {at.x - line.from.x, at.y - line.from.y};
        float share = unit_clamp((offset.x * along.x + offset.y * along.y) /
                                 (along.x * along.x + along.y * along.y + 1e-6F));
        struct frame_point away = {offset.x - along.x * share, offset.y - along.y * share};
        least_squared = MIN(least_squared, away.x * away.x + away.y * away.y);
    }
    return sqrtf(least_squared);
}

static struct box bounds_of(const struct segment *segments, int count)
{
    struct frame_point least = {INFINITY, INFINITY};
    struct frame_point most = {-INFINITY, -INFINITY};
    for (int i = 0; i < 2 * count; i++) {
        struct frame_point end = i % 2 ? segments[i / 2].to : segments[i / 2].from;
        least = (struct frame_point){MIN(least.x, end.x), MIN(least.y, end.y)};
        most = (struct frame_point){MAX(most.x, end.x), MAX(most.y, end.y)};
    }
    return (struct box){least.x, least.y, most.x - least.x, most.y - least.y};
}

void paint_lines(AVFrame *frame, const struct segment *segments, int count, float thickness,
                 struct color color)
{
    struct shape lines = {lines_distance, bounds_of(segments, count), thickness / 2, 1, segments,
                          count};
    paint(frame, &lines, color);
}

static float polygon_distance(const struct shape *shape, struct frame_point at)
{
    bool inside = false;
    for (int i = 0; i < shape->count; i++) {
        struct frame_point from = shape->segments[i].from;
        struct frame_point to = shape->segments[i].to;
        if ((from.y > at.y) != (to.y > at.y) &&
            at.x < from.x + (at.y - from.y) * (to.x - from.x) / (to.y - from.y))
            inside = !inside;
    }
    return inside ? -lines_distance(shape, at) : lines_distance(shape, at);
}

void paint_polygon(AVFrame *frame, const struct segment *sides, int count, float margin,
                   float softness, struct color color)
{
    struct shape polygon = {
        polygon_distance, bounds_of(sides, count), margin, softness, sides, count};
    paint(frame, &polygon, color);
}
