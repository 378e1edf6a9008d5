#include "encode/video_format.h"

#include "util/mem.h"
#include "util/text.h"

/* A fixed quantiser keeps text equally sharp however much else moves, and needs no look-ahead: a
 * frame is in the file as soon as it is encoded. The other settings are what h264_repeat.h asks. */
#define X264(preset, qp, more)                                                             \
    "preset=" preset " tune=zerolatency qp=" qp " forced-idr=1 x264-params=cabac=0:ref=1:" \
    "bframes=0:weightp=0:scenecut=0:keyint=infinite:ipratio=1.8" more

/* Pages move by whole pixels, so the search between pixels, a third of the work, is left out. The
 * wide dead zone spends no bits on JPEG's noise. */
#define X264_QUICK(qp) \
    X264("superfast", qp, ":subme=0:me=hex:partitions=p8x8:deadzone-inter=32:chroma-qp-offset=2")

#define VP9(crf)                                                                          \
    "deadline=realtime cpu-used=8 lag-in-frames=0 row-mt=1 tune-content=screen g=100000 " \
    "static-thresh=100 b=20M crf=" crf

static const struct video_format FORMATS[] = {
    {
        .extension = ".mp4",
        .muxer = "mp4",
        .muxer_options =
            "movflags=+empty_moov+default_base_moof frag_duration=500000 flush_packets=1",
        .fragmented = true,
        .max_fps = VIDEO_MAX_FPS,
        .codecs =
            {
                {"libx264", AV_PIX_FMT_YUV420P, X264_QUICK("35")},
                {"libx264", AV_PIX_FMT_YUV420P, X264_QUICK("30")},
                {"libx264", AV_PIX_FMT_YUV420P, X264("veryfast", "20", "")},
                {"libx264rgb", AV_PIX_FMT_RGB24, X264("ultrafast", "0", "")},
            },
        .sound_encoder = "aac",
        .samples = AV_SAMPLE_FMT_FLTP,
        .sound_options = "b=128k aac_coder=fast",
    },
    {
        .extension = ".webm",
        .muxer = "webm",
        .muxer_options = "cluster_time_limit=1000 flush_packets=1 max_interleave_delta=5000000",
        .max_fps = VIDEO_MAX_FPS,
        .codecs =
            {
                {"libvpx-vp9", AV_PIX_FMT_YUV420P, VP9("42")},
                {"libvpx-vp9", AV_PIX_FMT_YUV420P, VP9("32")},
                {"libvpx-vp9", AV_PIX_FMT_YUV420P, VP9("20")},
            },
        .sound_encoder = "libopus",
        .samples = AV_SAMPLE_FMT_FLT,
        .sound_options = "b=96k compression_level=3",
    },
    {
        .extension = ".gif",
        .muxer = "gif",
        .muxer_options = "flush_packets=1",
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

const struct video_format *video_format_find(const struct video_config *config, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        const struct video_format *format = &FORMATS[i];
        if (!text_has_extension(config->path, format->extension))
            continue;
        if (format->codecs[config->quality].encoder)
            return format;
        error_record(err, ERROR_USAGE, 0, "cannot record %s: only an .mp4 can be lossless",
                     config->path);
        return NULL;
    }
    error_record(err, ERROR_USAGE, 0, "cannot record %s: the name must end in .mp4, .webm or .gif",
                 config->path);
    return NULL;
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
