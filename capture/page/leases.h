/* Things that only one run may have at a time: input, and each kind of capture. Start a table as
 * LEASES_INITIALIZER. Any thread. */
#pragma once

#include <pthread.h>

#include "util/mem.h"

struct lease {
    const char *what;   /* "the recorder" */
    const char *holder; /* its address tells holders apart, and its text names one in an error */
};

struct leases {
    pthread_mutex_t lock;
    VECTOR(struct lease) held;
};

#define LEASES_INITIALIZER ((struct leases){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Fails at once, with ERROR_BUSY, if another has it. Both strings outlive the lease. */
bool leases_take(struct leases *leases, const char *what, const char *holder, struct error *err);

bool leases_holds(struct leases *leases, const char *what, const char *holder);
void leases_release_all(struct leases *leases, const char *holder);
void leases_free(struct leases *leases);
