/* Which parts of scripts and style sheets were used. Offsets count UTF-16 units, as the browser's
 * do. Start one as {0}. One thread at a time.
 *
 * Saved, it is {schemaVersion, base?, entries}. An entry is one of DevTools' export, {url, ranges,
 * text}, with our own type, sourceMapUrl? and sourceMap?. */
#pragma once

#include <stdint.h>

#include "util/intern.h"
#include "util/json_reader.h"
#include "util/outfile.h"

#define COVERAGE_SCHEMA_VERSION 1

enum code_type {
    CODE_JS,
    CODE_CSS,
};

/* "js" or "css". */
const char *code_type_name(enum code_type type);

struct code_range {
    uint32_t start, end;
    bool used;
};

int code_range_compare_starts(const void *left, const void *right);

struct code_ranges {
    struct code_range *items;
    size_t count, capacity;
};

struct coverage_entry {
    char *url;
    enum code_type type;
    struct buffer text;
    struct code_ranges used; /* in order, and none touches the next */
    char *map_url;           /* may be NULL */
    struct buffer map;       /* empty if there is none, or the text holds it */
};

struct coverage {
    VECTOR(struct coverage_entry *) entries;
    char *base; /* the path that the app is served under, or NULL */
    struct intern keys;
};

/* The entry for this code, which is new unless the same file came with the same text before. */
struct coverage_entry *coverage_add(struct coverage *coverage, const char *url, enum code_type type,
                                    struct json_text text);

/* Adds to what is used. Where `ranges` nest, the innermost decides, as in V8's counts; of equal
 * ones, the later. */
void coverage_mark(struct coverage_entry *entry, const struct code_ranges *ranges);

/* The URL in the comment that ends the text, which the caller frees, or NULL. `code_size` gets the
 * number of bytes that count as code: all but a map that the comment holds. */
char *coverage_map_comment(const struct coverage_entry *entry, size_t *code_size);

bool coverage_write(const struct coverage *coverage, struct outfile *file, struct error *err);

/* Adds a file of ours, or the array that DevTools, Puppeteer or Playwright gives. */
bool coverage_read(struct coverage *coverage, const char *path, const struct progress *progress,
                   struct error *err);

void coverage_free(struct coverage *coverage);
