/* libtabcap runs scripts in a real Chromium page, captures evidence, and reads it back.
 *
 *     cc app.c $(pkg-config --cflags --libs tabcap)
 *
 *     tabcap_error error;
 *     tabcap_options *options = tabcap_options_new();
 *     tabcap_options_set(options, "root", "my-app", &error);
 *     tabcap_page *page = tabcap_open(options, &error);
 *     tabcap_options_free(options);
 *     if (!page || !tabcap_run(page, "console.log(document.title)", NULL, NULL, &error))
 *         fprintf(stderr, "%s\n", error.message);
 *     tabcap_close(page, NULL, &error);
 *
 * Rules for every function:
 * - It blocks until its work is done, and fails by returning false or NULL.
 * - Its arguments are only borrowed. `options`, `json` and `error` may be NULL.
 * - Text is UTF-8. Relative paths start at the working directory, which must not change while a
 *   page is open.
 * - JSON that it returns, directly or in `*json`, is the caller's, to give to tabcap_free.
 * - The functions that end in _free, and tabcap_close, accept NULL.
 *
 * The library prints nothing, reads no TABCAP_ variable and installs no signal handler, but SIGPIPE
 * is ignored once a page has been opened. It starts threads and child processes, and reaps its own.
 * It aborts if memory for something small runs out. */
#ifndef TABCAP_H
#define TABCAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Such as "1.2.3". */
const char *tabcap_version(void);

void tabcap_free(char *json);

/* Errors */

typedef enum tabcap_status {
    TABCAP_OK,
    TABCAP_ERROR_SCRIPT,    /* the script threw, or does not compile */
    TABCAP_ERROR_CHECK,     /* the work was done, and the verdict is bad: a leak */
    TABCAP_ERROR_BUSY,      /* another run has the capture that this one needs */
    TABCAP_ERROR_USAGE,     /* a bad option, argument or path */
    TABCAP_ERROR_INPUT,     /* a file to read is malformed, of another kind, or past a limit */
    TABCAP_ERROR_BROWSER,   /* the browser or the app's server failed */
    TABCAP_ERROR_SYSTEM,    /* the disk, memory or another resource failed */
    TABCAP_ERROR_TIMEOUT,   /* the option "timeout" ran out */
    TABCAP_ERROR_CANCELLED, /* a token was cancelled */
} tabcap_status;

/* Every call that takes one fills it, also when it succeeds. */
typedef struct tabcap_error {
    tabcap_status status;
    char message[2048];
} tabcap_error;

/* Cancelling. A token stops the calls whose options name it, now and later. A cancelled run
 * releases its keys and still finishes its files. */

typedef struct tabcap_token tabcap_token;

tabcap_token *tabcap_token_new(void);

/* Any thread, a log callback or a signal handler may call this. */
void tabcap_token_cancel(tabcap_token *token);

/* Once no call uses it. */
void tabcap_token_free(tabcap_token *token);

/* Options. Any number of calls may share a set that nobody changes meanwhile. */

typedef struct tabcap_options tabcap_options;

typedef enum tabcap_log_kind {
    TABCAP_LOG_PAGE, /* from the page: "[log] hello", "[page error] ...", "[http 404] ..." */
    TABCAP_LOG_NOTE, /* from tabcap, about its work */
} tabcap_log_kind;

/* A slow callback delays only later lines. It must not close the page. */
typedef void tabcap_log_callback(void *context, tabcap_log_kind kind, const char *line);

tabcap_options *tabcap_options_new(void);

/* Sets an option as the command's flag of that name would: "viewport" to "390x844", "gpu" to
 * "false". Each use of a repeatable one adds a value. "tabcap open --help" lists under Page and Run
 * what tabcap_open takes, and "tabcap run --help" under Run what tabcap_run takes. */
bool tabcap_options_set(tabcap_options *options, const char *name, const char *value,
                        tabcap_error *error);

/* Without a callback, lines are discarded. */
void tabcap_options_set_log(tabcap_options *options, tabcap_log_callback *callback, void *context);

void tabcap_options_set_token(tabcap_options *options, const tabcap_token *token);

void tabcap_options_free(tabcap_options *options);

/* Pages. Any threads may use one at once, and several may be open. */

typedef struct tabcap_page tabcap_page;

/* Starts the app's server and a browser, and loads the page. Until tabcap_close returns, the log
 * callback gets the lines that belong to no run, on a thread of the library's. */
tabcap_page *tabcap_open(const tabcap_options *options, tabcap_error *error);

/* Runs `code` once, as a module, in the document that the page has now, with the captures that the
 * options ask for; NULL code only captures. The log callback gets the script's own lines, on this
 * thread. Runs may overlap, but input and each kind of capture serve one at a time.
 *
 * Also after a failure, `*json` is {schemaVersion, ok, error, errorKind, artifacts, ...} as under
 * the command's --json, less the logs. Its `error` has a script's whole stack. */
bool tabcap_run(tabcap_page *page, const char *code, const tabcap_options *options, char **json,
                tabcap_error *error);

/* The same for a file, whose relative imports start beside it. */
bool tabcap_run_file(tabcap_page *page, const char *path, const tabcap_options *options,
                     char **json, tabcap_error *error);

/* Records a video, and any other captures of the options, across any number of runs. */
bool tabcap_record_start(tabcap_page *page, const char *path, const tabcap_options *options,
                         tabcap_error *error);
bool tabcap_record_stop(tabcap_page *page, char **json, tabcap_error *error);

/* Finishes the page's own files, ends the browser and the server, and frees the page, also when it
 * fails. No other call may be using the page: cancel those and wait for them first. */
bool tabcap_close(tabcap_page *page, char **json, tabcap_error *error);

/* The encoder: pictures at any times in, a video at a constant rate out. One thread at a time. */

typedef struct tabcap_video tabcap_video;

/* The path ends in .mp4, .webm or .gif. The options "record-fps" and "record-quality" count. */
tabcap_video *tabcap_video_open(const char *path, int width, int height,
                                const tabcap_options *options, tabcap_error *error);

/* Adds a JPEG or PNG picture that shows from `at_us` on, scaled to fit. Times must not go back. */
void tabcap_video_add_picture(tabcap_video *video, int64_t at_us, const void *image,
                              size_t size_bytes);

void tabcap_video_add_chapter(tabcap_video *video, int64_t at_us, const char *name);

/* Ends the video at `duration_us`, and gives the file its name. Call it once at most. */
bool tabcap_video_finish(tabcap_video *video, int64_t duration_us, tabcap_error *error);

/* Discards the file unless it was finished. */
void tabcap_video_free(tabcap_video *video);

/* Heap snapshots. Threads may share one. Each answer is the JSON of the "tabcap heap" command of
 * that name, with at most `top` rows in a list, or all for 0. */

typedef struct tabcap_heap tabcap_heap;

/* Reads V8's format or the decoded one, gzipped or not. Of the options, the token counts. */
tabcap_heap *tabcap_heap_read(const char *path, const tabcap_options *options, tabcap_error *error);

char *tabcap_heap_summary(const tabcap_heap *heap, size_t top, tabcap_error *error);
char *tabcap_heap_retainers(const tabcap_heap *heap, const char *class_name, size_t top,
                            tabcap_error *error);
char *tabcap_heap_diff(const tabcap_heap *before, const tabcap_heap *after, size_t top,
                       tabcap_error *error);

/* Writes the decoded form, less the nodes that retain under `min_retained_bytes`. */
bool tabcap_heap_decode(const tabcap_heap *heap, const char *path, uint64_t min_retained_bytes,
                        tabcap_error *error);

void tabcap_heap_free(tabcap_heap *heap);

/* Performance traces and CPU profiles. Threads may share one. Strings last as long as it does. */

typedef struct tabcap_trace tabcap_trace;

typedef enum tabcap_figure {
    TABCAP_FIGURE_DURATION_MS,
    TABCAP_FIGURE_FCP_MS,
    TABCAP_FIGURE_LCP_MS,
    TABCAP_FIGURE_CLS,
    TABCAP_FIGURE_WORST_INTERACTION_MS,
    TABCAP_FIGURE_BLOCKING_MS,
    TABCAP_FIGURE_FORCED_LAYOUT_MS,
    TABCAP_FIGURE_FRAMES,
    TABCAP_FIGURE_DROPPED_FRAMES,
} tabcap_figure;

/* In the original source, where there is a map. What is unknown is NULL or 0. */
typedef struct tabcap_place {
    const char *function;
    const char *file;
    int line;   /* from 1 */
    int column; /* from 1 */
} tabcap_place;

typedef struct tabcap_function {
    tabcap_place place;
    double self_ms;
    double total_ms;
} tabcap_function;

typedef struct tabcap_long_task {
    tabcap_place blamed;
    double start_ms; /* from the start of the trace */
    double duration_ms;
} tabcap_long_task;

/* Reads a trace or a .cpuprofile, gzipped or not. `source_maps` is a build's folder with its .map
 * files, or NULL. Of the options, the token counts. */
tabcap_trace *tabcap_trace_read(const char *path, const char *source_maps,
                                const tabcap_options *options, tabcap_error *error);

/* NaN if the file does not measure it. A profile has only a duration. */
double tabcap_trace_figure(const tabcap_trace *trace, tabcap_figure figure);

/* These give an item, the costliest at index 0, or false after the last. */
bool tabcap_trace_function(const tabcap_trace *trace, size_t index, tabcap_function *function);
bool tabcap_trace_long_task(const tabcap_trace *trace, size_t index, tabcap_long_task *task);

void tabcap_trace_free(tabcap_trace *trace);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
