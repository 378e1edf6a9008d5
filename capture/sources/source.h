/* A source takes one kind of evidence from the browser, and makes a file of it. captures.c leads
 * each through these steps, on one thread:
 *
 *   open     before any browser starts, so that a bad path fails early
 *   prepare  the page exists, but may be blank; no source has started, so none captures this
 *   start    the capture begins
 *   check    now and then while the run lasts: a failure, such as a full disk, ends it
 *   stop     the run has ended; every source stops before any takes its time
 *   collect  the last use of the browser
 *   finish   the rest of the work, and the file gets its name
 *
 * Once `start` is called, so are `stop` and `collect`, even if it failed, or the page crashed. They
 * heed no cancel token: an interrupted run still leaves its evidence. */
#pragma once

#include "capture/page/page.h"

/* What the sources of one capture share. It outlives them. */
struct capture {
    const struct run_options *run;
    const struct shared_options *shared;
    struct log_queue *log_queue; /* for notes */
    struct progress progress;
    /* A bundle tells of these three, which may be NULL. */
    const struct page_options *page_options; /* of a page that is yet to open */
    const struct user_script *script;
    char *const *thrown; /* where the script's error will be, if it throws */
    bool is_of_session; /* it lasts as long as a session, and notes its secrets for later bundles */
    /* --keep-last is two captures. A rolling one keeps the last seconds, and is never finished. The
     * other has it as `rolling`, and saves from it. */
    bool is_rolling;
    const struct capture *rolling;
    bool ends_rolling;       /* that one stops once this has collected */
    struct page *page;       /* from `start` to `collect` */
    int64_t start_us;        /* when the run, and its video, began, by the page's clock; or 0 */
    int64_t real_end_us;     /* `end_us` by clock_now_us() */
    int64_t real_lead_us;    /* how far clock_now_us() was ahead of the page's at the start */
    int64_t end_us;          /* from `stop` on */
    struct video *video;     /* the recorder's, for others to draw in and give chapters; or NULL */
    size_t lost_marks;       /* how many were too many to become chapters */
    struct video_clip *clip; /* in the place of `video`, when that is the rolling capture's */
    struct network *network; /* these two are a rolling capture's */
    struct evidence *evidence;
};

/* How far back a rolling capture keeps things: a save begins at a key frame, and takes a while. */
static inline int64_t capture_kept_us(const struct capture *rolling)
{
    return rolling->run->keep_last_us + 10 * SECOND_US;
}

/* From when things are saved, once the sources have stopped: from the very beginning, the page's
 * load included, if the video still has its first frame. */
static inline int64_t capture_saved_from_us(const struct capture *capture)
{
    return capture->start_us > capture->rolling->start_us ? capture->start_us : 0;
}

/* The two differ when the file is redacted or bundled before the user gets it. Both outlive the
 * source. */
struct source_file {
    const char *path;  /* to write */
    const char *shown; /* to name in messages */
};

struct source_type {
    const char *name;  /* its key in the result's `artifacts` */
    const char *lease; /* what no two runs can have at once; may be NULL */
    bool from_load;    /* it starts before the page loads, even without --capture-load */
    int last_paints;   /* how many more paints it needs in order to have the script's last change */
    const struct source_type *kept; /* takes its place to save from a rolling capture; or NULL */
    size_t size;                    /* of its state, which starts zeroed */

    /* The file that the options ask for, or NULL if they ask for none. */
    const char *(*path)(const struct capture *capture);
    bool (*open)(void *self, struct capture *capture, struct source_file file, struct error *err);
    /* These five may be NULL. */
    void (*prepare)(void *self, struct wait wait);
    bool (*start)(void *self, struct wait wait, struct error *err);
    bool (*check)(void *self, struct error *err);
    void (*stop)(void *self);
    bool (*collect)(void *self, struct error *err);
    /* Only if all went well so far. Adds any members to the artifact, which has its `path`.
     * Returns whether the file was saved; if it is saved but lacks
     * something, `err` is set too. */
    bool (*finish)(void *self, cJSON **artifact, struct error *err);
    void (*free)(void *self);
};

/* Coverage and the leak hunt take it too: they use the same parts of V8. */
#define PROFILER_LEASE "the CPU profiler"

extern const struct source_type coverage_source;
extern const struct source_type heap_source;
extern const struct source_type kept_video_source;
extern const struct source_type network_source;
extern const struct source_type profiler_source;
extern const struct source_type recorder_source;
extern const struct source_type screenshot_source;
extern const struct source_type tracer_source;
