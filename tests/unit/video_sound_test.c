#include <string.h>
#include <sys/param.h>

#include "tests/unit/media.h"

#define RATE 48000

static const struct size SIZE = {32, 32};

/* Four seconds in the browser's form: from 1 s to 3 s, 440 Hz on the left and 1 kHz on the right.
 */
static struct buffer make_stream(const char *options)
{
    return media_run(
        "ffmpeg -nostdin -v error -f lavfi -i \"aevalsrc='0.5*between(t,1,3)*sin(2*PI*440*t)|"
        "0.25*between(t,1,3)*sin(2*PI*1000*t)':s=48000:d=4\" -c:a libopus %s "
        "-movflags +empty_moov+default_base_moof -frag_duration 500000 -f mp4 -",
        options);
}

/* Hands the stream over in pieces of any size, while the video is being encoded. */
static struct video_stats record(const char *path, const struct buffer *stream, int64_t origin_us,
                                 int64_t duration_us)
{
    struct video_config config = {.path = path, .fps = 10, .quality = VIDEO_QUALITY_MEDIUM};
    struct video *video = media_start(config, SIZE, true);
    media_add_plain(video, 0, SIZE, 0);
    uint64_t seed = 8;
    for (size_t at = 0, size; at < stream->size; at += size) {
        size = 1 + media_random(&seed, 3000);
        size = MIN(size, stream->size - at);
        video_add_sound(video, origin_us, stream->data + at, size);
        video_advance(video, duration_us * (int64_t)at / (int64_t)stream->size);
    }
    return media_finish_take(video, duration_us);
}

static struct buffer listen(const char *path)
{
    return media_run("ffmpeg -nostdin -v error -copyts -i %s -af "
                     "aresample=async=1:min_hard_comp=0.002:first_pts=0 -f f32le -",
                     path);
}

static float sample(const struct buffer *sound, int channel, int index)
{
    assert_true((size_t)index * 8 < sound->size);
    return ((const float *)sound->data)[2 * index + channel];
}

/* The time of the first loud sample from `from_ms` on; -1 if there is none. */
static int loud_ms(const struct buffer *sound, int from_ms)
{
    for (int i = from_ms * RATE / 1000; (size_t)i * 8 < sound->size; i++) {
        if (fabsf(sample(sound, 0, i)) > 0.2F)
            return i * 1000 / RATE;
    }
    return -1;
}

static int pitch_hz(const struct buffer *sound, int channel, int from_ms)
{
    int rises = 0;
    for (int start = from_ms * RATE / 1000, i = start; i < start + RATE; i++)
        rises += sample(sound, channel, i) < 0 && sample(sound, channel, i + 1) >= 0;
    return rises;
}

/* The stream's times include its encoder's delay of 6.5 ms. */
static void assert_near_ms(int found_ms, int expected_ms)
{
    assert_in_range(found_ms, expected_ms + 4, expected_ms + 9);
}

static void sound_lands_at_its_time_with_left_and_right_apart(void **state)
{
    (void)state;
    struct buffer stream = make_stream("");
    for (int i = 0; i < 4; i++) {
        const char *path = i % 2 ? "a.webm" : "a.mp4";
        int origin_ms = i / 2 ? -700 : 1500;
        struct video_stats stats = record(path, &stream, origin_ms * MILLISECOND_US, 6 * SECOND_US);
        assert_true(stats.has_audio);
        assert_string_equal(stats.audio_fault, "");
        assert_in_range(stats.audio_peak * 100, 48, 60);
        struct buffer sound = listen(path);
        /* Some versions of FFmpeg read Opus in WebM 6.5 ms early. */
        assert_in_range(loud_ms(&sound, 0), origin_ms + 1000 + (i % 2 ? -2 : 4), origin_ms + 1009);
        assert_int_equal(loud_ms(&sound, origin_ms + 3020), -1);
        assert_in_range(pitch_hz(&sound, 0, origin_ms + 1500), 439, 441);
        assert_in_range(pitch_hz(&sound, 1, origin_ms + 1500), 999, 1001);
        buffer_free(&sound);
    }
    media_assert_probe("a.mp4", "stream=codec_name,start_time,duration",
                       "h264,0.000000,6.000000\naac,0.000000,6.000000\n");
    /* The edit list hides the encoder's first packet, which is there all the same. */
    struct buffer first = media_run("ffprobe -v error -select_streams a -show_entries "
                                    "packet=pts,flags -of csv=p=0 a.mp4 | sed -n 1p | cut -c1-8");
    assert_string_equal(first.data, "-1024,KD\n");
    buffer_free(&first);
    buffer_free(&stream);
}

static void sound_past_the_end_is_cut(void **state)
{
    (void)state;
    struct buffer stream = make_stream("");
    assert_true(record("a.mp4", &stream, 0, 900 * MILLISECOND_US).audio_peak < 0.01);
    media_assert_probe("a.mp4", "stream=duration", "0.900000\n0.900000\n");
    buffer_free(&stream);
}

static char *find_fragment(const struct buffer *stream, int number)
{
    char *at = stream->data;
    for (int i = 0; at && i <= number; i++)
        at = memmem(at + 1, stream->size - (at + 1 - stream->data), "moof", 4);
    assert_non_null(at);
    return at - 4;
}

static void a_missing_fragment_becomes_silence(void **state)
{
    (void)state;
    struct buffer stream = make_stream("");
    char *third = find_fragment(&stream, 3);
    char *fourth = find_fragment(&stream, 4);
    memmove(third, fourth, stream.data + stream.size - fourth);
    buffer_truncate(&stream, stream.size - (fourth - third));
    assert_string_equal(record("a.mp4", &stream, 0, 4 * SECOND_US).audio_fault, "");
    struct buffer sound = listen("a.mp4");
    assert_near_ms(loud_ms(&sound, 0), 1000);
    assert_in_range(loud_ms(&sound, 1520), 1995, 2025);
    assert_in_range(loud_ms(&sound, 2990), 2990, 2992);
    assert_int_equal(loud_ms(&sound, 3020), -1);
    buffer_free(&sound);
    buffer_free(&stream);
}

static void a_broken_stream_costs_only_the_rest_of_the_sound(void **state)
{
    (void)state;
    struct buffer stream = make_stream("");
    char *cut = find_fragment(&stream, 4);
    buffer_truncate(&stream, cut + 20 - stream.data);
    assert_non_null(strstr(record("a.mp4", &stream, 0, 4 * SECOND_US).audio_fault, "middle"));
    memset(cut, 0, 4);
    assert_non_null(
        strstr(record("a.mp4", &stream, 0, 4 * SECOND_US).audio_fault, "not a fragmented"));
    media_assert_probe("a.mp4", "stream=duration", "4.000000\n4.000000\n");
    struct buffer sound = listen("a.mp4");
    assert_near_ms(loud_ms(&sound, 0), 1000);
    assert_int_equal(loud_ms(&sound, 2020), -1);
    buffer_free(&sound);
    buffer_free(&stream);
}

static void no_damage_to_the_stream_costs_the_video(void **state)
{
    (void)state;
    struct buffer stream = make_stream("-b:a 8k");
    uint64_t seed = 9;
    for (int round = 0; round < 30; round++) {
        struct buffer damaged = {0};
        buffer_append(&damaged, stream.data, stream.size);
        for (int i = 0; i < 10; i++)
            damaged.data[media_random(&seed, (int)damaged.size)] ^=
                (char)(1 + media_random(&seed, 255));
        assert_int_equal(record("a.mp4", &damaged, 0, 2 * SECOND_US).frames, 20);
        buffer_free(&damaged);
    }
    buffer_free(&stream);
}

static void without_sound_the_track_is_silent_and_whole(void **state)
{
    (void)state;
    struct video_stats stats = record("a.mp4", &(struct buffer){0}, 0, 2 * SECOND_US);
    assert_true(stats.has_audio && stats.audio_peak == 0);
    media_assert_probe("a.mp4", "stream=duration", "2.000000\n2.000000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MEDIA_TEST(sound_lands_at_its_time_with_left_and_right_apart),
        MEDIA_TEST(sound_past_the_end_is_cut),
        MEDIA_TEST(a_missing_fragment_becomes_silence),
        MEDIA_TEST(a_broken_stream_costs_only_the_rest_of_the_sound),
        MEDIA_TEST(no_damage_to_the_stream_costs_the_video),
        MEDIA_TEST(without_sound_the_track_is_silent_and_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
