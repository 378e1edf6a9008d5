#include "trace/tabcap_work.h"

#include <math.h>

#include "trace/sort.h"

/* With this much of tabcap's script and none of the page's, the rest of a task is the browser
 * compiling our call and copying its result. */
#define SHARE_THAT_CLAIMS_A_TASK 0.1

void find_tabcap_work(const struct cpu_profile *profile, const struct profile_thread *thread,
                      struct time_range task, struct time_ranges *found)
{
    found->count = 0;
    if (profile->owner_us[OWNER_TABCAP] == 0)
        return;
    const struct profile_sample *samples = thread->samples.items;
    double ours_us = 0;
    bool page_ran = false;
    for (size_t i = VECTOR_AFTER(&thread->samples, task.start_us - 1);
         i + 1 < thread->samples.count && samples[i].at_us < task.end_us; i++) {
        uint32_t function = profile->nodes.items[samples[i].node].responsible;
        if (function == PROFILE_NONE)
            continue;
        if (profile->functions.items[function].frame.owner != OWNER_TABCAP) {
            page_ran = true;
            continue;
        }
        struct time_range sample = {samples[i].at_us, fmin(samples[i + 1].at_us, task.end_us)};
        ours_us += sample.end_us - sample.start_us;
        time_ranges_add(found, sample);
    }
    if (!page_ran && ours_us > 0 &&
        ours_us >= (task.end_us - task.start_us) * SHARE_THAT_CLAIMS_A_TASK) {
        found->count = 0;
        time_ranges_add(found, task);
    } else if (ours_us < LEAST_TABCAP_WORK_US) {
        found->count = 0;
    }
}
