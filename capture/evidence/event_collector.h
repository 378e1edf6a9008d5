/* Listens to a page, and keeps what its options ask for. Fill in the first three fields and leave
 * the rest zero. From witness_start to witness_stop the fields belong to its handlers. */
#pragma once

#include "capture/evidence/cursor.h"
#include "capture/evidence/injection.h"
#include "capture/evidence/timeline.h"
#include "capture/redact/secrets.h"

#define WITNESS_MAX_MARKS 10000

struct mark {
    int64_t at_us;
    char *name;
};

struct witness {
    bool finds_secrets;
    bool keeps_timeline;
    struct cursor *cursor; /* may be NULL */

    struct secrets secrets;
    struct timeline timeline;
    VECTOR(struct mark) marks;
    int64_t threw_us; /* when the script threw; 0 if it did not */

    struct page *page;
    struct injection *injection;
    int64_t last_us; /* the stamp of the latest message */
    struct point pointer;
    struct {
        char *name;
        char *value;
    } password; /* the latest, which may be half typed */
    struct {
        int64_t at_us;
        char *target; /* NULL while nothing is being typed */
        struct buffer text;
    } typing;
};

/* Keys that go into an element of `masks` are as secret as those of a password. */
void witness_start(struct witness *witness, struct page *page, const struct string_list *masks);

/* Does nothing unless it was started. */
void witness_stop(struct witness *witness);

void witness_free(struct witness *witness);

/* witness_input.c: takes a report of witness.js on a key, a click or the like. */
void witness_take_input(struct witness *witness, int64_t at_us, const cJSON *report);
void witness_end_typing(struct witness *witness);
void witness_on_input_sent(void *context, const struct cdp_event *event);

/* witness_secrets.c */
void witness_take_password(struct witness *witness, const char *name, const char *value);
void witness_on_headers(void *context, const struct cdp_event *event);
void witness_read_cookies(struct witness *witness);
