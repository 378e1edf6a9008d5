/* A private temporary folder. Its owner holds a lock on it, so the folders of killed owners can be
 * told from live ones, and are removed when the next one is made. Start one as {0}. */
#pragma once

#include "util/error.h"

struct tempdir {
    char *path;
    int lock_fd;
};

bool tempdir_create(struct tempdir *folder, struct error *err);

/* Leaves the folder and its files for good. */
void tempdir_keep(struct tempdir *folder);

/* Removes the folder and all in it. Accepts one that was never created. */
void tempdir_remove(struct tempdir *folder);
