#include "encode/cut_plan.h"

#include <sys/param.h>

static void keep(struct cut_plan *plan, int64_t start_us, int64_t end_us)
{
    VECTOR_PUSH(&plan->kept, (struct video_span){start_us, end_us});
    plan->duration_us += end_us - start_us;
}

struct cut_plan cut_plan_make(const struct video_info *info, int64_t from_us, int64_t max_wait_us)
{
    struct cut_plan plan = {0};
    struct video_span whole = {0, info->duration_us};
    const struct video_span *silences = info->audio_codec ? info->silences.items : &whole;
    size_t silence_count = info->audio_codec ? info->silences.count : 1;
    int64_t start_us = from_us;
    for (size_t i = 0, j = 0; max_wait_us && i < info->stills.count && j < silence_count;) {
        struct video_span still = info->stills.items[i];
        struct video_span wait = {MAX(MAX(still.start_us, silences[j].start_us), from_us),
                                  MIN(still.end_us, silences[j].end_us)};
        if (wait.end_us - wait.start_us > max_wait_us) {
            keep(&plan, start_us, wait.start_us + max_wait_us / 2);
            start_us = wait.end_us - max_wait_us / 2;
            plan.shortened_count++;
        }
        if (still.end_us < silences[j].end_us)
            i++;
        else
            j++;
    }
    keep(&plan, start_us, info->duration_us);
    return plan;
}

int64_t cut_plan_place(const struct cut_plan *plan, int64_t source_us)
{
    int64_t at_us = 0;
    for (size_t i = 0; i < plan->kept.count && plan->kept.items[i].start_us < source_us; i++)
        at_us += MIN(source_us, plan->kept.items[i].end_us) - plan->kept.items[i].start_us;
    return at_us;
}

void cut_plan_free(struct cut_plan *plan)
{
    free(plan->kept.items);
}
