#include "trace/analyses.h"
#include "trace/async_pairs.h"
#include "trace/sort.h"

static int compare_timings(const void *left, const void *right)
{
    const struct user_timing *a = left, *b = right;
    return a->duration_us != b->duration_us ? COMPARE(b->duration_us, a->duration_us)
                                            : COMPARE(a->start_us, b->start_us);
}

void summarize_user_timing(struct trace_summary *summary, struct trace_file *trace)
{
    for (size_t i = 0; i < trace->marks.count; i++) {
        const struct mark *mark = &trace->marks.items[i];
        if (trace->threads.items[mark->thread].in_page)
            VECTOR_PUSH(&summary->marks,
                        (struct user_timing){trace_file_string(trace, mark->name), mark->at_us, 0});
    }
    struct async_pairs pairs = async_pairs_find(&trace->measure_edges);
    for (size_t i = 0; i < pairs.count; i++) {
        const struct async_edge *begin = pairs.items[i].begin;
        if (trace->threads.items[begin->thread].in_page)
            VECTOR_PUSH(&summary->measures,
                        (struct user_timing){trace_file_string(trace, begin->name), begin->at_us,
                                             pairs.items[i].end_us - begin->at_us});
    }
    free(pairs.items);
    VECTOR_SORT(&summary->marks, compare_timings);
    VECTOR_SORT(&summary->measures, compare_timings);
}
