/* What was masked and why, and where something that looks random was left. It holds no value. */
#pragma once

#include "capture/redact/finder.h"
#include "util/json.h"

struct left_group {
    char *name;  /* that the text stood under; may be "" */
    char *where; /* the first such place in the file */
    size_t count;
};

/* The account of one file. Start one as {.file = NAME}. One thread at a time. */
struct tally {
    const char *file;
    VECTOR(uint32_t) places; /* for each secret of the set, how often it was masked */
    size_t home_paths, source_maps, command_lines;
    struct intern left_keys;
    VECTOR(struct left_group) left;
    size_t left_count;
};

void tally_add_masked(struct tally *tally, uint32_t secret);

/* Calls `found` with the name, perhaps empty, before each thing in `text` that looks like a key. */
void find_random_text(struct span text, struct place place,
                      void (*found)(void *context, struct span name), void *context);

/* `where` is such as "entries[3].request.url". Places that differ only in numbers are one group. */
void tally_add_left(struct tally *tally, struct span name, const char *where);

void tally_free(struct tally *tally);

struct redactor;

/* The account of some files, as the manual describes it. What `earlier` (or NULL) says was masked
 * and removed is still so. The caller deletes it. */
cJSON *account_make(const struct redactor *redactor, const struct tally *const *tallies,
                    size_t count, const cJSON *earlier);
