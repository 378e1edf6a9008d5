/* --coverage: which JavaScript ran and which CSS rules applied, in the window, its frames and its
 * workers. Pop-ups are left out: when one closes, V8 stops counting for its whole process. */
#include "capture/sources/coverage_log.h"
#include "capture/sources/live_maps.h"
#include "capture/sources/source.h"
#include "util/embed.h"
#include "util/json_value.h"
#include "util/text.h"

EMBED(coverage_hold_source, "capture/sources/coverage.js");

#define TAKE_EVENT "tabcap.takeCoverage"
#define FROM_LOAD "--coverage must begin before the page loads, so "

struct covered_target {
    struct cdp_session session;
    bool has_document;
};

struct coverage_capture {
    struct capture *capture;
    struct outfile *file;
    struct cdp *cdp;
    /* These two are the handlers' while they listen. */
    VECTOR(struct covered_target) targets;
    struct coverage_log log;
    struct coverage coverage;
};

static const char *coverage_path(const struct capture *capture)
{
    return capture->shared->coverage;
}

static bool coverage_open(void *self, struct capture *capture, struct source_file file,
                          struct error *err)
{
    if (!capture->page_options && !capture->is_of_session)
        return error_set(err, ERROR_USAGE, FROM_LOAD "give it to \"tabcap open\"");
    if (capture->run->find_leaks)
        return error_set(err, ERROR_USAGE,
                         "--coverage keeps objects alive, so it cannot go with --find-leaks");
    if (capture->run->evidence)
        return error_set(err, ERROR_USAGE, "--coverage is not redacted, so no bundle can hold it");
    struct coverage_capture *source = self;
    *source =
        (struct coverage_capture){capture, outfile_open(file.path, OUTFILE_GZIP_BY_NAME, err)};
    return source->file;
}

static const struct covered_target *find_target(const struct coverage_capture *source,
                                                const struct cdp_session *session)
{
    for (size_t i = source->targets.count; i-- > 0;) {
        if (text_equals(source->targets.items[i].session.id, session->id))
            return &source->targets.items[i];
    }
    return NULL;
}

static void start_counting(const struct covered_target *target)
{
    const struct cdp_session *session = &target->session;
    cdp_send(session, "Profiler.enable", "{}");
    cdp_send(session, "Profiler.startPreciseCoverage", "{callCount:false,detailed:true}");
    cdp_send(session, "Debugger.enable", "{}");
    cdp_send(session, "Debugger.setSkipAllPauses", "{skip:%i}", !target->has_document);
    if (!target->has_document)
        return;
    cdp_send(session, "DOM.enable", "{}");
    cdp_send(session, "CSS.enable", "{}");
    cdp_send(session, "CSS.startRuleUsageTracking", "{}");
    cdp_send(session, "Page.addScriptToEvaluateOnNewDocument",
             "{source:%s,worldName:'tabcap-coverage'}", coverage_hold_source);
}

static void on_take(void *context, const struct cdp_event *event)
{
    (void)event;
    struct coverage_capture *source = context;
    for (size_t i = 0; i < source->targets.count; i++) {
        const struct covered_target *target = &source->targets.items[i];
        coverage_log_take(&source->log, &target->session, CODE_JS);
        if (target->has_document)
            coverage_log_take(&source->log, &target->session, CODE_CSS);
    }
}

static void on_attached(void *context, const struct cdp_event *event)
{
    struct coverage_capture *source = context;
    const char *type = json_string(event->params, "type", "");
    struct covered_target target = {event->session, text_equals(type, "iframe")};
    if (!target.has_document && !text_ends_with(type, "worker"))
        return;
    VECTOR_PUSH(&source->targets, target);
    start_counting(&target);
}

static void on_code_event(void *context, const struct cdp_event *event)
{
    struct coverage_capture *source = context;
    if (!find_target(source, &event->session))
        return;
    if (text_equals(event->method, "Debugger.scriptParsed"))
        coverage_log_add_script(&source->log, event);
    else if (text_equals(event->method, "CSS.styleSheetAdded"))
        coverage_log_add_sheet(&source->log, event);
    else if (text_equals(event->method, "CSS.styleSheetRemoved"))
        coverage_log_remove_sheet(&source->log, event);
    else
        coverage_log_leave_document(&source->log, &event->session);
}

/* A document's frames and workers go with it. An app's own `debugger` statement gets here too. */
static void on_paused(void *context, const struct cdp_event *event)
{
    struct coverage_capture *source = context;
    if (!find_target(source, &event->session) ||
        endless_loops_is_pausing(page_loops(source->capture->page)))
        return;
    const cJSON *frame = cJSON_GetArrayItem(json_get(event->params, "callFrames"), 0);
    if (text_equals(json_string(frame, "functionName", ""), "tabcapHoldDocument"))
        on_take(source, event);
    cdp_send(&event->session, "Debugger.resume", "{}");
}

static bool coverage_start(void *self, struct wait wait, struct error *err)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_attached},
        {"Debugger.scriptParsed", on_code_event},
        {"CSS.styleSheetAdded", on_code_event},
        {"CSS.styleSheetRemoved", on_code_event},
        {"Runtime.executionContextsCleared", on_code_event},
        {"Debugger.paused", on_paused},
        {TAKE_EVENT, on_take},
        {0},
    };
    struct coverage_capture *source = self;
    struct covered_target window = {page_session(source->capture->page), .has_document = true};
    source->cdp = window.session.cdp;
    if (page_options(source->capture->page)->attach)
        return error_set(err, ERROR_USAGE, FROM_LOAD "it cannot go with --attach");
    VECTOR_PUSH(&source->targets, window);
    cdp_listen(source->cdp, NULL, handlers, source);
    start_counting(&window);
    /* CSS.enable takes its time, and nothing is tracked until it is done. */
    return cdp_call(&window.session, wait, NULL, err, "CSS.enable", "{}") ||
           error_context(err, "starting coverage");
}

/* Before the CPU profiler stops, which ends V8's counting too. */
static void coverage_stop(void *self)
{
    struct cdp_session browser = cdp_session(((struct coverage_capture *)self)->cdp, "");
    cdp_emit(&browser, TAKE_EVENT, "{}");
}

static void note_unknown(const struct coverage_capture *source, struct intern *unknown)
{
    struct intern known = {0};
    for (size_t i = 0; i < source->coverage.entries.count; i++) {
        const char *url = source->coverage.entries.items[i]->url;
        intern_add(&known, url, strlen(url));
    }
    const char *first = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < intern_count(unknown); i++) {
        const char *url = intern_key(unknown, i, NULL);
        if (intern_find(&known, url, strlen(url)) == INTERN_NONE && count++ == 0)
            first = url;
    }
    if (count)
        log_queue_write(source->capture->log_queue, LINE_NOTE,
                        "%s leaves out %zu file%s whose worker, frame or element went away before "
                        "it could be asked, such as %s",
                        outfile_path(source->file), count, count == 1 ? "" : "s", first);
    intern_free(&known);
}

static bool coverage_collect(void *self, struct error *err)
{
    struct coverage_capture *source = self;
    const struct page *page = source->capture->page;
    const struct cdp_session window = page_session(page);
    if (!source->targets.count)
        return false;
    /* Nobody will resume a page that pauses from now on. */
    bool ok = cdp_call(&window, wait_for(PAGE_PATIENCE_US), NULL, err, "Debugger.setSkipAllPauses",
                       "{skip:true}");
    cdp_unlisten(source->cdp, source);
    for (size_t i = 0; i < source->targets.count; i++)
        cdp_send(&source->targets.items[i].session, "Debugger.setSkipAllPauses", "{skip:true}");
    struct intern unknown = {0};
    if (ok)
        coverage_log_read(&source->log, page, &source->coverage, &unknown);
    coverage_log_free(&source->log);
    note_unknown(source, &unknown);
    intern_free(&unknown);
    source->coverage.base = live_maps_base(page);
    return ok;
}

static bool coverage_finish(void *self, cJSON **artifact, struct error *err)
{
    struct coverage_capture *source = self;
    json_set(artifact, "entryCount:%zu", source->coverage.entries.count);
    return coverage_write(&source->coverage, source->file, err) &&
           outfile_finish(source->file, err);
}

static void coverage_capture_free(void *self)
{
    struct coverage_capture *source = self;
    outfile_free(source->file);
    coverage_free(&source->coverage);
    free(source->targets.items);
}

const struct source_type coverage_source = {
    .name = "coverage",
    .lease = PROFILER_LEASE,
    .from_load = true,
    .size = sizeof(struct coverage_capture),
    .path = coverage_path,
    .open = coverage_open,
    .start = coverage_start,
    .stop = coverage_stop,
    .collect = coverage_collect,
    .finish = coverage_finish,
    .free = coverage_capture_free,
};
