/* Counts the frames that DevTools' Frames track shows, and those of them that were dropped. */
#include <math.h>

#include "trace/analyses.h"
#include "trace/sort.h"

struct begun_frame {
    bool dropped;
};

struct frame_model {
    struct trace_summary *summary;
    double layer_tree;
    struct intern sequence_numbers;
    VECTOR(size_t) queue_index; /* by sequence number, plus one */
    VECTOR(struct begun_frame) queue;
    size_t released; /* the queue's head */
    bool showing, showing_dropped;
    bool main_requested, main_changed, main_committed;
};

/* A frame lasts until the next one starts, so the last one never counts. */
static void start_frame(struct frame_model *model, bool dropped)
{
    model->summary->frame_count += model->showing;
    model->summary->dropped_frame_count += model->showing_dropped;
    model->showing = true;
    model->showing_dropped = dropped;
}

static size_t *queue_index_of(struct frame_model *model, double sequence_number)
{
    uint32_t number =
        intern_add(&model->sequence_numbers, &sequence_number, sizeof sequence_number);
    if (number == model->queue_index.count)
        VECTOR_PUSH(&model->queue_index, 0);
    return &model->queue_index.items[number];
}

static void begin_frame(struct frame_model *model, const struct frame_event *event)
{
    if (!model->showing)
        start_frame(model, false);
    size_t *index = queue_index_of(model, event->subject);
    if (*index <= model->released) {
        VECTOR_PUSH(&model->queue, (struct begun_frame){false});
        *index = model->queue.count;
    }
    model->queue.items[*index - 1].dropped |= event->step == STEP_DROP;
}

/* A draw releases its frame and the dropped ones before it, unless the main thread is awaited. */
static void draw_frame(struct frame_model *model, const struct frame_event *event)
{
    if (!model->showing) {
        start_frame(model, false);
        return;
    }
    bool awaited = model->main_requested && !model->main_committed;
    size_t end = awaited ? 0 : *queue_index_of(model, event->subject);
    for (; model->released < end; model->released++) {
        bool dropped = model->queue.items[model->released].dropped;
        if (dropped || model->released + 1 == end)
            start_frame(model, dropped);
    }
    model->main_committed = false;
}

static void take_step(struct frame_model *model, const struct trace_file *trace,
                      const struct frame_event *event)
{
    bool on_main = trace->threads.items[event->thread].is_page_main;
    if (event->step == STEP_SET_LAYER_TREE && event->subject == trace->main_frame)
        model->layer_tree = event->layer_tree;
    model->main_changed |= event->step == STEP_MAIN_CHANGE && on_main;
    if (event->layer_tree != model->layer_tree)
        return;
    if (event->step == STEP_BEGIN || event->step == STEP_DROP) {
        begin_frame(model, event);
    } else if (event->step == STEP_DRAW) {
        draw_frame(model, event);
    } else if (event->step == STEP_REQUEST_MAIN) {
        model->main_requested |= model->showing;
    } else if (event->step == STEP_COMMIT && on_main && model->main_changed) {
        model->main_changed = model->main_requested = false;
        model->main_committed = true;
    }
}

static int compare_events(const void *left, const void *right)
{
    const struct frame_event *a = left, *b = right;
    return COMPARE(a->at_us, b->at_us);
}

void summarize_frames(struct trace_summary *summary, struct trace_file *trace)
{
    VECTOR_SORT(&trace->frame_events, compare_events);
    struct frame_model model = {.summary = summary, .layer_tree = NAN};
    for (size_t i = 0; i < trace->frame_events.count; i++)
        take_step(&model, trace, &trace->frame_events.items[i]);
    intern_free(&model.sequence_numbers);
    free(model.queue_index.items);
    free(model.queue.items);
}
