/* One pass over the main thread's nested spans finds where its time went. */
#include <math.h>

#include "trace/analyses.h"
#include "trace/sort.h"
#include "trace/tabcap_work.h"
#include "util/text.h"

/* Below this share of a task, script is not the reason that the task was long. */
#define LEAST_SCRIPT_SHARE 0.1

struct open_span {
    const struct span *span;
    double end_us;
    bool in_script;
    double work_us[WORK_KIND_COUNT]; /* so far, with the spans inside it that have closed */
    const struct span *longest_call; /* of those, among the ones that name a function */
};

struct walk {
    struct trace_summary *summary;
    struct trace_file *trace;
    const struct profile_thread *sampled; /* NULL if the thread has no samples */
    VECTOR(struct open_span) open;
    double reached_us;                 /* the time before this has been counted */
    struct time_ranges ours_in_task;   /* when tabcap's code ran in the task that is open */
    double *function_us;               /* scratch, all zero between tasks */
    struct original_frame *statements; /* by call frame, as they are resolved */
    struct intern layout_places;
};

static uint32_t responsible_for(const struct walk *walk, size_t sample)
{
    return walk->summary->profile.nodes.items[walk->sampled->samples.items[sample].node]
        .responsible;
}

/* Returns false if the sampler did not see the task. */
static bool blame_by_samples(struct walk *walk, struct long_task *task, double end_us)
{
    if (!walk->sampled)
        return false;
    const struct profile_sample *samples = walk->sampled->samples.items;
    double script_us = 0, most_us = 0;
    const struct profile_function *functions = walk->summary->profile.functions.items;
    size_t first = profile_thread_seek(walk->sampled, task->start_us), last = first;
    uint32_t most = PROFILE_NONE;
    for (; last + 1 < walk->sampled->samples.count && samples[last].at_us < end_us; last++) {
        uint32_t function = responsible_for(walk, last);
        if (function == PROFILE_NONE || functions[function].frame.owner == OWNER_TABCAP)
            continue;
        double overlap_us =
            fmin(samples[last + 1].at_us, end_us) - fmax(samples[last].at_us, task->start_us);
        script_us += overlap_us;
        walk->function_us[function] += overlap_us;
        if (walk->function_us[function] > most_us) {
            most_us = walk->function_us[function];
            most = function;
        }
    }
    for (size_t i = first; i < last; i++) {
        if (responsible_for(walk, i) != PROFILE_NONE)
            walk->function_us[responsible_for(walk, i)] = 0;
    }
    double least_us = task->duration_us * LEAST_SCRIPT_SHARE;
    if (most != PROFILE_NONE && script_us >= least_us) {
        task->blamed = functions[most].frame;
        task->blamed_us = most_us;
    }
    return script_us >= least_us;
}

struct original_frame span_place(struct trace_file *trace, const struct span *span)
{
    struct call_frame frame = call_frames_get(&trace->frames, span->frame);
    struct original_frame original = span->role == SPAN_SCRIPT
                                         ? script_maps_resolve_function(trace->maps, &frame)
                                         : script_maps_resolve(trace->maps, &frame);
    if (!*original.function_name)
        original.function_name = "(anonymous)";
    return original;
}

static void add_long_task(struct walk *walk, const struct open_span *closed)
{
    struct long_task task = {closed->span->start_us,
                             closed->span->duration_us - closed->work_us[WORK_TABCAP], WORK_OTHER,
                             .blamed.owner = OWNER_BROWSER};
    if (task.duration_us <= LONG_TASK_US)
        return;
    for (enum work_kind kind = 0; kind < WORK_TABCAP; kind++) {
        if (closed->work_us[kind] > closed->work_us[task.kind])
            task.kind = kind;
    }
    const struct span *call = closed->longest_call;
    if (!blame_by_samples(walk, &task, closed->end_us) && call && task.kind != WORK_OTHER &&
        call->duration_us >= task.duration_us * LEAST_SCRIPT_SHARE) {
        struct original_frame frame = span_place(walk->trace, call);
        if (frame.owner != OWNER_TABCAP) {
            task.blamed = frame;
            task.blamed_us = call->duration_us;
        }
    }
    walk->summary->blocking_us += task.duration_us - LONG_TASK_US;
    VECTOR_PUSH(&walk->summary->long_tasks, task);
}

static bool comes_before(const struct call_frame *a, const struct call_frame *b)
{
    return a->line < b->line || (a->line == b->line && a->column <= b->column);
}

/* A map gives a function's original name only at its head, which the sampler may have seen. */
static const char *sampled_name(struct trace_file *trace, const struct call_frame *statement)
{
    struct call_frame head = {.line = -1};
    for (size_t i = 0; i < trace->samplings.count; i++) {
        const struct sampling *sampling = &trace->samplings.items[i];
        for (size_t n = 0; n < sampling->nodes.count; n++) {
            struct call_frame frame =
                call_frames_get(&trace->frames, sampling->nodes.items[n].frame);
            if (comes_before(&head, &frame) && comes_before(&frame, statement) &&
                text_equals(frame.function_name, statement->function_name) &&
                text_equals(frame.url, statement->url))
                head = frame;
        }
    }
    return head.url ? script_maps_resolve_function(trace->maps, &head).function_name : "";
}

static struct original_frame layout_place(struct walk *walk, const struct span *span)
{
    if (span->frame == NO_FRAME) {
        double middle_us = span->start_us + span->duration_us / 2;
        uint32_t function =
            walk->sampled ? responsible_for(walk, profile_thread_seek(walk->sampled, middle_us))
                          : PROFILE_NONE;
        return function == PROFILE_NONE ? (struct original_frame){.owner = OWNER_BROWSER}
                                        : walk->summary->profile.functions.items[function].frame;
    }
    struct original_frame *place = &walk->statements[span->frame];
    if (!place->file) {
        *place = span_place(walk->trace, span);
        struct call_frame frame = call_frames_get(&walk->trace->frames, span->frame);
        const char *name = place->mapped ? sampled_name(walk->trace, &frame) : "";
        place->function_name = *name ? name : place->function_name;
    }
    return *place;
}

static void add_forced_layout(struct walk *walk, const struct span *span)
{
    struct trace_summary *summary = walk->summary;
    struct original_frame place = layout_place(walk, span);
    if (place.owner == OWNER_TABCAP)
        return;
    /* Equal strings from the maps are the same pointer. */
    const uintptr_t key[] = {(uintptr_t)place.file, (uintptr_t)place.line};
    uint32_t number = intern_add(&walk->layout_places, key, sizeof key);
    if (number == summary->forced_layouts.count)
        VECTOR_PUSH(&summary->forced_layouts, (struct forced_layout){.place = place});
    summary->forced_layouts.items[number].count++;
    summary->forced_layouts.items[number].duration_us += span->duration_us;
    summary->forced_layout_count++;
    summary->forced_layout_us += span->duration_us;
}

static const struct span *longer(const struct span *a, const struct span *b)
{
    return !a || (b && b->duration_us > a->duration_us) ? b : a;
}

/* Layout that tabcap forces is the page's all the same: its next frame would have done it. */
static bool may_be_ours(enum work_kind kind)
{
    return kind == WORK_SCRIPTING || kind == WORK_GC || kind == WORK_OTHER;
}

/* Counts the time up to `until_us` as the innermost open span's own. */
static void advance(struct walk *walk, double until_us)
{
    struct time_range passed = {walk->reached_us, fmax(until_us, walk->reached_us)};
    walk->reached_us = passed.end_us;
    if (!walk->open.count)
        return;
    struct open_span *open = &walk->open.items[walk->open.count - 1];
    double ours_us = 0;
    if (open->span->role == SPAN_INSPECTOR && walk->trace->is_ours &&
        open->span->duration_us >= LEAST_TABCAP_WORK_US) {
        ours_us = passed.end_us - passed.start_us;
        time_ranges_add(&walk->summary->tabcap_work, passed);
    } else if (may_be_ours(open->span->kind)) {
        ours_us = time_ranges_overlap(&walk->ours_in_task, passed, &walk->summary->tabcap_work);
    }
    open->work_us[WORK_TABCAP] += ours_us;
    open->work_us[open->span->kind] += passed.end_us - passed.start_us - ours_us;
}

static void close_span(struct walk *walk)
{
    advance(walk, walk->open.items[walk->open.count - 1].end_us);
    struct open_span *closed = &walk->open.items[--walk->open.count];
    const struct span *span = closed->span;
    struct open_span *parent = walk->open.count ? closed - 1 : NULL;
    for (size_t kind = 0; kind < WORK_KIND_COUNT; kind++)
        (parent ? parent->work_us : walk->summary->work_us)[kind] += closed->work_us[kind];
    if (span->role == SPAN_SCRIPT && span->frame != NO_FRAME)
        closed->longest_call = span;
    if (parent)
        parent->longest_call = longer(parent->longest_call, closed->longest_call);
    if (span->role == SPAN_TASK)
        add_long_task(walk, closed);
    if (span->role == SPAN_LAYOUT && closed->in_script)
        add_forced_layout(walk, span);
}

/* A parent before its children. */
static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->start_us != b->start_us)
        return COMPARE(a->start_us, b->start_us);
    return COMPARE(b->duration_us, a->duration_us);
}

/* What was still running when the trace ended, such as an endless loop, lasts as long as its thread
 * is seen to work. */
static void end_open_spans(const struct walk *walk, struct thread *thread)
{
    if (!thread->open_spans.count)
        return;
    size_t sample_count = walk->sampled ? walk->sampled->samples.count : 0;
    double end_us = sample_count ? walk->sampled->samples.items[sample_count - 1].at_us : -INFINITY;
    struct span *spans = thread->spans.items;
    for (size_t i = 0; i < thread->spans.count; i++)
        end_us = fmax(end_us, spans[i].start_us + spans[i].duration_us);
    while (thread->open_spans.count) {
        struct span *span = &spans[thread->open_spans.items[--thread->open_spans.count]];
        span->duration_us = end_us - span->start_us;
    }
}

static void walk_thread(struct walk *walk, struct thread *thread)
{
    end_open_spans(walk, thread);
    VECTOR_SORT(&thread->spans, compare_spans);
    walk->reached_us = -INFINITY;
    walk->ours_in_task.count = 0;
    for (size_t i = 0; i < thread->spans.count; i++) {
        const struct span *span = &thread->spans.items[i];
        while (walk->open.count && walk->open.items[walk->open.count - 1].end_us <= span->start_us)
            close_span(walk);
        advance(walk, span->start_us);
        if (span->role == SPAN_TASK && !walk->open.count && walk->sampled)
            find_tabcap_work(
                &walk->summary->profile, walk->sampled,
                (struct time_range){span->start_us, span->start_us + span->duration_us},
                &walk->ours_in_task);
        struct open_span opened = {span, span->start_us + span->duration_us,
                                   .in_script = span->role == SPAN_SCRIPT};
        if (walk->open.count) {
            const struct open_span *parent = &walk->open.items[walk->open.count - 1];
            opened.end_us = fmin(opened.end_us, parent->end_us);
            opened.in_script |= parent->in_script;
        }
        VECTOR_PUSH(&walk->open, opened);
    }
    while (walk->open.count)
        close_span(walk);
}

static int compare_tasks(const void *left, const void *right)
{
    const struct long_task *a = left, *b = right;
    return a->duration_us != b->duration_us ? COMPARE(b->duration_us, a->duration_us)
                                            : COMPARE(a->start_us, b->start_us);
}

static int compare_layouts(const void *left, const void *right)
{
    const struct forced_layout *a = left, *b = right;
    return COMPARE(b->duration_us, a->duration_us);
}

/* Zeros would pass any budget. */
static void leave_unmeasured(struct trace_summary *summary)
{
    summary->blocking_us = summary->forced_layout_us = NAN;
    for (size_t kind = 0; kind < WORK_KIND_COUNT; kind++)
        summary->work_us[kind] = NAN;
}

void summarize_main_thread(struct trace_summary *summary, struct trace_file *trace)
{
    const struct cpu_profile *profile = &summary->profile;
    struct walk walk = {.summary = summary, .trace = trace};
    walk.function_us = xalloc(profile->functions.count * sizeof *walk.function_us);
    walk.statements = xalloc((intern_count(&trace->frames.keys) + 1) * sizeof *walk.statements);
    size_t next_sampled = 0; /* both lists are in the order of the threads */
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        bool sampled = next_sampled < profile->threads.count &&
                       profile->threads.items[next_sampled].thread == i;
        walk.sampled = sampled ? &profile->threads.items[next_sampled++] : NULL;
        summary->has_main_thread |= trace->threads.items[i].is_page_main;
        if (trace->threads.items[i].is_page_main)
            walk_thread(&walk, &trace->threads.items[i]);
    }
    if (!summary->has_main_thread)
        leave_unmeasured(summary);
    free(walk.open.items);
    free(walk.ours_in_task.items);
    VECTOR_SORT(&summary->tabcap_work, compare_leading_doubles);
    free(walk.function_us);
    free(walk.statements);
    intern_free(&walk.layout_places);
    VECTOR_SORT(&summary->long_tasks, compare_tasks);
    VECTOR_SORT(&summary->forced_layouts, compare_layouts);
}
