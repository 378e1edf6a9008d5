#include "util/thread.h"

#include <signal.h>
#include <stdlib.h>

#include "util/platform.h"

static void *enter(void *argument)
{
    const struct thread *thread = argument;
    thread->work(thread->context);
    return NULL;
}

void thread_start(struct thread *thread, const char *name, void (*work)(void *), void *context)
{
    *thread = (struct thread){.started = true, .work = work, .context = context};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread->id, NULL, enter, thread) != 0)
        abort();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    platform_name_thread(thread->id, name);
}

void thread_join(struct thread *thread)
{
    if (thread->started)
        pthread_join(thread->id, NULL);
    thread->started = false;
}
