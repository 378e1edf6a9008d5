/* Encodes a video's frames, one for each slot, into a muxer. One thread at a time. */
#pragma once

#include "encode/frame.h"
#include "encode/muxer.h"
#include "encode/video_format.h"

struct picture_track;

/* The format of the frames that a track with this codec takes: YUV420P or RGB24. */
enum AVPixelFormat picture_track_format(const struct video_codec *codec);

/* Adds a stream to `muxer`. The encoder's threads inherit the priority of the calling one. */
struct picture_track *picture_track_new(struct muxer *muxer, const struct video_codec *codec,
                                        struct size size, int fps, struct error *err);

/* Adds the next frame, and borrows it until the next call or the finish. `changed` is false if it
 * is the same as the one before. */
bool picture_track_add(struct picture_track *track, AVFrame *picture, bool changed,
                       struct error *err);

bool picture_track_finish(struct picture_track *track, struct error *err);
void picture_track_free(struct picture_track *track);
