#include "util/shared_library.h"

#include <dlfcn.h>
#include <pthread.h>

static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;

static void load(struct shared_library *library)
{
    for (size_t i = 0; i < SHARED_LIBRARY_MAX_FILES && library->files[i]; i++) {
        library->handles[i] = dlopen(library->files[i], RTLD_LAZY | RTLD_LOCAL);
        if (!library->handles[i]) {
            error_record(&library->failure, ERROR_SYSTEM, 0, "%s: %s", library->need, dlerror());
            return;
        }
    }
    library->bind(library);
}

bool shared_library_load(struct shared_library *library, struct error *err)
{
    pthread_mutex_lock(&load_lock);
    if (!library->tried)
        load(library);
    library->tried = true;
    pthread_mutex_unlock(&load_lock);
    return error_forward(err, &library->failure);
}

void *shared_library_find(struct shared_library *library, const char *name)
{
    for (size_t i = 0; i < SHARED_LIBRARY_MAX_FILES && library->handles[i]; i++) {
        void *function = dlsym(library->handles[i], name);
        if (function)
            return function;
    }
    error_record(&library->failure, ERROR_SYSTEM, 0, "%s: the installed one lacks %s",
                 library->need, name);
    return NULL;
}
