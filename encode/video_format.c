#include "encode/video_format.h"

#include <sys/param.h>

#include "encode/mp4_index.h"
#include "util/mem.h"
#include "util/text.h"

/* A frame is in the file as soon as it is encoded. The other settings are what h264_repeat.h asks.
 */
#define X264(preset, more)                                                                 \
    "preset=" preset " tune=zerolatency forced-idr=1 x264-params=cabac=1:ref=1:bframes=0:" \
    "scenecut=0:keyint=infinite:" more

/* The first line fixes the quantiser, so that text is equally sharp however much else moves. It is
 * a rate factor with a trace of adaptation only because x264 otherwise ignores block_quality.h.
 * The second predicts scrolling, which is quick, and fades. Pages move by whole pixels, so there is
 * no search between pixels. The third suits the hard edges of text. */
#define X264_YUV(motion, rest)                                                         \
    {                                                                                  \
        "libx264", AV_PIX_FMT_YUV420P,                                                 \
            X264("superfast",                                                          \
                 "qcomp=1:ipratio=1:aq-mode=1:aq-strength=0.001:"                      \
                 "me=umh:merange=128:weightp=1:subme=0:"                               \
                 "psy=0:8x8dct=0:partitions=i4x4:deadzone-intra=6:deadzone-inter=16"), \
            motion, rest, 51                                                           \
    }

#define VP9(motion, rest)                                                                \
    {                                                                                    \
        "libvpx-vp9", AV_PIX_FMT_YUV420P,                                                \
            "deadline=realtime cpu-used=8 lag-in-frames=0 row-mt=1 tune-content=screen " \
            "g=100000 aq-mode=0 b=20M",                                                  \
            motion, rest, 63                                                             \
    }

static const struct video_format FORMATS[] = {
    {
        .extension = ".mp4",
        .muxer = "mp4",
        .muxer_options =
            "movflags=+empty_moov+default_base_moof frag_duration=500000 flush_packets=1",
        .whole_options = MP4_INDEX_OPTIONS,
        .fragmented = true,
        .max_fps = VIDEO_MAX_FPS,
        .codecs =
            {
                X264_YUV(36, 26),
                X264_YUV(30, 17),
                X264_YUV(21, 12),
                {"libx264rgb", AV_PIX_FMT_RGB24, X264("ultrafast", "qp=0")},
            },
        .sound_encoder = "aac",
        .samples = AV_SAMPLE_FMT_FLTP,
        .sound_bit_rate = 128000,
        .sound_options = "aac_coder=fast",
    },
    {
        .extension = ".webm",
        .muxer = "webm",
        .muxer_options = "cluster_time_limit=1000 flush_packets=1 max_interleave_delta=5000000",
        .whole_options = "",
        .max_fps = VIDEO_MAX_FPS,
        .codecs =
            {
                VP9(44, 28),
                VP9(34, 12),
                VP9(20, 5),
            },
        .sound_encoder = "libopus",
        .samples = AV_SAMPLE_FMT_FLT,
        .sound_bit_rate = 96000,
        .sound_options = "compression_level=3",
    },
    {
        .extension = ".gif",
        .muxer = "gif",
        .muxer_options = "flush_packets=1",
        .whole_options = "",
        /* Delays are whole hundredths of a second, and players stretch the shortest ones. */
        .max_fps = 25,
        .codecs =
            {
                {"gif", AV_PIX_FMT_PAL8, "gifflags=0"},
                {"gif", AV_PIX_FMT_PAL8, "gifflags=0"},
                {"gif", AV_PIX_FMT_PAL8, "gifflags=0"},
            },
    },
};

const struct video_format *video_format_find(const char *path, enum video_quality quality,
                                             struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        const struct video_format *format = &FORMATS[i];
        if (!text_has_extension(path, format->extension))
            continue;
        if (format->codecs[quality].encoder)
            return format;
        error_record(err, ERROR_USAGE, 0, "cannot record %s: only an .mp4 can be lossless", path);
        return NULL;
    }
    error_record(err, ERROR_USAGE, 0, "cannot write %s: the name must end in .mp4, .webm or .gif",
                 path);
    return NULL;
}

bool video_format_passes_level(const struct video_format *format, struct size size, int fps)
{
    /* Table A-1 of the standard, in blocks of 16 by 16. */
    enum {
        MAX_BLOCKS = 36864,
        MAX_BLOCKS_A_SECOND = 983040
    };
    int blocks = howmany(size.width, 16) * howmany(size.height, 16);
    return text_equals(format->codecs[0].encoder, "libx264") &&
           (blocks > MAX_BLOCKS || blocks * fps > MAX_BLOCKS_A_SECOND);
}

static bool check_encoder(const char *name, struct error *err)
{
    return ff->avcodec_find_encoder_by_name(name) ||
           error_set(err, ERROR_SYSTEM, "the installed FFmpeg was built without %s", name);
}

bool video_format_check(const struct video_format *format, enum video_quality quality, bool audio,
                        struct error *err)
{
    return check_encoder(format->codecs[quality].encoder, err) &&
           (!audio || check_encoder(format->sound_encoder, err));
}
