/* Small jobs on the file system. */
#pragma once

#include "util/buffer.h"

/* Appends all of a file to `out`, less a leading UTF-8 byte order mark. "-" is standard input. */
bool files_read(const char *path, size_t limit_bytes, struct buffer *out, struct error *err);

/* Like files_read, for what a person wrote: it must be UTF-8, with no NUL. */
bool files_read_text(const char *path, size_t limit_bytes, struct buffer *out, struct error *err);

/* If a file that should hold UTF-8 text begins as a zip or as UTF-16 does: what to tell the user.
 * Otherwise NULL. */
const char *files_foreign_format(const char *bytes, size_t size);

/* What a message calls a file to read: its path, or "standard input". */
const char *files_input_name(const char *path);

bool files_is_regular(const char *path);
bool files_is_folder(const char *path);

/* Makes the folders that lead to `path`. On failure errno says why. */
bool files_make_parents(const char *path);

/* `path` itself if it is absolute, otherwise from the working directory. The caller frees it. */
char *files_absolute(const char *path);

/* The path of `name` in our part of the user's cache folder, or NULL if there is no such folder.
 * The caller frees it. */
char *files_cache_path(const char *name);

/* The full path of a program on PATH, or NULL. The caller frees it. */
char *files_find_program(const char *name);

/* Makes a file with no name, on the disk of `neighbour_path`. On failure gives -1, and errno says
 * why. */
int files_open_nameless(const char *neighbour_path);

/* Removes a folder and all in it, following no link. */
void files_remove_tree(const char *path);
