#include "encode/frame.h"

#include <string.h>
#include <sys/param.h>

#define BLOCK 8
#define LARGE_DIFFERENCE 48
#define CARET_WIDTH 4
#define CARET_SHARE 0.01

/* Compilers turn a loop over a fixed run of samples into vector instructions. FFmpeg pads each row
 * of a picture to a multiple of this, so the last run has room. */
#define RUN 16

/* The extent of one plane of a picture. */
struct plane {
    int shift; /* 1 where it has half the resolution */
    int pixel_bytes;
    int row_bytes;
    int rows;
};

static int plane_count(const AVFrame *frame)
{
    return frame->format == AV_PIX_FMT_RGB24 ? 1 : 3;
}

static struct plane plane_of(const AVFrame *frame, int index)
{
    int shift = index > 0;
    int pixel_bytes = frame->format == AV_PIX_FMT_RGB24 ? 3 : 1;
    return (struct plane){shift, pixel_bytes, ((frame->width + shift) >> shift) * pixel_bytes,
                          (frame->height + shift) >> shift};
}

static uint8_t *row_of(const AVFrame *frame, int index, int y)
{
    return frame->data[index] + (ptrdiff_t)y * frame->linesize[index];
}

struct size size_fit(struct size size, struct size box)
{
    double scale = MIN((double)box.width / size.width, (double)box.height / size.height);
    return (struct size){MAX(1, (int)lround(size.width * scale)),
                         MAX(1, (int)lround(size.height * scale))};
}

AVFrame *frame_new(enum AVPixelFormat format, struct size size)
{
    AVFrame *frame = ffmpeg_allocated(ff->av_frame_alloc());
    frame->format = format;
    frame->width = size.width;
    frame->height = size.height;
    if (ff->av_frame_get_buffer(frame, 0) < 0)
        abort();
    bool video_range = format == AV_PIX_FMT_YUV420P;
    frame->color_range = video_range ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
    frame->colorspace = format == AV_PIX_FMT_RGB24 ? AVCOL_SPC_RGB : AVCOL_SPC_SMPTE170M;
    int black = video_range ? 16 : 0;
    for (int i = 0; i < plane_count(frame); i++)
        memset(frame->data[i], i ? 128 : black,
               (size_t)frame->linesize[i] * plane_of(frame, i).rows);
    return frame;
}

void frame_free(AVFrame *frame)
{
    if (frame)
        ff->av_frame_free(&frame);
}

struct size frame_size(const AVFrame *frame)
{
    return (struct size){frame->width, frame->height};
}

void frame_paste(AVFrame *frame, const AVFrame *part, int x, int y)
{
    for (int i = 0; i < plane_count(part); i++) {
        struct plane plane = plane_of(part, i);
        int left_bytes = (x >> plane.shift) * plane.pixel_bytes;
        for (int row = 0; row < plane.rows; row++)
            memcpy(row_of(frame, i, (y >> plane.shift) + row) + left_bytes, row_of(part, i, row),
                   plane.row_bytes);
    }
}

static void narrow_run(uint8_t *restrict out, const uint8_t *restrict in, uint16_t scale,
                       uint16_t offset)
{
    for (int i = 0; i < RUN; i++)
        out[i] = (uint16_t)(in[i] * scale + offset) >> 8;
}

void frame_narrow_range(AVFrame *frame, const AVFrame *jpeg)
{
    for (int i = 0; i < 3; i++) {
        /* In 256ths: luma from 0-255 to 16-235, and chroma to 16-240 around 128. */
        uint16_t scale = i ? 225 : 220;
        uint16_t offset = i ? 128 * (256 - 225) + 128 : 16 * 256 + 110;
        struct plane plane = plane_of(jpeg, i);
        for (int y = 0; y < plane.rows; y++) {
            uint8_t *out = row_of(frame, i, y);
            const uint8_t *in = row_of(jpeg, i, y);
            for (int x = 0; x < plane.row_bytes; x += RUN)
                narrow_run(out + x, in + x, scale, offset);
        }
    }
}

void frame_keep(AVFrame **kept, const AVFrame *frame)
{
    if (!*kept)
        *kept = frame_new(frame->format, frame_size(frame));
    (*kept)->colorspace = frame->colorspace;
    (*kept)->color_range = frame->color_range;
    frame_paste(*kept, frame, 0, 0);
}

/* Only the first plane: half-resolution ones are rounded up, and so are whole already. */
void frame_repeat_edges(AVFrame *frame, struct size used)
{
    struct plane plane = plane_of(frame, 0);
    for (int y = 0; used.width < frame->width && y < used.height; y++) {
        uint8_t *last = row_of(frame, 0, y) + plane.row_bytes - plane.pixel_bytes;
        memcpy(last, last - plane.pixel_bytes, plane.pixel_bytes);
    }
    if (used.height < frame->height)
        memcpy(row_of(frame, 0, used.height), row_of(frame, 0, used.height - 1), plane.row_bytes);
}

void frame_turn(AVFrame **turned, const AVFrame *frame, struct turn turn)
{
    struct size swapped = {frame->height, frame->width};
    if (!*turned)
        *turned = frame_new(frame->format, turn.swaps_axes ? swapped : frame_size(frame));
    (*turned)->colorspace = frame->colorspace;
    (*turned)->color_range = frame->color_range;
    for (int i = 0; i < plane_count(frame); i++) {
        struct plane plane = plane_of(*turned, i);
        int columns = plane.row_bytes / plane.pixel_bytes;
        ptrdiff_t step_x = turn.swaps_axes ? frame->linesize[i] : plane.pixel_bytes;
        ptrdiff_t step_y = turn.swaps_axes ? plane.pixel_bytes : frame->linesize[i];
        for (int y = 0; y < plane.rows; y++) {
            uint8_t *out = row_of(*turned, i, y);
            const uint8_t *line =
                frame->data[i] + (turn.mirrors_y ? plane.rows - 1 - y : y) * step_y;
            for (int x = 0; x < columns; x++) {
                const uint8_t *in = line + (turn.mirrors_x ? columns - 1 - x : x) * step_x;
                for (int byte = 0; byte < plane.pixel_bytes; byte++)
                    *out++ = in[byte];
            }
        }
    }
}

bool frame_equals(const AVFrame *a, const AVFrame *b)
{
    for (int i = 0; i < plane_count(a); i++) {
        struct plane plane = plane_of(a, i);
        for (int y = 0; y < plane.rows; y++) {
            if (memcmp(row_of(a, i, y), row_of(b, i, y), plane.row_bytes) != 0)
                return false;
        }
    }
    return true;
}

/* Compression noise is small and cancels out over a block. A change of shade does not cancel out,
 * and a changed letter is not small. */
static bool block_differs(const AVFrame *a, const AVFrame *b, int index, int x, int y, int width,
                          int height)
{
    int sum = 0;
    int large = 0;
    for (int row = y; row < y + height; row++) {
        const uint8_t *p = row_of(a, index, row) + x;
        const uint8_t *q = row_of(b, index, row) + x;
        if (width == BLOCK && memcmp(p, q, BLOCK) == 0)
            continue;
        for (int i = 0; i < width; i++) {
            sum += p[i] - q[i];
            large += abs(p[i] - q[i]) > LARGE_DIFFERENCE;
        }
    }
    return abs(sum) > 6 * BLOCK * BLOCK || large > 2;
}

static double compare(const AVFrame *a, const AVFrame *b, bool stop_at_first)
{
    int blocks = 0;
    int different = 0;
    for (int i = 0; i < plane_count(a); i++) {
        struct plane plane = plane_of(a, i);
        for (int y = 0; y < plane.rows && !(stop_at_first && different); y += BLOCK) {
            for (int x = 0; x < plane.row_bytes; x += BLOCK, blocks++)
                different += block_differs(a, b, i, x, y, MIN(BLOCK, plane.row_bytes - x),
                                           MIN(BLOCK, plane.rows - y));
        }
    }
    return blocks ? (double)different / blocks : 0;
}

double frame_difference(const AVFrame *a, const AVFrame *b)
{
    return compare(a, b, false);
}

bool frame_differs(const AVFrame *a, const AVFrame *b)
{
    return compare(a, b, true) > 0;
}

bool frame_differs_by_caret(const AVFrame *a, const AVFrame *b)
{
    struct plane plane = plane_of(a, 0);
    int left = INT_MAX;
    int right = -1;
    for (int y = 0; y < plane.rows; y++) {
        const uint8_t *p = row_of(a, 0, y);
        const uint8_t *q = row_of(b, 0, y);
        for (int x = 0; x < plane.row_bytes; x++) {
            if (abs(p[x] - q[x]) <= LARGE_DIFFERENCE)
                continue;
            left = MIN(left, x);
            right = MAX(right, x);
            if (right - left >= CARET_WIDTH * plane.pixel_bytes)
                return false;
        }
    }
    return right < 0 ? !frame_differs(a, b) : frame_difference(a, b) < CARET_SHARE;
}

const AVFrame *scaler_run(struct scaler *scaler, const AVFrame *source, enum AVPixelFormat format,
                          struct size size, struct error *err)
{
    int flags = SWS_AREA | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;
    scaler->context =
        ff->sws_getCachedContext(scaler->context, source->width, source->height, source->format,
                                 size.width, size.height, format, flags, NULL, NULL, NULL);
    if (!scaler->context) {
        error_record(err, ERROR_INPUT, 0, "cannot convert a picture of %dx%d to %dx%d",
                     source->width, source->height, size.width, size.height);
        return NULL;
    }
    AVFrame *result = scaler->result;
    if (!result || result->format != format || result->width != size.width ||
        result->height != size.height) {
        frame_free(result);
        result = scaler->result = frame_new(format, size);
    }
    /* Between two kinds of YUV the matrix stays as it is. */
    const int *matrix = ff->sws_getCoefficients(source->colorspace);
    const int *result_matrix =
        source->colorspace == AVCOL_SPC_RGB ? ff->sws_getCoefficients(result->colorspace) : matrix;
    ff->sws_setColorspaceDetails(scaler->context, matrix, source->color_range == AVCOL_RANGE_JPEG,
                                 result_matrix, result->color_range == AVCOL_RANGE_JPEG, 0, 1 << 16,
                                 1 << 16);
    ff->sws_scale(scaler->context, (const uint8_t *const *)source->data, source->linesize, 0,
                  source->height, result->data, result->linesize);
    return result;
}

void scaler_free(struct scaler *scaler)
{
    if (scaler->context)
        ff->sws_freeContext(scaler->context);
    frame_free(scaler->result);
}
