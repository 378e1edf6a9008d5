/* Writes a zip file of up to 4 GiB, front to back. Start one as {out}. One thread at a time. */
#pragma once

#include <stdint.h>

#include "util/outfile.h"

struct zip {
    struct outfile *out;
    uint64_t size_bytes;
    struct buffer directory;
    unsigned count;
};

/* Adds the file at `path` under `name`. Without `compress` its bytes are only wrapped. */
bool zip_add(struct zip *zip, const char *name, const char *path, bool compress, struct error *err);

/* Writes the directory, with `comment` as the very last bytes, and finishes `out`. */
bool zip_finish(struct zip *zip, const char *comment, struct error *err);

/* Leaves `out` to its owner. */
void zip_free(struct zip *zip);
