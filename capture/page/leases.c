#include "capture/page/leases.h"

#include "util/text.h"

/* Needs the lock. */
static const char *holder_of(const struct leases *leases, const char *what)
{
    for (size_t i = 0; i < leases->held.count; i++) {
        if (text_equals(leases->held.items[i].what, what))
            return leases->held.items[i].holder;
    }
    return NULL;
}

bool leases_take(struct leases *leases, const char *what, const char *holder, struct error *err)
{
    pthread_mutex_lock(&leases->lock);
    const char *current = holder_of(leases, what);
    if (!current)
        VECTOR_PUSH(&leases->held, (struct lease){what, holder});
    bool ok = !current || current == holder ||
              error_set(err, ERROR_BUSY, "%s is in use by %s", what, current);
    pthread_mutex_unlock(&leases->lock);
    return ok;
}

bool leases_holds(struct leases *leases, const char *what, const char *holder)
{
    pthread_mutex_lock(&leases->lock);
    bool holds = holder_of(leases, what) == holder;
    pthread_mutex_unlock(&leases->lock);
    return holds;
}

void leases_release_all(struct leases *leases, const char *holder)
{
    pthread_mutex_lock(&leases->lock);
    for (size_t i = leases->held.count; i-- > 0;) {
        if (leases->held.items[i].holder == holder)
            leases->held.items[i] = leases->held.items[--leases->held.count];
    }
    pthread_mutex_unlock(&leases->lock);
}

void leases_free(struct leases *leases)
{
    free(leases->held.items);
}
