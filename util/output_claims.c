#include "util/output_claims.h"

#include <libgen.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/stat.h>

#include "util/mem.h"
#include "util/text.h"

/* The file system is the whole process's, and so is this list. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(char *) claims;

/* A stream is known by its inode. A file is replaced by a rename, so it is known by its folder's
 * inode and its name. Empty for a device. */
static char *identify(const char *path)
{
    struct stat status = {0};
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return S_ISCHR(status.st_mode)
                   ? xstrdup("")
                   : xasprintf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    char *target = realpath(path, NULL);
    char *folder = xstrdup(target ? target : path);
    char *name = xstrdup(folder);
    stat(dirname(folder), &status);
    char *identity =
        xasprintf("%ju:%ju/%s", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino, basename(name));
    free(name);
    free(folder);
    free(target);
    return identity;
}

char *output_claim(const char *path)
{
    char *claim = identify(path);
    bool taken = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < claims.count; i++)
        taken = taken || (*claim && text_equals(claims.items[i], claim));
    if (!taken)
        VECTOR_PUSH(&claims, claim);
    pthread_mutex_unlock(&lock);
    if (taken)
        xstrset(&claim, NULL);
    return claim;
}

void output_release(char *claim)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < claims.count; i++) {
        if (claims.items[i] == claim)
            claims.items[i] = claims.items[--claims.count];
    }
    pthread_mutex_unlock(&lock);
    free(claim);
}
