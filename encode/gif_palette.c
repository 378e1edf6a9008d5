#include "encode/gif_palette.h"

#include <string.h>

#include "util/mem.h"

#define TRANSPARENT 255 /* the last index, and so also the number of colours */
#define CHANNEL_BITS 6

/* A pixel that moved no further than this in each channel shows JPEG's noise, not a change. */
#define NOISE 4

/* The changed pixels whose channels have the same top bits. */
struct shade {
    uint32_t key;
    uint32_t count;
    uint64_t sums[3];
};

/* A run of shades that will share a colour. */
struct group {
    size_t start;
    size_t end;
    double mean[3];
    int widest;    /* the channel with the most spread */
    double spread; /* its sum of squared errors */
};

struct gif_palette {
    AVFrame *shown; /* each pixel's true colour when it last changed */
    bool started;
    AVFrame *reduced;
    VECTOR(struct shade) shades;
    uint32_t by_key[1 << 3 * CHANNEL_BITS]; /* 1 + a shade's place, then its colour's index */
};

struct gif_palette *gif_palette_new(struct size size)
{
    struct gif_palette *palette = xalloc(sizeof *palette);
    palette->shown = frame_new(AV_PIX_FMT_RGB24, size);
    palette->reduced = ffmpeg_allocated(ff->av_frame_alloc());
    palette->reduced->format = AV_PIX_FMT_PAL8;
    palette->reduced->width = size.width;
    palette->reduced->height = size.height;
    if (ff->av_frame_get_buffer(palette->reduced, 0) < 0)
        abort();
    return palette;
}

static uint8_t *row_of(const AVFrame *frame, int y)
{
    return frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
}

static uint32_t key_of(const uint8_t *pixel)
{
    int drop = 8 - CHANNEL_BITS;
    return (pixel[0] >> drop << CHANNEL_BITS | pixel[1] >> drop) << CHANNEL_BITS | pixel[2] >> drop;
}

static void count_pixel(struct gif_palette *palette, const uint8_t *pixel)
{
    uint32_t key = key_of(pixel);
    if (!palette->by_key[key]) {
        VECTOR_PUSH(&palette->shades, (struct shade){.key = key});
        palette->by_key[key] = palette->shades.count;
    }
    struct shade *shade = &palette->shades.items[palette->by_key[key] - 1];
    shade->count++;
    for (int channel = 0; channel < 3; channel++)
        shade->sums[channel] += pixel[channel];
}

/* Counts the pixels that changed, and makes the others transparent. */
static void find_changes(struct gif_palette *palette, const AVFrame *frame)
{
    for (int y = 0; y < frame->height; y++) {
        const uint8_t *pixel = row_of(frame, y);
        uint8_t *shown = row_of(palette->shown, y);
        uint8_t *indices = row_of(palette->reduced, y);
        for (int x = 0; x < frame->width; x++, pixel += 3, shown += 3) {
            bool same = palette->started && abs(pixel[0] - shown[0]) <= NOISE &&
                        abs(pixel[1] - shown[1]) <= NOISE && abs(pixel[2] - shown[2]) <= NOISE;
            indices[x] = same ? TRANSPARENT : 0;
            if (!same) {
                memcpy(shown, pixel, 3);
                count_pixel(palette, pixel);
            }
        }
    }
    palette->started = true;
}

static double level_of(const struct shade *shade, int channel)
{
    return (double)shade->sums[channel] / shade->count;
}

static struct group measure(const struct shade *shades, size_t start, size_t end)
{
    struct group group = {.start = start, .end = end};
    for (int channel = 0; channel < 3; channel++) {
        double count = 0;
        double sum = 0;
        double squares = 0;
        for (size_t i = start; i < end; i++) {
            count += shades[i].count;
            sum += (double)shades[i].sums[channel];
            squares += (double)shades[i].sums[channel] * level_of(&shades[i], channel);
        }
        group.mean[channel] = count > 0 ? sum / count : 0;
        double spread = squares - sum * group.mean[channel];
        if (end - start > 1 && spread > group.spread) {
            group.spread = spread;
            group.widest = channel;
        }
    }
    return group;
}

/* Cuts a group at the mean of its widest channel, and returns the upper part. */
static struct group split(struct shade *shades, struct group *group)
{
    size_t middle = group->start;
    for (size_t i = group->start; i < group->end; i++) {
        if (level_of(&shades[i], group->widest) < group->mean[group->widest]) {
            FFSWAP(struct shade, shades[i], shades[middle]);
            middle++;
        }
    }
    struct group upper = measure(shades, middle, group->end);
    *group = measure(shades, group->start, middle);
    return upper;
}

static void choose_colors(struct gif_palette *palette)
{
    struct shade *shades = palette->shades.items;
    struct group groups[TRANSPARENT] = {measure(shades, 0, palette->shades.count)};
    for (int count = 1; count < TRANSPARENT; count++) {
        struct group *worst = groups;
        for (int i = 1; i < count; i++)
            worst = groups[i].spread > worst->spread ? &groups[i] : worst;
        if (worst->spread < 1)
            break;
        groups[count] = split(shades, worst);
    }
    uint32_t *colors = (uint32_t *)palette->reduced->data[1];
    for (int index = 0; index < TRANSPARENT; index++) {
        const struct group *group = &groups[index];
        colors[index] = 0xFF000000 | lround(group->mean[0]) << 16 | lround(group->mean[1]) << 8 |
                        lround(group->mean[2]);
        for (size_t i = group->start; i < group->end; i++)
            palette->by_key[shades[i].key] = index;
    }
    colors[TRANSPARENT] = 0;
}

AVFrame *gif_palette_reduce(struct gif_palette *palette, const AVFrame *frame)
{
    /* The encoder holds on to the frame before. */
    if (ff->av_frame_make_writable(palette->reduced) < 0)
        abort();
    find_changes(palette, frame);
    choose_colors(palette);
    for (int y = 0; y < frame->height; y++) {
        uint8_t *indices = row_of(palette->reduced, y);
        for (int x = 0; x < frame->width; x++) {
            if (indices[x] != TRANSPARENT)
                indices[x] = palette->by_key[key_of(row_of(frame, y) + 3 * x)];
        }
    }
    for (; palette->shades.count > 0; palette->shades.count--)
        palette->by_key[palette->shades.items[palette->shades.count - 1].key] = 0;
    return palette->reduced;
}

void gif_palette_keep_frame(AVPacket *packet)
{
    /* All frames but the first, which is opaque, start with a graphic control extension. */
    enum {
        DISPOSAL_MASK = 7 << 2,
        DISPOSAL_KEEP = 1 << 2
    };
    if (packet->size > 3 && memcmp(packet->data, "\x21\xF9\x04", 3) == 0)
        packet->data[3] = (packet->data[3] & ~DISPOSAL_MASK) | DISPOSAL_KEEP;
}

void gif_palette_free(struct gif_palette *palette)
{
    if (!palette)
        return;
    frame_free(palette->shown);
    frame_free(palette->reduced);
    free(palette->shades.items);
    free(palette);
}
