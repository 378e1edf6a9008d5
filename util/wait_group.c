#include "util/wait_group.h"

void wait_group_add(struct wait_group *group)
{
    pthread_mutex_lock(&group->lock);
    group->count++;
    pthread_mutex_unlock(&group->lock);
}

void wait_group_done(struct wait_group *group)
{
    pthread_mutex_lock(&group->lock);
    if (--group->count == 0)
        pthread_cond_broadcast(&group->emptied);
    pthread_mutex_unlock(&group->lock);
}

bool wait_group_await(struct wait_group *group, struct wait wait, struct error *err)
{
    pthread_mutex_lock(&group->lock);
    bool ok = true;
    while (ok && group->count)
        ok = wait_on(wait, &group->emptied, &group->lock, err);
    pthread_mutex_unlock(&group->lock);
    return ok;
}
