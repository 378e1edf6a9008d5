#include "util/progress.h"

bool progress_step(const struct progress *progress, const char *stage, double fraction,
                   struct error *err)
{
    if (!progress)
        return true;
    if (progress->report)
        progress->report(progress->context, stage, fraction);
    return wait_check((struct wait){INT64_MAX, progress->cancel}, err);
}
