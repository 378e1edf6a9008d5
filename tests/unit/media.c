#include "tests/unit/media.h"

#include <dirent.h>
#include <png.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/files.h"
#include "util/mem.h"

int media_enter_folder(void **state)
{
    char *folder = *state = xstrdup(P_tmpdir "/tabcap-media-XXXXXX");
    return ffmpeg_load(NULL) && mkdtemp(folder) ? chdir(folder) : -1;
}

int media_leave_folder(void **state)
{
    int status = chdir("/");
    files_remove_tree(*state);
    free(*state);
    return status;
}

int media_count_files(void)
{
    DIR *folder = opendir(".");
    int count = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    if (folder)
        closedir(folder);
    return count;
}

int media_random(uint64_t *seed, int limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % limit);
}

AVFrame *media_plain(struct size size, uint32_t rgb)
{
    AVFrame *picture = frame_new(AV_PIX_FMT_RGB24, size);
    for (int y = 0; y < size.height; y++) {
        for (int i = 0; i < size.width * 3; i++)
            picture->data[0][y * picture->linesize[0] + i] = rgb >> (16 - i % 3 * 8);
    }
    return picture;
}

AVFrame *media_noise(struct size size, uint64_t seed)
{
    AVFrame *picture = frame_new(AV_PIX_FMT_RGB24, size);
    for (int i = 0; i < size.height * picture->linesize[0]; i++)
        picture->data[0][i] = media_random(&seed, 256);
    return picture;
}

struct buffer media_jpeg_take(AVFrame *picture)
{
    struct scaler scaler = {0};
    const AVFrame *yuv =
        scaler_run(&scaler, picture, AV_PIX_FMT_YUVJ420P, frame_size(picture), NULL);
    AVCodecContext *codec = ff->avcodec_alloc_context3(ff->avcodec_find_encoder_by_name("mjpeg"));
    codec->width = picture->width;
    codec->height = picture->height;
    codec->pix_fmt = AV_PIX_FMT_YUVJ420P;
    codec->color_range = AVCOL_RANGE_JPEG;
    codec->time_base = (AVRational){1, 1};
    AVPacket *packet = ff->av_packet_alloc();
    assert_true(ffmpeg_open_codec(codec, "qmax=2", NULL));
    assert_int_equal(ff->avcodec_send_frame(codec, yuv), 0);
    assert_int_equal(ff->avcodec_receive_packet(codec, packet), 0);
    struct buffer jpeg = {0};
    buffer_append(&jpeg, packet->data, packet->size);
    ff->av_packet_free(&packet);
    ff->avcodec_free_context(&codec);
    scaler_free(&scaler);
    frame_free(picture);
    return jpeg;
}

struct buffer media_png_take(AVFrame *picture)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture->width,
                       .height = picture->height,
                       .format = PNG_FORMAT_RGB};
    struct buffer png = {0};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    assert_true(png_image_write_to_memory(&image, buffer_reserve(&png, size), &size, 0,
                                          picture->data[0], picture->linesize[0], NULL));
    buffer_commit(&png, size);
    frame_free(picture);
    return png;
}

struct buffer media_run(const char *format, ...)
{
    char command[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);

    struct buffer output = {0};
    FILE *pipe = popen(command, "r");
    assert_non_null(pipe);
    for (size_t size; (size = fread(buffer_reserve(&output, 65536), 1, 65536, pipe));)
        buffer_commit(&output, size);
    assert_int_equal(pclose(pipe), 0);
    return output;
}

struct media_film media_watch(const char *path, struct size size)
{
    struct media_film film = {.size = size};
    film.pixels = media_run("ffmpeg -nostdin -v error -i %s -fps_mode passthrough -sws_flags "
                            "accurate_rnd+full_chroma_int -pix_fmt rgb24 -f rawvideo - 2>.log && "
                            "! grep . .log >&2",
                            path);
    size_t frame_bytes = (size_t)size.width * size.height * 3;
    assert_int_equal(film.pixels.size % frame_bytes, 0);
    film.count = (int)(film.pixels.size / frame_bytes);
    return film;
}

const uint8_t *media_pixel(const struct media_film *film, int frame, int x, int y)
{
    assert_in_range(frame, 0, film->count - 1);
    size_t row = (size_t)frame * film->size.height + y;
    return (const uint8_t *)film->pixels.data + (row * film->size.width + x) * 3;
}

int media_color_error(const uint8_t *pixel, uint32_t rgb)
{
    int error = 0;
    for (int i = 0; i < 3; i++)
        error = MAX(error, abs(pixel[i] - (int)(rgb >> (16 - i * 8) & 255)));
    return error;
}

void media_assert_probe(const char *path, const char *entries, const char *expected)
{
    struct buffer found = media_run(
        "ffprobe -v error -show_entries %s -of csv=p=0 %s | sed 's/,$//;/^$/d'", entries, path);
    assert_string_equal(buffer_text(&found), expected);
    buffer_free(&found);
}

struct video *media_start(struct video_config config, struct size size, bool audio)
{
    struct video *video = video_open(&config, NULL);
    assert_non_null(video);
    assert_true(video_start(video, size.width, size.height, audio, NULL));
    return video;
}

void media_add_plain(struct video *video, int64_t at_us, struct size size, uint32_t rgb)
{
    struct buffer jpeg = media_jpeg_take(media_plain(size, rgb));
    video_add_picture(video, at_us, jpeg.data, jpeg.size);
    buffer_free(&jpeg);
}

struct video_stats media_finish_take(struct video *video, int64_t duration_us)
{
    struct error err = {0};
    struct video_stats stats;
    bool finished = video_finish(video, duration_us, NULL, &stats, &err);
    video_free(video);
    assert_string_equal(err.message, "");
    assert_true(finished);
    return stats;
}
