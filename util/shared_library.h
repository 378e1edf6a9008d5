/* Libraries that are loaded only when a command needs them, since loading takes milliseconds that
 * every other command would pay. Define one as a static. Any thread. */
#pragma once

#include "util/error.h"

#define SHARED_LIBRARY_MAX_FILES 5

/* A member that holds the function of that name. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define SHARED_FUNCTION(name) __typeof__(name) *name;

struct shared_library {
    const char *files[SHARED_LIBRARY_MAX_FILES];
    const char *need; /* begins the error, as in "a zip file needs libzip" */
    /* Called once, when the files are loaded. Gets the functions with shared_library_find. */
    void (*bind)(struct shared_library *library);

    bool tried;
    void *handles[SHARED_LIBRARY_MAX_FILES];
    struct error failure;
};

bool shared_library_load(struct shared_library *library, struct error *err);

/* For `bind`. NULL, and a failure of the load, if the function is missing. */
void *shared_library_find(struct shared_library *library, const char *name);
