/* What happened in a run, as rows that are put in order when they are written. Start one as {0}.
 * One thread at a time. */
#pragma once

#include "capture/page/page.h"

/* Past this, console lines are counted and not kept; past twice this, so are all rows. */
#define TIMELINE_LIMIT_BYTES ((size_t)32 << 20)

struct timeline_row {
    int64_t at_us; /* by the page's clock */
    size_t serial;
    char *members;
    char *stack;    /* V8's "at" lines, each after a line break; may be NULL */
    char *stack_in; /* the session that threw it; NULL once it is mapped */
};

/* A step of the virtual clock. */
struct timeline_step {
    int64_t real_end_us;
    int64_t at_us;
};

struct timeline {
    VECTOR(struct timeline_row) rows;
    VECTOR(struct timeline_step) steps; /* none on the real clock */
    size_t size_bytes;
    size_t dropped;
    int64_t dropped_us; /* the time of the last row that did not fit */
    size_t added_count;
    int64_t span_us; /* unless 0, older rows are forgotten, as timeline_copy leaves them out */
    int64_t trimmed_us;
    /* 1970 by the browser's wall clock, on ours. Set once: two readings differ a little, which
     * would shuffle rows of the same time. */
    int64_t epoch_us;
};

/* `members` is a json_write() template of what follows `kind`. */
void timeline_add(struct timeline *timeline, int64_t at_us, const char *kind, const char *members,
                  ...) PRINTF_LIKE(4, 5);

/* Adds a row whose `text` may end in a stack. `more` is JSON members, each with a comma in front.
 * `session` is NULL if the stack names original files already. */
void timeline_add_text(struct timeline *timeline, int64_t at_us, const char *kind, const char *more,
                       const char *text, const struct cdp_session *session);

/* Adds to `copy` the rows from `from_us` on, and the navigations that say where the page was then.
 */
void timeline_copy(const struct timeline *timeline, int64_t from_us, struct timeline *copy);

/* Makes the stacks name original files and lines, as far as the page still has the maps. */
void timeline_map_stacks(struct timeline *timeline, const struct page *page,
                         const char *script_name);

/* Writes a row on each line, with times from `zero_us`. */
bool timeline_write(struct timeline *timeline, int64_t zero_us, const char *path,
                    struct error *err);

/* The page's time at a moment of clock_now_us(). */
int64_t timeline_page_time(const struct timeline *timeline, int64_t real_us);

/* The same for a moment that the browser gives in milliseconds since 1970. */
int64_t timeline_time_of(const struct timeline *timeline, double wall_ms);

void timeline_free(struct timeline *timeline);
