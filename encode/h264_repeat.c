/* Field names are those of ITU-T H.264, section 7.3. None of the headers that are read or
 * changed here can hold the 22 zero bits in a row that call for an emulation prevention byte. */
#include "encode/h264_repeat.h"

#include <string.h>
#include <sys/param.h>

#include "util/mem.h"

enum nal_type {
    NAL_SLICE = 1,
    NAL_IDR_SLICE = 5,
    NAL_SPS = 7,
    NAL_PPS = 8,
};

#define START_CODE "\0\0\1"
#define START_CODE_SIZE 3
#define MAX_HEADER_BYTES 24

/* With this quantiser and cabac_init_idc, CABAC starts out surest that a block is skipped: in the
 * state below. Each skipped block then moves it one state on, up to the last. */
#define SKIP_QP 51
#define SKIP_INIT_IDC 2

/* rangeTabLPS (table 9-44), from state 44 to state 62. */
static const uint8_t UNLIKELY_RANGES[][4] = {
    {14, 18, 21, 24}, {14, 17, 20, 23}, {13, 16, 19, 22}, {12, 15, 18, 21}, {12, 14, 17, 20},
    {11, 14, 16, 19}, {11, 13, 15, 18}, {10, 12, 15, 17}, {10, 12, 14, 16}, {9, 11, 13, 15},
    {9, 11, 12, 14},  {8, 10, 12, 14},  {8, 9, 11, 13},   {7, 9, 11, 12},   {7, 9, 10, 12},
    {7, 8, 10, 11},   {6, 8, 9, 11},    {6, 7, 9, 10},    {6, 7, 8, 9},
};

struct bits {
    const uint8_t *bytes;
    size_t size;
    size_t at; /* in bits */
};

/* Past the end come ones, which end any loop. */
static unsigned read_bits(struct bits *bits, int count)
{
    unsigned value = 0;
    for (int i = 0; i < count; i++, bits->at++) {
        size_t byte = bits->at / 8;
        value = value << 1 | (byte < bits->size ? bits->bytes[byte] >> (7 - bits->at % 8) & 1 : 1);
    }
    return value;
}

static unsigned read_golomb(struct bits *bits)
{
    int zeros = 0;
    while (zeros < 31 && !read_bits(bits, 1))
        zeros++;
    return (1U << zeros) - 1 + read_bits(bits, zeros);
}

static int read_signed_golomb(struct bits *bits)
{
    unsigned code = read_golomb(bits);
    return code & 1 ? (int)(code / 2 + 1) : -(int)(code / 2);
}

static void skip_golombs(struct bits *bits, int count)
{
    for (int i = 0; i < count; i++)
        read_golomb(bits);
}

/* Overwrites `count` bits at bit `at`, and returns where they end. */
static size_t write_bits(uint8_t *bytes, size_t at, unsigned value, int count)
{
    for (int i = count - 1; i >= 0; i--, at++) {
        unsigned mask = 0x80U >> at % 8;
        bytes[at / 8] = value >> i & 1 ? bytes[at / 8] | mask : bytes[at / 8] & ~mask;
    }
    return at;
}

static size_t write_golomb(uint8_t *bytes, size_t at, unsigned value)
{
    int zeros = 31 - __builtin_clz(value + 1);
    return write_bits(bytes, write_bits(bytes, at, 0, zeros), value + 1, zeros + 1);
}

/* Moves to the contents of the next unit, and returns its type; 0 at the end. */
static unsigned next_unit(struct bits *bits)
{
    size_t from = bits->at / 8;
    if (from >= bits->size)
        return 0;
    const uint8_t *code =
        memmem(bits->bytes + from, bits->size - from, START_CODE, START_CODE_SIZE);
    if (!code)
        return 0;
    bits->at = (size_t)(code - bits->bytes + START_CODE_SIZE) * 8;
    return read_bits(bits, 8) & 0x1F;
}

static bool read_sps(struct h264_repeat *repeat, struct bits *bits)
{
    unsigned profile_idc = read_bits(bits, 8);
    read_bits(bits, 16); /* constraint flags, level_idc */
    read_golomb(bits);   /* seq_parameter_set_id */
    if (profile_idc >= 100) {
        if (read_golomb(bits) == 3 && read_bits(bits, 1)) /* separate_colour_plane_flag */
            return false;
        skip_golombs(bits, 2);      /* bit depths */
        if (read_bits(bits, 2) & 1) /* seq_scaling_matrix_present_flag */
            return false;
    }
    repeat->number_bits = (int)read_golomb(bits) + 4;
    if (read_golomb(bits) != 2) /* pic_order_cnt_type: the order of frame_num */
        return false;
    if (read_golomb(bits) != 1) /* max_num_ref_frames */
        return false;
    read_bits(bits, 1); /* gaps_in_frame_num_value_allowed_flag */
    repeat->macroblocks = read_golomb(bits) + 1;
    repeat->macroblocks *= read_golomb(bits) + 1;
    return read_bits(bits, 1) && repeat->number_bits <= 8; /* frame_mbs_only_flag */
}

static bool read_pps(struct h264_repeat *repeat, struct bits *bits)
{
    skip_golombs(bits, 2); /* the ids */
    /* CABAC and no field order; slice groups; references in each list. */
    if (read_bits(bits, 2) != 2 || read_golomb(bits) || read_golomb(bits) || read_golomb(bits))
        return false;
    repeat->has_weights = read_bits(bits, 1);
    read_bits(bits, 2); /* weighted_bipred_idc */
    repeat->initial_qp = 26 + read_signed_golomb(bits);
    skip_golombs(bits, 2); /* the other quantisers */
    /* Deblocking control is present; redundant_pic_cnt is not. */
    return (read_bits(bits, 3) & 5) == 4;
}

/* Narrows CABAC's interval from the top, and counts the bits that this settles. */
static unsigned narrow(unsigned range, unsigned by, unsigned *bits)
{
    range -= by;
    *bits += range < 256;
    return range < 256 ? range * 2 : range;
}

/* Both "skipped" and "not the slice's end" take the bottom of the interval, so the code is all
 * zeros until the end, which takes the top two values (section 9.3.4). */
static void code_skips(struct h264_repeat *repeat)
{
    unsigned range = 510;
    repeat->skip_bits = 0;
    for (unsigned i = 0; i < repeat->macroblocks; i++) {
        if (i > 0)
            range = narrow(range, 2, &repeat->skip_bits);
        const uint8_t *unlikely = UNLIKELY_RANGES[MIN(i, COUNT_OF(UNLIKELY_RANGES) - 1)];
        range = narrow(range, unlikely[range >> 6 & 3], &repeat->skip_bits);
    }
    /* The last bit is also rbsp_stop_one_bit. */
    repeat->skip_end = (range - 2) | 1;
}

bool h264_repeat_init(struct h264_repeat *repeat, const uint8_t *headers, size_t size)
{
    struct bits bits = {headers, size, 0};
    if (next_unit(&bits) != NAL_SPS || !read_sps(repeat, &bits) || next_unit(&bits) != NAL_PPS ||
        !read_pps(repeat, &bits))
        return false;
    code_skips(repeat);
    return true;
}

void h264_repeat_renumber(struct h264_repeat *repeat, uint8_t *frame, size_t size)
{
    repeat->number++;
    struct bits bits = {frame, size, 0};
    for (unsigned type; (type = next_unit(&bits));) {
        if (type == NAL_IDR_SLICE) {
            repeat->number = 0;
            return;
        }
        if (type == NAL_SLICE) {
            skip_golombs(&bits, 3); /* first_mb_in_slice, slice_type, pic_parameter_set_id */
            write_bits(frame, bits.at, repeat->number, repeat->number_bits);
        }
    }
}

/* Returns its length in bytes, to which CABAC aligns it. */
static size_t write_header(struct h264_repeat *repeat, uint8_t *frame)
{
    size_t at = write_bits(frame, 0, 1, 32);           /* the start code */
    at = write_bits(frame, at, 2 << 5 | NAL_SLICE, 8); /* a reference frame */
    at = write_golomb(frame, at, 0);                   /* first_mb_in_slice */
    at = write_golomb(frame, at, 5);                   /* slice_type: P */
    at = write_golomb(frame, at, 0);                   /* pic_parameter_set_id */
    at = write_bits(frame, at, ++repeat->number, repeat->number_bits);
    at = write_bits(frame, at, 0, 2); /* the default list */
    if (repeat->has_weights)
        at = write_bits(frame, at, 0xC, 4); /* two denominators of 1, and no weights */
    at = write_bits(frame, at, 0, 1);       /* the default marking */
    at = write_golomb(frame, at, SKIP_INIT_IDC);
    at = write_golomb(frame, at,
                      MAX(2 * (SKIP_QP - repeat->initial_qp) - 1, 0)); /* slice_qp_delta */
    at = write_golomb(frame, at, 1); /* disable_deblocking_filter_idc */
    return write_bits(frame, at, 0xFF, (int)(-at % 8)) / 8;
}

size_t h264_repeat_max_bytes(const struct h264_repeat *repeat)
{
    return MAX_HEADER_BYTES + repeat->skip_bits / 4;
}

size_t h264_repeat_write(struct h264_repeat *repeat, uint8_t *frame)
{
    size_t size = write_header(repeat, frame);
    unsigned end = repeat->skip_end << (7 - repeat->skip_bits % 8);
    size_t zero_bytes = repeat->skip_bits / 8;
    for (size_t i = 0; i < zero_bytes + 2; i++) {
        uint8_t byte = i < zero_bytes ? 0 : i == zero_bytes ? end >> 8 : end;
        if (byte <= 3 && frame[size - 1] == 0 && frame[size - 2] == 0)
            frame[size++] = 3; /* emulation_prevention_three_byte */
        frame[size++] = byte;
    }
    return size;
}
