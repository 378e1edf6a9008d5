/* What a capture needs besides its sources: marks, the drawn cursor, masks, redaction, and the
 * bundle of --evidence. It does only what the options ask for. captures.c leads it through the
 * steps of source.h, around the sources. One thread at a time. */
#pragma once

#include "capture/sources/source.h"

/* May point `capture` at other options, which have the sources write to a private folder. */
struct evidence *evidence_open(struct capture *capture, struct error *err);

/* Before the sources start. Only the first call does anything. */
bool evidence_start(struct evidence *evidence, struct wait wait, struct error *err);

/* After the sources have collected. */
void evidence_collect(struct evidence *evidence);

/* Has `finish_sources` make the files and describe them; then redacts and delivers them. */
bool evidence_finish(struct evidence *evidence,
                     bool (*finish_sources)(void *, struct buffer *artifacts, struct error *),
                     void *context, struct buffer *artifacts, struct error *err);

/* Accepts NULL. */
void evidence_free(struct evidence *evidence);

/* For the recorder. */

/* Once the video has its first frame. */
void evidence_begin_video(struct evidence *evidence, struct video *video);

/* Before video_finish, and after the HAR is finished: chapters are redacted too. Returns how
 * many marks were too many to keep. */
size_t evidence_end_video(struct evidence *evidence, struct video *video);

/* After video_finish. */
void evidence_add_sheet(struct evidence *evidence, const struct video *video);
