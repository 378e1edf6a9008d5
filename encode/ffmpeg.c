#include "encode/ffmpeg.h"

#include <libavutil/avstring.h>
#include <stdarg.h>

#include "util/mem.h"
#include "util/shared_library.h"

/* The major versions that we were compiled against are the ones with the same structure layouts. */
#define LIBRARY(name, major) "lib" name ".so." AV_STRINGIFY(major)

static struct ffmpeg functions;
const struct ffmpeg *const ff = &functions;

static void bind_functions(struct shared_library *library)
{
#define FIND(name) functions.name = shared_library_find(library, #name);
    FFMPEG_FUNCTIONS(FIND)
#undef FIND
    if (!library->failure.code)
        ff->av_log_set_level(AV_LOG_QUIET);
}

static struct shared_library libraries = {
    .files = {LIBRARY("avutil", LIBAVUTIL_VERSION_MAJOR),
              LIBRARY("avcodec", LIBAVCODEC_VERSION_MAJOR),
              LIBRARY("avformat", LIBAVFORMAT_VERSION_MAJOR),
              LIBRARY("swresample", LIBSWRESAMPLE_VERSION_MAJOR),
              LIBRARY("swscale", LIBSWSCALE_VERSION_MAJOR)},
    .need = "video needs FFmpeg's libraries (install the ffmpeg package)",
    .bind = bind_functions,
};

bool ffmpeg_load(struct error *err)
{
    return shared_library_load(&libraries, err);
}

void *ffmpeg_allocated(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

void ffmpeg_record(struct error *err, enum error_code code, int status, const char *format, ...)
{
    char what[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);

    char why[AV_ERROR_MAX_STRING_SIZE];
    ff->av_strerror(status, why, sizeof why);
    why[0] = (char)av_tolower(why[0]);
    error_record(err, code, 0, "%s: %s", what, why);
}

AVDictionary *ffmpeg_options(const char *text)
{
    AVDictionary *options = NULL;
    if (ff->av_dict_parse_string(&options, text, "=", " ", 0) < 0)
        abort();
    return options;
}

bool ffmpeg_open_codec(AVCodecContext *codec, const char *options, struct error *err)
{
    const char *name = codec->codec->name;
    AVDictionary *parsed = ffmpeg_options(options);
    int status = ff->avcodec_open2(codec, NULL, &parsed);
    ff->av_dict_free(&parsed);
    return status >= 0 || ffmpeg_error(err, ERROR_SYSTEM, status, "cannot start %s", name);
}

AVCodecContext *ffmpeg_open_decoder(const AVStream *stream, const char *options, struct error *err)
{
    const AVCodec *kind = ff->avcodec_find_decoder(stream->codecpar->codec_id);
    if (!kind) {
        error_record(err, ERROR_INPUT, 0, "the installed FFmpeg cannot decode %s",
                     ff->avcodec_get_name(stream->codecpar->codec_id));
        return NULL;
    }
    AVCodecContext *codec = ffmpeg_allocated(ff->avcodec_alloc_context3(kind));
    if (ff->avcodec_parameters_to_context(codec, stream->codecpar) < 0)
        abort();
    codec->pkt_timebase = stream->time_base;
    if (!ffmpeg_open_codec(codec, options, err))
        ff->avcodec_free_context(&codec);
    return codec;
}

AVFormatContext *ffmpeg_open_file(const char *path, struct error *err)
{
    AVFormatContext *input = NULL;
    AVDictionary *options =
        ffmpeg_options("protocol_whitelist=file format_whitelist=mov,matroska,gif");
    char *url = xasprintf("file:%s", path);
    int status = ff->avformat_open_input(&input, url, NULL, &options);
    free(url);
    ff->av_dict_free(&options);
    if (status == AVERROR_INVALIDDATA || status == AVERROR(EINVAL) || status == AVERROR_EOF)
        error_record(err, ERROR_INPUT, 0, "%s is not an MP4, WebM or GIF video, or is damaged",
                     path);
    else if (status < 0)
        ffmpeg_record(err, ERROR_USAGE, status, "cannot read %s", path);
    return input;
}
