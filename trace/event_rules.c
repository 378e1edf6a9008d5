/* The trace events that matter, and what is kept of each. The rules follow DevTools' handlers. */
#include <math.h>

#include "trace/event.h"
#include "trace/json_field.h"
#include "trace/trace_summary.h"
#include "util/text.h"

/* A shorter call is never what made a task long, so its function is not worth reading. */
#define NOTABLE_CALL_US 1000
#define LONGEST_SCRIPT_EVENT_BYTES 8192

/* For arguments that are too many or too large for cJSON. */
static struct json_reader *open_args(const struct event *event)
{
    return json_reader_from_memory(buffer_text(&event->args), event->args.size);
}

static uint32_t read_span_frame(struct event *event, enum span_role role)
{
    bool call =
        role == SPAN_SCRIPT && (event->phase == 'B' || event->duration_us >= NOTABLE_CALL_US);
    if (!call && role != SPAN_LAYOUT)
        return NO_FRAME;
    struct json_reader *args = open_args(event);
    bool found = call ? field_seek(args, "data")
                      : field_seek(args, "beginData") && field_seek(args, "stackTrace") &&
                            field_array(args) && json_next_item(args);
    if (found)
        frame_fields_read(&event->fields, args);
    json_reader_free(args);
    if (!found || !event->fields.url.size)
        return NO_FRAME;
    return call_frames_add(&event->trace->frames, &event->fields, 1);
}

void event_add_span(struct event *event, enum work_kind kind, enum span_role role)
{
    uint32_t number = event_thread(event);
    struct thread *thread = &event->trace->threads.items[number];
    if (event->phase == 'E' && thread->open_spans.count) {
        struct span *span =
            &thread->spans.items[thread->open_spans.items[--thread->open_spans.count]];
        span->duration_us = fmax(event->at_us - span->start_us, 0);
    }
    if (event->phase != 'X' && event->phase != 'B')
        return;
    if (role == SPAN_TASK && event->duration_us > LONG_TASK_US && event->cpu_us > 0) {
        thread->long_tasks_us += event->duration_us;
        thread->long_tasks_cpu_us += event->cpu_us;
    }
    FIELD_PUSH(
        event->reader, &thread->spans,
        (struct span){event->at_us, event->duration_us, read_span_frame(event, role), kind, role});
    if (event->phase == 'B')
        FIELD_PUSH(event->reader, &thread->open_spans, thread->spans.count - 1);
}

static void keep_span(struct event *event)
{
    event_add_span(event, event->rule->kind, event->rule->role);
}

static void keep_samples(struct event *event)
{
    struct trace_file *trace = event->trace;
    uint32_t number = event_id_number(event, &event->sampling_ids);
    if (number == trace->samplings.count)
        VECTOR_PUSH(&trace->samplings, (struct sampling){0});
    struct sampling *sampling = &trace->samplings.items[number];
    struct json_reader *args = open_args(event);
    if (field_seek(args, "data") && field_object(args)) {
        for (struct json_text key; json_next_key(args, &key);)
            sampling_read_member(sampling, &trace->frames, args, key);
    }
    if (event->args.size && !json_reader_check(args, NULL))
        json_reader_fail(event->reader, "cannot read the samples of the event that ends");
    json_reader_free(args);
    /* Chunks come from the profiler's own thread, so only the first event names the right one. */
    if (!text_equals(event->rule->name, "ProfileChunk")) {
        sampling->has_thread = true;
        sampling->thread = event_thread(event);
    }
    if (text_equals(event->rule->name, "Profile"))
        sampling->start_us = event->at_us;
}

static void keep_thread_name(struct event *event, const cJSON *args)
{
    uint32_t number = event_thread(event);
    struct thread *thread = &event->trace->threads.items[number];
    thread->system_name = event_string(event, args, "name");
    thread->is_renderer_main = text_equals(json_string(args, "name", NULL), "CrRendererMain");
}

static void keep_worker(struct event *event, const cJSON *args)
{
    double tid = event_number(args, "data.workerThreadId", event->tid);
    event->tid = fabs(tid) < INT32_MAX ? (int)tid : event->tid;
    uint32_t number = event_thread(event);
    event->trace->threads.items[number].worker_url = event_string(event, args, "data.url");
}

/* Another category has events of this name with each script's whole text. Those that tabcap adds
 * name no context, and need not be on the script's thread. */
static void keep_script(struct event *event)
{
    if (event->args.size > LONGEST_SCRIPT_EVENT_BYTES ||
        !strstr(buffer_text(&event->args), "executionContextId"))
        return;
    cJSON *args = json_parse(event->args.data, event->args.size);
    struct script_key key = {event_thread(event), event_node(event, args, "data.scriptId").id};
    const char *url = json_string(args, "data.sourceUrl", json_string(args, "data.url", ""));
    string_map_set(&event->trace->script_urls, &key, sizeof key,
                   trace_file_keep(event->trace, url));
    cJSON_Delete(args);
}

static void keep_frame_process(struct event *event, const cJSON *frame)
{
    double pid = event_number(frame, "processId", event->pid);
    if (frame && fabs(pid) < INT32_MAX)
        FIELD_PUSH(event->reader, &event->trace->frame_processes,
                   (struct frame_process){event_string(event, frame, "frame"),
                                          event_string(event, frame, "url"), (int)pid});
}

static void keep_commit(struct event *event, const cJSON *args)
{
    keep_frame_process(event, json_get(args, "data"));
}

static bool is_main_frame(const cJSON *frame)
{
    if (!json_get(frame, "isOutermostMainFrame"))
        return !*json_string(frame, "parent", "") && *json_string(frame, "url", "");
    return json_bool(frame, "isOutermostMainFrame") &&
           !cJSON_IsFalse(json_get(frame, "isInPrimaryMainFrame"));
}

static void keep_tracing_start(struct event *event, const cJSON *args)
{
    event->tracing_started_us = event->at_us;
    bool found = false;
    const cJSON *frame;
    cJSON_ArrayForEach (frame, json_get(args, "data.frames")) {
        keep_frame_process(event, frame);
        if (found || !is_main_frame(frame))
            continue;
        found = json_bool(frame, "isInPrimaryMainFrame");
        event->trace->main_frame = event_string(event, frame, "frame");
        event->trace->main_url = event_string(event, frame, "url");
    }
}

static void keep_navigation(struct event *event, const cJSON *args)
{
    bool soft = text_equals(event->rule->name, "SoftNavigationStart");
    struct navigation navigation = {event->at_us, event_string(event, args, "frame"),
                                    event_string(event, args, "data.navigationId"),
                                    event_string(event, args, "data.documentLoaderURL"), soft};
    if (soft || navigation.url)
        FIELD_PUSH(event->reader, &event->trace->navigations, navigation);
}

static struct async_edge async_edge(struct event *event)
{
    buffer_puts(&event->id, buffer_text(&event->name));
    return (struct async_edge){.at_us = event->at_us,
                               .order = event->trace->event_count,
                               .key = event_id_number(event, &event->async_keys),
                               .thread = event_thread(event),
                               .is_begin = event->phase == 'b'};
}

static void keep_input(struct event *event, const cJSON *args)
{
    const cJSON *data = json_get(args, "data");
    double input_ms = event_number(data, "timeStamp", 0);
    struct async_edge edge = async_edge(event);
    edge.name = event_string(event, data, "type");
    edge.interaction_id = event_number(data, "interactionId", 0);
    edge.handlers_start_us = (event_number(data, "processingStart", input_ms) - input_ms) * 1000;
    edge.handlers_end_us = (event_number(data, "processingEnd", input_ms) - input_ms) * 1000;
    edge.commit_us = (event_number(data, "commitFinishTime", INFINITY) - input_ms) * 1000;
    edge.target = event_node(event, data, "nodeId");
    bool counts = edge.interaction_id != 0 && event_number(data, "duration", 1) >= 1;
    if (event->phase == 'e' || (edge.is_begin && counts))
        FIELD_PUSH(event->reader, &event->trace->interaction_edges, edge);
}

void event_keep_user_timing(struct event *event)
{
    struct trace_file *trace = event->trace;
    uint32_t name = trace_file_keep(trace, buffer_text(&event->name));
    if (strchr("IiR", event->phase)) {
        FIELD_PUSH(event->reader, &trace->marks,
                   (struct mark){event->at_us, event_thread(event), name});
    } else if (event->phase == 'b' || event->phase == 'e') {
        struct async_edge edge = async_edge(event);
        edge.name = name;
        FIELD_PUSH(event->reader, &trace->measure_edges, edge);
    }
}

static void keep_frame_step(struct event *event, const cJSON *args)
{
    struct frame_event step = {event->at_us, event_number(args, "layerTreeId", NAN),
                               event_number(args, "frameSeqId", NAN), event_thread(event),
                               event->rule->kind};
    if (step.step == STEP_SET_LAYER_TREE) {
        step.layer_tree = event_number(args, "data.layerTreeId", NAN);
        step.subject = event_string(event, args, "data.frame");
    }
    bool numbered = step.step == STEP_BEGIN || step.step == STEP_DROP ||
                    text_equals(event->rule->name, "Commit");
    if ((!numbered || !isnan(step.subject)) && (step.step != STEP_DRAW || event->phase == 'I'))
        FIELD_PUSH(event->reader, &event->trace->frame_events, step);
}

static void keep_main_change(struct event *event)
{
    keep_frame_step(event, NULL);
}

static void keep_frame_commit(struct event *event, const cJSON *args)
{
    keep_frame_step(event, args);
    event_add_span(event, WORK_PAINTING, SPAN_PLAIN);
}

/* clang-format off */
#define WORK(name, work) {name, keep_span, .kind = (work)}
#define SCRIPT(name) {name, keep_span, .kind = WORK_SCRIPTING, .role = SPAN_SCRIPT}
#define LAYOUT(name) {name, keep_span, .kind = WORK_RENDERING, .role = SPAN_LAYOUT}
#define STEP(name, step) {name, .keep_parsed = keep_frame_step, .kind = (step)}
#define PAINT(name, paint) {name, .keep_parsed = event_keep_paint, .kind = (paint)}
#define MAIN_CHANGE(name) {name, keep_main_change, .kind = STEP_MAIN_CHANGE}
#define BUILT_IN(text) {.name = (text)}

const struct event_rule event_rules[] = {
    {"thread_name", .keep_parsed = keep_thread_name},
    {"TracingStartedInBrowser", .keep_parsed = keep_tracing_start},
    {"FrameCommittedInBrowser", .keep_parsed = keep_commit},
    {"CommitLoad", .keep_parsed = keep_commit},
    {"navigationStart", .keep_parsed = keep_navigation},
    {"SoftNavigationStart", .keep_parsed = keep_navigation},
    {"TracingSessionIdForWorker", .keep_parsed = keep_worker},
    {"ScriptCatchup", .keep = keep_script},
    {"EventTiming", .keep_parsed = keep_input},
    {"Profile", .keep = keep_samples},
    {"ProfileChunk", .keep = keep_samples},
    {"CpuProfile", .keep = keep_samples},

    {"ResourceWillSendRequest", .keep_parsed = event_keep_request_announced},
    {"ResourceSendRequest", .keep_parsed = event_keep_request_sent},
    {"ResourceChangePriority", .keep_parsed = event_keep_request_priority},
    {"PreloadRenderBlockingStatusChange", .keep_parsed = event_keep_request_blocking},
    {"ResourceReceiveResponse", .keep_parsed = event_keep_response},
    {"ResourceFinish", .keep_parsed = event_keep_request_finished},

    PAINT("firstPaint", PAINT_FIRST), PAINT("firstContentfulPaint", PAINT_FIRST_CONTENTFUL),
    PAINT("largestContentfulPaint::Candidate", PAINT_LARGEST),
    {"LargestImagePaint::Candidate", .keep_parsed = event_keep_largest_image},
    {"LayoutImageUnsized", .keep_parsed = event_keep_unsized_image},
    {"PaintImage", .keep_parsed = event_keep_painted_image},
    {"LayoutShift", .keep_parsed = event_keep_shift},
    {"HitTest", .keep_parsed = event_keep_hit_test},
    {"PrePaint", .keep = event_keep_pre_paint},
    {"RenderFrameImpl::createChildFrame", .keep = event_keep_frame_creation},
    {"domLoading", .keep_parsed = event_keep_document_start},

    {"RunTask", keep_span, .kind = WORK_OTHER, .role = SPAN_TASK},
    SCRIPT("FunctionCall"), SCRIPT("EvaluateScript"), SCRIPT("v8.evaluateModule"),
    SCRIPT("RunMicrotasks"), SCRIPT("EventDispatch"), SCRIPT("V8.Execute"), SCRIPT("v8.run"),
    SCRIPT("v8.callFunction"), SCRIPT("V8Console::runTask"),
    WORK("TimerFire", WORK_SCRIPTING), WORK("FireAnimationFrame", WORK_SCRIPTING),
    WORK("FireIdleCallback", WORK_SCRIPTING), WORK("RunPostTaskCallback", WORK_SCRIPTING),
    WORK("XHRLoad", WORK_SCRIPTING), WORK("XHRReadyStateChange", WORK_SCRIPTING),
    WORK("v8.compile", WORK_SCRIPTING), WORK("v8.compileModule", WORK_SCRIPTING),
    WORK("V8.CompileCode", WORK_SCRIPTING), WORK("V8.OptimizeCode", WORK_SCRIPTING),
    WORK("v8.produceCache", WORK_SCRIPTING), WORK("v8.produceModuleCache", WORK_SCRIPTING),
    WORK("MajorGC", WORK_GC), WORK("MinorGC", WORK_GC), WORK("GCEvent", WORK_GC),
    WORK("BlinkGC.AtomicPhase", WORK_GC), WORK("CppGC.IncrementalSweep", WORK_GC),
    LAYOUT("Layout"), LAYOUT("UpdateLayoutTree"),
    WORK("Layerize", WORK_RENDERING), WORK("UpdateLayerTree", WORK_RENDERING),
    WORK("IntersectionObserverController::computeIntersections", WORK_RENDERING),
    WORK("Paint", WORK_PAINTING),
    WORK("PaintSetup", WORK_PAINTING), WORK("UpdateLayer", WORK_PAINTING),
    WORK("Decode Image", WORK_PAINTING),
    WORK("ParseHTML", WORK_LOADING), WORK("ParseAuthorStyleSheet", WORK_LOADING),
    /* Starting the sampler stalls the first script for tens of milliseconds. */
    WORK("CpuProfiler::StartProfiling", WORK_OTHER),
    {"V8.InvokeApiInterruptCallbacks", keep_span, .kind = WORK_SCRIPTING, .role = SPAN_INSPECTOR},

    STEP("SetLayerTreeId", STEP_SET_LAYER_TREE), STEP("BeginFrame", STEP_BEGIN),
    STEP("DroppedFrame", STEP_DROP), STEP("DrawFrame", STEP_DRAW),
    STEP("RequestMainThreadFrame", STEP_REQUEST_MAIN),
    MAIN_CHANGE("ScheduleStyleRecalculation"), MAIN_CHANGE("InvalidateLayout"),
    MAIN_CHANGE("BeginMainThreadFrame"), MAIN_CHANGE("ScrollLayer"),
    {"Commit", .keep_parsed = keep_frame_commit, .kind = STEP_COMMIT},
    {"CompositeLayers", .keep_parsed = keep_frame_commit, .kind = STEP_COMMIT},

    BUILT_IN("workerStart"), BUILT_IN("redirectStart"), BUILT_IN("redirectEnd"),
    BUILT_IN("fetchStart"), BUILT_IN("domainLookupStart"), BUILT_IN("domainLookupEnd"),
    BUILT_IN("connectStart"), BUILT_IN("connectEnd"), BUILT_IN("secureConnectionStart"),
    BUILT_IN("requestStart"), BUILT_IN("responseStart"), BUILT_IN("responseEnd"),
    BUILT_IN("unloadEventStart"), BUILT_IN("unloadEventEnd"), BUILT_IN("commitNavigationEnd"),
    BUILT_IN("loadEventStart"), BUILT_IN("loadEventEnd"),
    {0},
};
/* clang-format on */
