/* --performance-trace: the browser's trace, copied event by event, with our metadata added. */
#include "capture/page/conditions.h"
#include "capture/sources/interaction_targets.h"
#include "capture/sources/log_bursts.h"
#include "capture/sources/profiled_scripts.h"
#include "capture/sources/read_ahead.h"
#include "capture/sources/source.h"
#include "capture/sources/speed_gauge.h"
#include "util/json_reader.h"
#include "util/json_value.h"
#include "util/json_write.h"
#include "util/outfile.h"
#include "util/queue.h"
#include "util/text.h"

/* The handover takes as long as the browser needs to turn the events into JSON, so these are the
 * categories of DevTools' Performance panel less those that it does not draw: "v8", which doubles
 * every call, and the copies of all scripts. Nor is V8 asked for its rundown of scripts, with which
 * Profiler.start crashes the renderer: we write the part of it that DevTools needs. */
#define CONFIG                                                                                \
    "{recordMode:'recordUntilFull',traceBufferSizeInKb:%d,excludedCategories:['*'],"          \
    "includedCategories:['blink.console','blink.user_timing','loading','navigation',"         \
    "'rail','devtools.timeline','v8.execute','cppgc',"                                        \
    "'disabled-by-default-devtools.timeline','disabled-by-default-devtools.timeline.frame',"  \
    "'disabled-by-default-devtools.timeline.stack','disabled-by-default-layout_shift.debug'," \
    "'disabled-by-default-v8.cpu_profiler']}"
#define BUFFER_KB 1200000
#define CHECK_PERIOD_US (200 * MILLISECOND_US)
/* The browser turns the whole trace into JSON before it hands over the first byte. */
#define PATIENCE_US (600 * SECOND_US)

struct tracer {
    struct capture *capture;
    struct outfile *file;
    const char *shown_path;
    struct cdp_session session;
    struct queue *completions; /* the parameters of Tracing.tracingComplete */
    bool running;
    struct log_bursts bursts;
    struct speed_gauge gauge;
    struct profiled_scripts scripts;
    cJSON *script_event; /* the first that names a script */
    struct interaction_targets targets;
    struct buffer metadata; /* the browser's members */
    size_t event_count;
    struct error loss; /* why events are missing */
};

static const char *tracer_path(const struct capture *capture)
{
    return capture->run->performance_trace;
}

static void discard_json(void *json)
{
    cJSON_Delete(json);
}

static bool tracer_open(void *self, struct capture *capture, struct source_file file,
                        struct error *err)
{
    struct tracer *tracer = self;
    *tracer = (struct tracer){capture, outfile_open(file.path, OUTFILE_GZIP_BY_NAME, err),
                              file.shown, .completions = queue_new(0, discard_json)};
    return tracer->file;
}

static void on_complete(void *context, const struct cdp_event *event)
{
    struct tracer *tracer = context;
    queue_push_take(tracer->completions, cJSON_Duplicate(event->params, true), 1);
}

static bool tracer_start(void *self, struct wait wait, struct error *err)
{
    static const struct cdp_handler handlers[] = {{"Tracing.tracingComplete", on_complete}, {0}};
    struct tracer *tracer = self;
    /* Only a trace that was started on the window says which frames are the page's. */
    tracer->session = page_session(tracer->capture->page);
    cdp_listen(tracer->session.cdp, tracer->session.id, handlers, tracer);
    log_bursts_start(&tracer->bursts, tracer->capture, LOG_BURSTS_OF_TRACER);
    tracer->running = cdp_call(&tracer->session, wait, NULL, err, "Tracing.start",
                               "{transferMode:'ReturnAsStream',traceConfig:" CONFIG "}", BUFFER_KB);
    speed_gauge_start(&tracer->gauge, tracer->capture->page);
    return tracer->running || error_context(err, "starting the trace");
}

static void tracer_stop(void *self)
{
    struct tracer *tracer = self;
    speed_gauge_stop(&tracer->gauge);
    /* Also after a start that we gave up on, which may yet succeed. */
    cdp_send(&tracer->session, "Tracing.end", "{}");
}

static bool is_attached(const struct tracer *tracer)
{
    size_t count;
    struct target *targets = targets_list(page_targets(tracer->capture->page), &count);
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found = found || text_equals(targets[i].session.id, tracer->session.id);
    free(targets);
    return found;
}

static cJSON *await_completion(struct tracer *tracer, struct error *err)
{
    struct cdp_session browser = cdp_session(tracer->session.cdp, "");
    struct wait wait = wait_for(PATIENCE_US);
    while (wait_check(wait, err) && cdp_check(&browser, err)) {
        cJSON *completion = queue_pop(tracer->completions, wait_within(wait, CHECK_PERIOD_US));
        if (completion)
            return completion;
        if (!is_attached(tracer))
            error_set(err, ERROR_BROWSER, "the page was closed");
        if (err->code)
            break;
        progress_step(&tracer->capture->progress, "waiting for the trace", 0, NULL);
    }
    error_prefix(err, "waiting for the trace");
    return NULL;
}

static void note_scripts(struct tracer *tracer, const char *event)
{
    profiled_scripts_scan(&tracer->scripts, event);
    if (tracer->script_event)
        return;
    char *object = xstrdup(event + strspn(event, ",\n"));
    tracer->script_event = json_parse(object, strlen(object));
    free(object);
}

static bool copy_events(struct tracer *tracer, struct json_reader *reader, struct error *err)
{
    struct buffer event = {0};
    bool ok = true;
    for (json_enter_array(reader); ok && json_next_item(reader); tracer->event_count++) {
        buffer_puts(&event, tracer->event_count ? ",\n" : "\n");
        if (!json_read_raw(reader, &event))
            break;
        if (strstr(event.data, "\"scriptId\""))
            note_scripts(tracer, event.data);
        interaction_targets_scan(&tracer->targets, event.data);
        ok = outfile_drain(tracer->file, &event, err);
    }
    buffer_free(&event);
    return ok;
}

static void keep_metadata(struct tracer *tracer, struct json_reader *reader)
{
    json_enter_object(reader);
    for (struct json_text key; json_next_key(reader, &key);) {
        size_t whole = tracer->metadata.size;
        json_write(&tracer->metadata, ",%s:", key.data);
        if (!json_read_raw(reader, &tracer->metadata))
            buffer_truncate(&tracer->metadata, whole);
    }
}

/* A stream that breaks off costs only the events that it still held. */
static bool copy_stream(struct tracer *tracer, const char *handle, struct error *err)
{
    struct read_ahead *stream = read_ahead_new(&tracer->session, handle);
    struct json_reader *reader = json_reader_new(read_ahead_source(stream));
    bool ok = true;
    json_enter_object(reader);
    for (struct json_text key; ok && json_next_key(reader, &key);) {
        if (json_text_is(key, "traceEvents"))
            ok = copy_events(tracer, reader, err);
        else if (json_text_is(key, "metadata"))
            keep_metadata(tracer, reader);
        else
            json_skip(reader);
    }
    json_reader_check(reader, tracer->event_count ? &tracer->loss : err);
    json_reader_free(reader);
    read_ahead_free(stream);
    return !err->code;
}

static void write_rundown(struct tracer *tracer, const struct script_maps *maps, struct buffer *out)
{
    cJSON *reply;
    cdp_call(&tracer->session, wait_for(SECOND_US), &reply, NULL, "Runtime.getIsolateId", "{}");
    struct target window = targets_window(page_targets(tracer->capture->page));
    struct rundown_place place = {
        .pid = json_number(tracer->script_event, "pid", 0),
        .tid = json_number(tracer->script_event, "tid", 0),
        .at_us = json_number(tracer->script_event, "ts", 0),
        .frame_id = window.id,
        .isolate_id = strtoull(json_string(reply, "id", "0"), NULL, 16),
    };
    tracer->event_count += script_maps_write_rundown(maps, &place, out);
    cJSON_Delete(reply);
}

static bool write_ending(struct tracer *tracer, struct error *err)
{
    struct script_maps *maps = profiled_scripts_maps(&tracer->scripts, tracer->capture->page);
    const struct capture *capture = tracer->capture;
    int64_t start_us = capture->start_us ? capture->start_us + capture->real_lead_us +
                                               page_browser_clock(capture->page)->offset_us
                                         : 0;
    struct buffer ending = {0};
    write_rundown(tracer, maps, &ending);
    buffer_puts(&ending, "\n],");
    json_write(&ending, "metadata:{tabcap:{schemaVersion:%d,dataLoss:%i,startUs:%lld,nodeNames:",
               SCRIPT_MAPS_SCHEMA_VERSION, tracer->loss.code != ERROR_NONE, (long long)start_us);
    interaction_targets_write(&tracer->targets, &tracer->session, &ending);
    cJSON *conditions = conditions_describe(page_conditions(capture->page));
    if (page_clock_is_virtual(page_clock(capture->page)))
        json_write(&ending, ",virtualClock:true");
    json_write(&ending, ",machineSpeed:%.1f,conditions:", speed_gauge_finish(&tracer->gauge));
    json_write_tree(&ending, conditions);
    cJSON_Delete(conditions);
    json_write(&ending, "}%p,sourceMaps:", buffer_text(&tracer->metadata));
    script_maps_write(maps, &ending);
    buffer_puts(&ending, "}}\n");
    bool ok = outfile_drain(tracer->file, &ending, err);
    buffer_free(&ending);
    script_maps_free(maps);
    return ok;
}

static bool tracer_collect(void *self, struct error *err)
{
    static const char opening[] = "{\"traceEvents\":[";
    struct tracer *tracer = self;
    log_bursts_stop(&tracer->bursts);
    cJSON *completion = tracer->running ? await_completion(tracer, err) : NULL;
    cdp_unlisten(tracer->session.cdp, tracer);
    if (json_bool(completion, "dataLossOccurred"))
        error_set(&tracer->loss, ERROR_BROWSER, "the browser's trace buffer overflowed");
    bool ok = completion && outfile_write(tracer->file, opening, strlen(opening), err) &&
              copy_stream(tracer, json_string(completion, "stream", ""), err) &&
              write_ending(tracer, err);
    cJSON_Delete(completion);
    return ok;
}

static bool tracer_finish(void *self, cJSON **artifact, struct error *err)
{
    struct tracer *tracer = self;
    if (!outfile_finish(tracer->file, err))
        return false;
    if (tracer->loss.code)
        log_queue_write(tracer->capture->log_queue, LINE_NOTE, "%s lacks some events: %s",
                        tracer->shown_path, tracer->loss.message);
    json_set(artifact, "eventCount:%zu,dataLoss:%i", tracer->event_count,
             tracer->loss.code != ERROR_NONE);
    return true;
}

static void tracer_free(void *self)
{
    struct tracer *tracer = self;
    speed_gauge_finish(&tracer->gauge);
    outfile_free(tracer->file);
    queue_free(tracer->completions);
    profiled_scripts_free(&tracer->scripts);
    cJSON_Delete(tracer->script_event);
    interaction_targets_free(&tracer->targets);
    buffer_free(&tracer->metadata);
}

const struct source_type tracer_source = {
    .name = "performanceTrace",
    .lease = "the tracer",
    /* An interaction is traced only when its frame has reached the screen, after the next began. */
    .last_paints = 2,
    .size = sizeof(struct tracer),
    .path = tracer_path,
    .open = tracer_open,
    .start = tracer_start,
    .stop = tracer_stop,
    .collect = tracer_collect,
    .finish = tracer_finish,
    .free = tracer_free,
};
