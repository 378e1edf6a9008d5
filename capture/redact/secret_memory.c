#include "capture/redact/secret_memory.h"

#include <pthread.h>

#include "capture/redact/redactor.h"
#include "capture/redact/values.h"

#define SHORTEST_BEYOND_CHANCE 6

struct secret_memory {
    pthread_mutex_t lock;
    int holders;
    struct secrets secrets;
    struct secrets entered;        /* those of them that readings mask */
    struct redactor *for_readings; /* of these, or NULL */
    struct {
        double field;
        char *name, *value;
        bool is_shrinking;
    } latest; /* which is not in the set yet */
};

struct secret_memory *secret_memory_new(void)
{
    struct secret_memory *memory = xalloc(sizeof *memory);
    *memory = (struct secret_memory){PTHREAD_MUTEX_INITIALIZER, .holders = 1};
    return memory;
}

struct secret_memory *secret_memory_hold(struct secret_memory *memory)
{
    pthread_mutex_lock(&memory->lock);
    memory->holders++;
    pthread_mutex_unlock(&memory->lock);
    return memory;
}

void secret_memory_learn(struct secret_memory *memory, const char *text, struct place place)
{
    pthread_mutex_lock(&memory->lock);
    learn_secrets(&memory->secrets, span_of(text), place);
    pthread_mutex_unlock(&memory->lock);
}

/* Gaps do not count, as a card's field adds them while it is typed into. */
static bool begins_with(const char *text, const char *beginning)
{
    for (;; text++, beginning++) {
        text += strspn(text, " -");
        beginning += strspn(beginning, " -");
        if (!*beginning || *text != *beginning)
            return !*beginning;
    }
}

static bool is_beyond_chance(const char *text)
{
    struct span value = span_of(text);
    return span_size(value) >= SHORTEST_BEYOND_CHANCE &&
           (value_has_digit(value) || value_is_distinctive(value));
}

/* While "open-sesame" is typed the field holds "open" too, which is no reason to mask that word. A
 * page may log each such beginning, though, so those that cannot be chance count. */
static void add_beginning(struct secret_memory *memory)
{
    if (is_beyond_chance(memory->latest.value))
        secrets_add_given(&memory->secrets, memory->latest.name, memory->latest.value,
                          REASON_FIELD);
}

static void hide_from_readings(struct secret_memory *memory, const char *value)
{
    if (is_beyond_chance(value) && secrets_find(&memory->entered, value) == INTERN_NONE) {
        redactor_free(memory->for_readings);
        memory->for_readings = NULL;
        secrets_add_given(&memory->entered, "", value, REASON_FIELD);
    }
}

static void add_latest(struct secret_memory *memory)
{
    const char *value = memory->latest.value;
    if (!value)
        return;
    secrets_add_given(&memory->secrets, memory->latest.name, value, REASON_FIELD);
    hide_from_readings(memory, value);
}

void secret_memory_enter(struct secret_memory *memory, double field, const char *name,
                         const char *value)
{
    pthread_mutex_lock(&memory->lock);
    const char *last = field == memory->latest.field ? memory->latest.value : NULL;
    if (!last || strcmp(last, value) != 0) {
        bool grows = last && begins_with(value, last);
        bool shrinks = last && !grows && begins_with(last, value);
        if (grows || (shrinks && memory->latest.is_shrinking))
            add_beginning(memory);
        else
            add_latest(memory);
        memory->latest.field = field;
        memory->latest.is_shrinking = shrinks;
        xstrset(&memory->latest.name, name);
        xstrset(&memory->latest.value, value);
    }
    pthread_mutex_unlock(&memory->lock);
}

void secret_memory_exchange(struct secret_memory *memory, struct secrets *secrets)
{
    pthread_mutex_lock(&memory->lock);
    add_latest(memory);
    for (size_t i = 0; i < secrets_count(secrets); i++) {
        struct secret secret = secrets_get(secrets, i);
        if (secret.reason == REASON_VARIABLE || secret.reason == REASON_OPTION)
            hide_from_readings(memory, secret.value);
    }
    secrets_add_all(&memory->secrets, secrets);
    uint32_t highest_seen = secrets->highest_seen;
    secrets_free(secrets);
    secrets_add_all(secrets, &memory->secrets);
    secrets->highest_seen = highest_seen;
    pthread_mutex_unlock(&memory->lock);
}

char *secret_memory_mask_entered(struct secret_memory *memory, const char *text)
{
    struct buffer masked = {0};
    pthread_mutex_lock(&memory->lock);
    add_latest(memory);
    if (!memory->for_readings && secrets_count(&memory->entered) > 0)
        memory->for_readings =
            redactor_new(&memory->entered, (struct redactor_options){.stand_in = READING_MASK});
    if (!memory->for_readings || !redactor_mask(memory->for_readings, span_of(text),
                                                (struct masking){.only_known = true}, &masked))
        buffer_puts(&masked, text);
    pthread_mutex_unlock(&memory->lock);
    return buffer_release(&masked);
}

void secret_memory_free(struct secret_memory *memory)
{
    if (!memory)
        return;
    pthread_mutex_lock(&memory->lock);
    bool is_last = --memory->holders == 0;
    pthread_mutex_unlock(&memory->lock);
    if (!is_last)
        return;
    redactor_free(memory->for_readings);
    secrets_free(&memory->entered);
    secrets_free(&memory->secrets);
    free(memory->latest.name);
    free(memory->latest.value);
    free(memory);
}
