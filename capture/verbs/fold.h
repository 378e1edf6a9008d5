/* Shortens what an action or a listing prints: entries that repeat, and the frames of libraries in
 * a stack. Pure. */
#pragma once

#include "util/buffer.h"

/* Entries of one or more lines. Start one as {0}. */
struct fold {
    struct folded_entry *items;
    size_t count;
    size_t capacity;
};

/* With `merges`, an entry that is there already is only counted, and moves to the end. */
void fold_add(struct fold *fold, const char *entry, bool merges);

/* Appends at most `limit` entries from `first` on, each with a line end. The first line of one that
 * was repeated ends in " (×3)". */
void fold_write(const struct fold *fold, size_t first, size_t limit, struct buffer *out);

void fold_free(struct fold *fold);

/* Replaces each run of stack frames in node_modules or in Node itself by a count. The frame that
 * threw always stays. */
void fold_library_frames(struct buffer *text);
