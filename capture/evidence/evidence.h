/* What a capture needs besides its sources: marks, the drawn cursor, masks, redaction, and the
 * bundle of --evidence. It does only what the options ask for. captures.c leads it through the
 * steps of source.h, around the sources. One thread at a time. */
#pragma once

#include "capture/sources/source.h"

/* `capture` outlives the result. */
struct evidence *evidence_open(struct capture *capture, struct error *err);

/* Where the source of this name writes: in a private folder, if its file is to be redacted or
 * bundled. `asked` is the user's path or NULL; a bundle wants some files unasked. */
struct source_file evidence_place(const struct evidence *evidence, const char *source,
                                  const char *asked);

/* Before the sources start. Only the first call does anything. */
bool evidence_start(struct evidence *evidence, struct wait wait, struct error *err);

/* Once the capture's video has its first frame. */
void evidence_draw_cursor(struct evidence *evidence);

/* After the sources have stopped. */
void evidence_stop(struct evidence *evidence);

/* After the sources have collected. */
void evidence_collect(struct evidence *evidence);

/* Before the video is finished, and after the HAR is: chapters are redacted too. */
void evidence_add_chapters(struct evidence *evidence);

/* Redacts and delivers the files that the sources have finished, with their `notes` on them. Leaves
 * in `artifacts` those that the user now has as files of their own, and adds the bundle. */
bool evidence_finish(struct evidence *evidence, cJSON *artifacts, const struct string_list *notes,
                     struct error *err);

/* Accepts NULL. */
void evidence_free(struct evidence *evidence);
