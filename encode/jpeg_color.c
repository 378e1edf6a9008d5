#include "encode/jpeg_color.h"

/* Fixed runs of samples, which compilers turn into vector instructions. FFmpeg pads the rows of a
 * picture to a multiple of 32 bytes or more, so the last run of a row has room. */
#define RUN 16

/* The product of BT.601's matrix to RGB and BT.709's from it, times the ratio of the ranges. */
#define LUMA_RANGE (219.0 / 255)
#define CHROMA_RANGE (224.0 / 255)
#define Y_FROM_Y LUMA_RANGE
#define Y_FROM_U (-0.118188 * LUMA_RANGE)
#define Y_FROM_V (-0.212685 * LUMA_RANGE)
#define U_FROM_U (1.018640 * CHROMA_RANGE)
#define U_FROM_V (0.114618 * CHROMA_RANGE)
#define V_FROM_U (0.075049 * CHROMA_RANGE)
#define V_FROM_V (1.025327 * CHROMA_RANGE)

/* `centred` (-128 to 127) times `factor` (-1 to 1), in 64ths: one 16-bit multiplication. */
static inline int16_t times(int centred, double factor)
{
    return (int16_t)(((int16_t)(centred * 256) * (int16_t)(factor * 16384)) >> 16);
}

/* Also gives what the colour adds to the luma of the two pixels above each chroma sample. */
static void convert_chroma(uint8_t *restrict u_out, uint8_t *restrict v_out,
                           int16_t *restrict luma_base, const uint8_t *restrict u_in,
                           const uint8_t *restrict v_in)
{
    const int16_t middle = 128 * 64 + 33;
    const int16_t grey = (int16_t)((16 + 128 * LUMA_RANGE) * 64) + 34;
    for (int i = 0; i < RUN; i++) {
        int u = u_in[i] - 128;
        int v = v_in[i] - 128;
        u_out[i] = (uint8_t)((int16_t)(middle + times(u, U_FROM_U) + times(v, U_FROM_V)) >> 6);
        v_out[i] = (uint8_t)((int16_t)(middle + times(u, V_FROM_U) + times(v, V_FROM_V)) >> 6);
        int16_t base = (int16_t)(grey + times(u, Y_FROM_U) + times(v, Y_FROM_V));
        luma_base[2 * i] = base;
        luma_base[2 * i + 1] = base;
    }
}

static void convert_luma(uint8_t *restrict out, const uint8_t *restrict in,
                         const int16_t *restrict luma_base)
{
    for (int i = 0; i < 2 * RUN; i++) {
        int16_t y = (int16_t)((int16_t)(luma_base[i] + times(in[i] - 128, Y_FROM_Y)) >> 6);
        y = (int16_t)(y < 0 ? 0 : y);
        out[i] = (uint8_t)(y > 255 ? 255 : y);
    }
}

static uint8_t *sample(const AVFrame *frame, int plane, int x, int y)
{
    return frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane] + x;
}

void jpeg_color_convert(AVFrame *video, const AVFrame *jpeg)
{
    for (int y = 0; 2 * y < jpeg->height; y++) {
        for (int x = 0; 2 * x < jpeg->width; x += RUN) {
            int16_t luma_base[2 * RUN];
            convert_chroma(sample(video, 1, x, y), sample(video, 2, x, y), luma_base,
                           sample(jpeg, 1, x, y), sample(jpeg, 2, x, y));
            for (int row = 2 * y; row < 2 * y + 2 && row < jpeg->height; row++)
                convert_luma(sample(video, 0, 2 * x, row), sample(jpeg, 0, 2 * x, row), luma_base);
        }
    }
}
