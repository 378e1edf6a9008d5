/* Takes files out of a saved bundle, which may be a stranger's. One thread at a time. */
#pragma once

#include <stdint.h>

#include "util/json.h"
#include "util/string_list.h"

struct bundle_reader;

/* `input` is a folder or a zip file, and outlives the reader. */
struct bundle_reader *bundle_reader_open(const char *input, struct error *err);

/* Of its files, without any folder that a zip file has them in. */
const struct string_list *bundle_reader_names(const struct bundle_reader *reader);

bool bundle_reader_has(const struct bundle_reader *reader, const char *name);

/* Copies a file to `path`. It follows no link. */
bool bundle_reader_copy(const struct bundle_reader *reader, const char *name, int64_t limit_bytes,
                        const char *path, struct error *err);

/* Copies the manifest to `path`, and fails unless it is one that this release can read. The caller
 * deletes the result. */
cJSON *bundle_reader_manifest(const struct bundle_reader *reader, const char *path,
                              struct error *err);

/* Accepts NULL. */
void bundle_reader_free(struct bundle_reader *reader);
