/* Zip files, by libzip. It would add a tenth to the start of every command, so it is loaded when a
 * zip file is first met. Any thread. */
#pragma once

#include <stdint.h>

#include "util/outfile.h"
#include "util/string_list.h"

/* Fails if the library is not installed. The other functions call it too. */
bool zip_load_library(struct error *err);

/* Makes a zip file at `path`, which is new, of the named files of `folder`. */
bool zip_write_files(const char *path, const char *folder, const struct string_list *names,
                     const char *comment, struct error *err);

struct zip_reader;

struct zip_reader *zip_reader_open(const char *path, struct error *err);

/* Appends the names of the files, without the folders that they are in. */
void zip_reader_list(const struct zip_reader *reader, struct string_list *names);

/* Unpacks the file of that name, in whichever folder it is. Leaves `out` unfinished. */
bool zip_reader_copy(const struct zip_reader *reader, const char *name, int64_t limit_bytes,
                     struct outfile *out, struct error *err);

/* Accepts NULL. */
void zip_reader_free(struct zip_reader *reader);
