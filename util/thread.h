/* Threads that take no signals, so that those reach the program's own. Start one as {0}. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct thread {
    pthread_t id;
    bool started;
    void (*work)(void *context);
    void *context;
};

/* Aborts if the system has no thread to give. `thread` stays in place until it is joined. */
void thread_start(struct thread *thread, const char *name, void (*work)(void *), void *context);

/* Does nothing for a thread that was never started, or is joined already. */
void thread_join(struct thread *thread);
