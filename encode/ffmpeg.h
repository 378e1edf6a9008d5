/* FFmpeg's libraries, loaded on first use: linking them would add some 30 ms to the start of every
 * command. Call them as ff->av_frame_alloc(), from any thread, once ffmpeg_load has succeeded. */
#pragma once

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>

#include "util/shared_library.h"

#define FFMPEG_FUNCTIONS(X)            \
    X(av_channel_layout_default)       \
    X(av_dict_free)                    \
    X(av_dict_get)                     \
    X(av_dict_parse_string)            \
    X(av_dict_set)                     \
    X(av_dynarray_add)                 \
    X(av_find_best_stream)             \
    X(av_find_input_format)            \
    X(av_frame_alloc)                  \
    X(av_frame_free)                   \
    X(av_frame_get_buffer)             \
    X(av_frame_make_writable)          \
    X(av_frame_new_side_data)          \
    X(av_frame_remove_side_data)       \
    X(av_frame_unref)                  \
    X(av_free)                         \
    X(av_interleaved_write_frame)      \
    X(av_log_set_level)                \
    X(av_mallocz)                      \
    X(av_new_packet)                   \
    X(av_opt_set_int)                  \
    X(av_packet_alloc)                 \
    X(av_packet_clone)                 \
    X(av_packet_free)                  \
    X(av_packet_free_side_data)        \
    X(av_packet_rescale_ts)            \
    X(av_packet_unref)                 \
    X(av_read_frame)                   \
    X(av_rescale_q)                    \
    X(av_sample_fmt_is_planar)         \
    X(av_seek_frame)                   \
    X(av_strerror)                     \
    X(av_write_frame)                  \
    X(av_write_trailer)                \
    X(avcodec_alloc_context3)          \
    X(avcodec_find_decoder)            \
    X(avcodec_find_encoder_by_name)    \
    X(avcodec_free_context)            \
    X(avcodec_get_name)                \
    X(avcodec_open2)                   \
    X(avcodec_parameters_alloc)        \
    X(avcodec_parameters_copy)         \
    X(avcodec_parameters_free)         \
    X(avcodec_parameters_from_context) \
    X(avcodec_parameters_to_context)   \
    X(avcodec_receive_frame)           \
    X(avcodec_receive_packet)          \
    X(avcodec_send_frame)              \
    X(avcodec_send_packet)             \
    X(avformat_alloc_context)          \
    X(avformat_alloc_output_context2)  \
    X(avformat_close_input)            \
    X(avformat_free_context)           \
    X(avformat_new_stream)             \
    X(avformat_open_input)             \
    X(avformat_write_header)           \
    X(avio_alloc_context)              \
    X(avio_closep)                     \
    X(avio_context_free)               \
    X(avio_open)                       \
    X(avio_size)                       \
    X(swr_alloc)                       \
    X(swr_convert_frame)               \
    X(swr_free)                        \
    X(sws_freeContext)                 \
    X(sws_getCachedContext)            \
    X(sws_getCoefficients)             \
    X(sws_scale)                       \
    X(sws_setColorspaceDetails)

struct ffmpeg {
    FFMPEG_FUNCTIONS(SHARED_FUNCTION)
};

extern const struct ffmpeg *const ff;

/* Loads the libraries, once for the process, and silences their log. */
bool ffmpeg_load(struct error *err);

/* Passes on the result of one of FFmpeg's small allocations; aborts if it failed. */
void *ffmpeg_allocated(void *memory) __attribute__((returns_nonnull));

void ffmpeg_record(struct error *err, enum error_code code, int status, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Like error_errno, for one of FFmpeg's negative statuses. */
#define ffmpeg_error(err, code, status, ...) \
    (ffmpeg_record(err, code, status, __VA_ARGS__), error_false())

/* Options from "key=value key=value". The caller frees them with av_dict_free. */
AVDictionary *ffmpeg_options(const char *text);

/* Opens a codec with options as ffmpeg_options reads them. */
bool ffmpeg_open_codec(AVCodecContext *codec, const char *options, struct error *err);

/* Returns an open decoder for a stream. */
AVCodecContext *ffmpeg_open_decoder(const AVStream *stream, const char *options, struct error *err);

/* Opens a local MP4, WebM or GIF file, whatever its name. It never leads to another file or URL. */
AVFormatContext *ffmpeg_open_file(const char *path, struct error *err);
