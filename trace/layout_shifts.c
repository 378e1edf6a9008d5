/* Cumulative layout shift, and what caused each shift. Blink finds shifts in the step before a
 * paint, so DevTools blames a font, frame or image that arrived just before that step. So do we. */
#include <math.h>

#include "trace/analyses.h"
#include "trace/sort.h"
#include "util/text.h"

#define SHIFT_GAP_US 1e6
#define SHIFT_WINDOW_US 5e6
#define FONT_WINDOW_US 5e5

/* The largest sum of shifts in a window, which a gap, its length or a navigation ends. */
static double cumulative_layout_shift(const struct trace_file *trace)
{
    double largest = 0, sum = 0, window_start_us = -INFINITY, previous_us = -INFINITY;
    size_t passed = 0;
    for (size_t i = 0; i < trace->shifts.count; i++) {
        struct shift_event shift = trace->shifts.items[i];
        size_t passed_before = passed;
        while (passed < trace->navigations.count &&
               trace->navigations.items[passed].at_us < shift.at_us)
            passed++;
        if (passed != passed_before || shift.at_us - previous_us > SHIFT_GAP_US ||
            shift.at_us - window_start_us > SHIFT_WINDOW_US) {
            window_start_us = shift.at_us;
            sum = 0;
        }
        previous_us = shift.at_us;
        sum += shift.score;
        largest = fmax(largest, sum);
    }
    return largest;
}

static const struct time_range *next_pre_paint(const struct trace_file *trace, double after_us)
{
    size_t index = VECTOR_AFTER(&trace->pre_paints, after_us);
    return index < trace->pre_paints.count ? &trace->pre_paints.items[index] : NULL;
}

/* Gives a cause to the shifts that were found in one step. They are still in order of time. */
static void blame(struct trace_summary *summary, const struct time_range *pre_paint,
                  enum shift_cause cause, const char *url)
{
    for (size_t i = VECTOR_AFTER(&summary->layout_shifts, pre_paint->start_us - 1);
         i < summary->layout_shifts.count &&
         summary->layout_shifts.items[i].start_us <= pre_paint->end_us;
         i++) {
        const char **slot = &summary->layout_shifts.items[i].cause_urls[cause];
        *slot = *slot ? *slot : url;
    }
}

static void blame_fonts(struct trace_summary *summary, const struct trace_file *trace)
{
    for (size_t i = 0; i < trace->requests.count; i++) {
        const struct request *request = &trace->requests.items[i];
        if (request->finished_us == 0 ||
            !text_equals(trace_file_string(trace, request->type), "Font"))
            continue;
        const struct time_range *pre_paint = next_pre_paint(trace, request->finished_us);
        if (pre_paint && pre_paint->start_us - request->finished_us <= FONT_WINDOW_US)
            blame(summary, pre_paint, SHIFT_BY_FONT, trace_file_string(trace, request->url));
    }
}

static void blame_frames(struct trace_summary *summary, const struct trace_file *trace)
{
    uint32_t *url_by_frame = xalloc(intern_count(&trace->strings) * sizeof *url_by_frame);
    for (size_t i = 0; i < trace->frame_processes.count; i++) {
        const struct frame_process *commit = &trace->frame_processes.items[i];
        uint32_t *url = &url_by_frame[commit->frame];
        if (!*url || text_equals(trace_file_string(trace, *url), "about:blank"))
            *url = commit->url;
    }
    for (size_t i = 0; i < trace->frame_creations.count; i++) {
        struct time_range creation = trace->frame_creations.items[i];
        const struct time_range *pre_paint = next_pre_paint(trace, creation.end_us);
        size_t start = VECTOR_AFTER(&trace->document_starts, creation.start_us - 1);
        if (pre_paint && start < trace->document_starts.count &&
            trace->document_starts.items[start].at_us <= creation.end_us)
            blame(
                summary, pre_paint, SHIFT_BY_FRAME,
                trace_file_string(trace, url_by_frame[trace->document_starts.items[start].frame]));
    }
    free(url_by_frame);
}

/* DevTools asks only whether the next image to be painted is unsized, which a logo above it hides.
 * So an unsized image also counts for the step after which it first appeared. */
static void blame_images(struct trace_summary *summary, const struct trace_file *trace)
{
    struct intern unsized = {0}, appeared = {0};
    for (size_t i = 0; i < trace->unsized_images.count; i++)
        intern_add(&unsized, &trace->unsized_images.items[i].node, sizeof(struct dom_node));
    size_t steps_passed = 0;
    for (size_t i = 0; i < trace->painted_images.count; i++) {
        const struct image_event *image = &trace->painted_images.items[i];
        size_t first_step = steps_passed;
        while (steps_passed < trace->pre_paints.count &&
               trace->pre_paints.items[steps_passed].end_us < image->at_us)
            steps_passed++;
        if (intern_find(&unsized, &image->node, sizeof image->node) == INTERN_NONE)
            continue;
        uint32_t known = intern_count(&appeared);
        if (intern_add(&appeared, &image->node, sizeof image->node) == known &&
            first_step == steps_passed && first_step > 0)
            first_step--;
        for (size_t step = first_step; step < steps_passed; step++)
            blame(summary, &trace->pre_paints.items[step], SHIFT_BY_IMAGE,
                  trace_file_string(trace, image->url));
    }
    intern_free(&unsized);
    intern_free(&appeared);
}

static int compare_scores(const void *left, const void *right)
{
    const struct layout_shift *a = left, *b = right;
    return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->start_us, b->start_us);
}

void summarize_layout_shifts(struct trace_summary *summary, struct trace_file *trace)
{
    if (!trace->shifts.count)
        return;
    VECTOR_SORT(&trace->shifts, compare_leading_doubles);
    VECTOR_SORT(&trace->pre_paints, compare_leading_doubles);
    VECTOR_SORT(&trace->painted_images, compare_leading_doubles);
    VECTOR_SORT(&trace->document_starts, compare_leading_doubles);
    summary->cls = cumulative_layout_shift(trace);
    for (size_t i = 0; i < trace->shifts.count; i++) {
        const struct shift_event *shift = &trace->shifts.items[i];
        uint32_t element = string_map_get(&trace->node_names, &shift->node, sizeof shift->node);
        VECTOR_PUSH(
            &summary->layout_shifts,
            (struct layout_shift){shift->at_us, shift->score, trace_file_text(trace, element)});
    }
    blame_fonts(summary, trace);
    blame_frames(summary, trace);
    blame_images(summary, trace);
    VECTOR_SORT(&summary->layout_shifts, compare_scores);
}
