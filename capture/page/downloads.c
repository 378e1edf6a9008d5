#include "capture/page/downloads.h"

#include <string.h>

#include "capture/page/download_folder.h"
#include "util/embed.h"
#include "util/files.h"
#include "util/json_value.h"
#include "util/json_write.h"
#include "util/queue.h"
#include "util/text.h"
#include "util/thread.h"

EMBED(downloads_source, "capture/page/downloads.js");

#define BINDING "__tabcapDownload"
#define STALL_US (3 * SECOND_US)
#define CLOSING_US (30 * SECOND_US)

enum state {
    STATE_RUNNING,
    STATE_SAVED,
    STATE_FAILED,
};

struct download {
    char *guid;
    char *name;
    double size_bytes;
    enum state state;
    char *path;   /* NULL unless it was saved on this machine */
    char *remark; /* why there is no path */
};

struct downloads {
    struct cdp_session root;
    struct logs *logs;
    bool ours; /* the browser writes where we say */
    char *scratch;
    struct download_folder folder; /* the mover's */
    struct queue *arrived;         /* of downloads to move */
    struct thread mover;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    VECTOR(struct download *) all;
    size_t asked_count; /* by the page, and yet to begin */
    int64_t last_news_us;
};

static void describe(struct buffer *out, const struct download *download)
{
    if (download->path)
        buffer_printf(out, "%s (%s)", download->path, text_bytes(download->size_bytes).text);
    else
        buffer_printf(out, "%s (%s)", download->name,
                      download->remark ? download->remark : "still running");
}

static const char *label(const struct download *download)
{
    return download->state == STATE_FAILED ? "download failed" : "download";
}

/* The line is logged first, so that whoever waits for the download finds it there. */
static void conclude(struct downloads *downloads, struct download *download, enum state state,
                     const char *path, const char *remark)
{
    struct buffer line = {0};
    pthread_mutex_lock(&downloads->lock);
    xstrset(&download->path, path);
    xstrset(&download->remark, remark);
    struct download outcome = *download;
    outcome.state = state;
    describe(&line, &outcome);
    pthread_mutex_unlock(&downloads->lock);
    logs_add(downloads->logs, &downloads->root, label(&outcome), line.data, NULL);
    buffer_free(&line);

    pthread_mutex_lock(&downloads->lock);
    download->state = state;
    pthread_cond_broadcast(&downloads->changed);
    pthread_mutex_unlock(&downloads->lock);
}

static void move_arrivals(void *context)
{
    struct downloads *downloads = context;
    for (struct download *download; (download = queue_pop(downloads->arrived, UNTIL_CLOSED));) {
        char *file = xasprintf("%s/%s", downloads->scratch, download->guid);
        char *elsewhere = xasprintf("saved on the browser's host as %s", file);
        struct error failure = {0};
        char *path = NULL;
        if (!files_is_regular(file))
            conclude(downloads, download, STATE_SAVED, NULL, elsewhere);
        else if ((path = download_folder_add(&downloads->folder, file, download->name, &failure)))
            conclude(downloads, download, STATE_SAVED, path, NULL);
        else
            conclude(downloads, download, STATE_FAILED, NULL, failure.message);
        free(path);
        free(elsewhere);
        free(file);
    }
}

/* Events */

static void on_target(void *context, const struct cdp_event *event)
{
    (void)context;
    const char *type = json_string(event->params, "type", "");
    if (!text_equals(type, "page") && !text_equals(type, "iframe"))
        return;
    cdp_send(&event->session, "Runtime.addBinding", "{name:%s}", BINDING);
    cdp_send(&event->session, "Page.addScriptToEvaluateOnNewDocument",
             "{source:%s,runImmediately:true}", downloads_source);
}

static void on_asked(void *context, const struct cdp_event *event)
{
    struct downloads *downloads = context;
    if (!text_equals(json_string(event->params, "name", ""), BINDING))
        return;
    pthread_mutex_lock(&downloads->lock);
    downloads->asked_count++;
    downloads->last_news_us = clock_now_us();
    pthread_mutex_unlock(&downloads->lock);
}

static void on_begin(void *context, const struct cdp_event *event)
{
    struct downloads *downloads = context;
    const char *guid = json_string(event->params, "guid", "/");
    /* It names a file, and a remote browser may say anything. */
    if (strchr(guid, '/'))
        return;
    struct download *download = xalloc(sizeof *download);
    download->guid = xstrdup(guid);
    download->name = xstrdup(json_string(event->params, "suggestedFilename", ""));
    pthread_mutex_lock(&downloads->lock);
    VECTOR_PUSH(&downloads->all, download);
    downloads->asked_count -= downloads->asked_count > 0;
    downloads->last_news_us = clock_now_us();
    pthread_mutex_unlock(&downloads->lock);
}

static void on_progress(void *context, const struct cdp_event *event)
{
    struct downloads *downloads = context;
    const char *state = json_string(event->params, "state", "");
    struct download *download = NULL;
    pthread_mutex_lock(&downloads->lock);
    for (size_t i = downloads->all.count; !download && i-- > 0;) {
        if (text_equals(downloads->all.items[i]->guid, json_string(event->params, "guid", "")))
            download = downloads->all.items[i];
    }
    double size_bytes = json_number(event->params, "receivedBytes", 0);
    bool running = download && download->state == STATE_RUNNING && !download->remark;
    if (running && (size_bytes > download->size_bytes || !text_equals(state, "inProgress"))) {
        download->size_bytes = size_bytes;
        downloads->last_news_us = clock_now_us();
    }
    if (running && text_equals(state, "completed"))
        download->remark = xstrdup("being moved");
    pthread_mutex_unlock(&downloads->lock);
    if (!running || text_equals(state, "inProgress"))
        return;
    if (!text_equals(state, "completed"))
        conclude(downloads, download, STATE_FAILED, NULL, "cancelled or interrupted");
    else if (downloads->ours)
        queue_push_take(downloads->arrived, download, 0);
    else
        conclude(downloads, download, STATE_SAVED, NULL, "saved in the browser's own folder");
}

static void keep(void *download)
{
    (void)download;
}

struct downloads *downloads_new(struct cdp *cdp, const struct page_options *options,
                                const struct target_scope *scope, const char *scratch,
                                struct logs *logs)
{
    static const struct cdp_handler of_ours[] = {
        {TARGET_ATTACHED, on_target},
        {"Runtime.bindingCalled", on_asked},
        {"Browser.downloadWillBegin", on_begin},
        {"Browser.downloadProgress", on_progress},
        {0},
    };
    static const struct cdp_handler of_others[] = {
        {"Page.downloadWillBegin", on_begin},
        {"Page.downloadProgress", on_progress},
        {0},
    };
    struct downloads *downloads = xalloc(sizeof *downloads);
    *downloads = (struct downloads){
        .root = cdp_session(cdp, ""),
        .logs = logs,
        .ours = !options->attach,
        .scratch = xasprintf("%s/downloads", scratch),
        .arrived = queue_new(SIZE_MAX, keep),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    download_folder_init(&downloads->folder, options->download_dir);
    thread_start(&downloads->mover, "tabcap-download", move_arrivals, downloads);
    cdp_listen(cdp, NULL, downloads->ours ? of_ours : of_others, downloads);
    struct buffer context = {0};
    if (*scope->context_id)
        json_write(&context, ",browserContextId:%s", scope->context_id);
    /* Under names of the page's choice, Chromium would write one file over another. */
    if (downloads->ours)
        cdp_send(&downloads->root, "Browser.setDownloadBehavior",
                 "{behavior:'allowAndName',downloadPath:%s,eventsEnabled:true%p}",
                 downloads->scratch, buffer_text(&context));
    buffer_free(&context);
    return downloads;
}

size_t downloads_count(struct downloads *downloads)
{
    pthread_mutex_lock(&downloads->lock);
    size_t count = downloads->all.count;
    pthread_mutex_unlock(&downloads->lock);
    return count;
}

/* Needs the lock. */
static bool is_busy(struct downloads *downloads, size_t skipped)
{
    if (clock_now_us() > downloads->last_news_us + STALL_US) {
        downloads->asked_count = 0;
        return false;
    }
    bool busy = downloads->asked_count > 0;
    for (size_t i = skipped; !busy && i < downloads->all.count; i++)
        busy = downloads->all.items[i]->state == STATE_RUNNING;
    return busy;
}

void downloads_await(struct downloads *downloads, size_t skipped, struct wait wait)
{
    pthread_mutex_lock(&downloads->lock);
    while (is_busy(downloads, skipped) &&
           wait_on(wait, &downloads->changed, &downloads->lock, NULL))
        continue;
    pthread_mutex_unlock(&downloads->lock);
}

cJSON *downloads_describe(struct downloads *downloads, size_t skipped, struct buffer *text)
{
    static const char *const states[] = {"running", "saved", "failed"};
    pthread_mutex_lock(&downloads->lock);
    cJSON *list = cJSON_CreateArray();
    for (size_t i = skipped; i < downloads->all.count; i++) {
        const struct download *download = downloads->all.items[i];
        buffer_printf(text, "%s: ", label(download));
        describe(text, download);
        buffer_putc(text, '\n');
        cJSON_AddItemToArray(list, json_make("{name:%s,state:%s,path:%s,sizeBytes:%f}",
                                             download->name, states[download->state],
                                             download->path, download->size_bytes));
    }
    pthread_mutex_unlock(&downloads->lock);
    return list;
}

void downloads_free(struct downloads *downloads)
{
    if (!downloads)
        return;
    if (downloads->ours)
        downloads_await(downloads, 0, wait_for(CLOSING_US));
    cdp_unlisten(downloads->root.cdp, downloads);
    queue_close(downloads->arrived);
    thread_join(&downloads->mover);
    for (size_t i = 0; i < downloads->all.count; i++) {
        struct download *download = downloads->all.items[i];
        if (downloads->ours && download->state == STATE_RUNNING)
            conclude(downloads, download, STATE_FAILED, NULL, "unfinished when the page closed");
        free(download->guid);
        free(download->name);
        free(download->path);
        free(download->remark);
        free(download);
    }
    free(downloads->all.items);
    queue_free(downloads->arrived);
    download_folder_free(&downloads->folder);
    free(downloads->scratch);
    free(downloads);
}
