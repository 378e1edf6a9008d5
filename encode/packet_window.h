/* The encoded packets of a video's last seconds, from which clips are written while the video goes
 * on. Times are from the video's first frame. Any thread. */
#pragma once

#include "encode/chapters.h"
#include "encode/video.h"
#include "util/outfile.h"

struct packet_window;

/* The packets wait beside `neighbour_path`, which is borrowed. */
struct packet_window *packet_window_new(const char *neighbour_path, int64_t span_us);

/* A clip starts at a key frame, so the encoder makes one at least this often. */
int64_t packet_window_key_interval_us(const struct packet_window *window);

/* Before the first packet. The picture is the first stream, and any sound the second. */
void packet_window_set_streams(struct packet_window *window, const AVFormatContext *output);

/* Takes a copy of a packet whose times are in its stream's time base. */
bool packet_window_add(struct packet_window *window, const AVPacket *packet, struct error *err);

/* Notes a picture that the encoder had no time for. */
void packet_window_count_dropped(struct packet_window *window, int64_t at_us);

/* Keeps all packets until packet_window_release. Returns the time of the last key frame up to
 * `from_us`, or else of the first that there is. */
int64_t packet_window_hold(struct packet_window *window, int64_t from_us);
void packet_window_release(struct packet_window *window);

/* Waits until the tracks have reached `until_us`, or have stalled. */
void packet_window_await(struct packet_window *window, int64_t until_us);

/* Writes an MP4 from the key frame at `from_us` to `to_us`, while the window is held. Fills the
 * size, frames, dropped frames and `has_audio` of `stats`. */
bool packet_window_write(struct packet_window *window, int64_t from_us, int64_t to_us,
                         const struct chapters *chapters, struct outfile *file,
                         struct video_stats *stats, struct error *err);

/* Accepts NULL. */
void packet_window_free(struct packet_window *window);
