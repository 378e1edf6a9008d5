/* Counts jobs that are under way, for a thread that waits until there are none. Start one as
 * WAIT_GROUP_INITIALIZER. Any thread. */
#pragma once

#include <stddef.h>

#include "util/wait.h"

struct wait_group {
    pthread_mutex_t lock;
    pthread_cond_t emptied;
    size_t count;
};

#define WAIT_GROUP_INITIALIZER                                 \
    {                                                          \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0 \
    }

void wait_group_add(struct wait_group *group);
void wait_group_done(struct wait_group *group);
bool wait_group_await(struct wait_group *group, struct wait wait, struct error *err);
