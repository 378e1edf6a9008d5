#include "trace/speed_dependence.h"

#include <math.h>

#define LEAST_SPEED_RATIO 1.1
/* Blocking time grows faster than the work, since each task's first 50 ms are free. */
#define MOST_DEPENDENCE 2
#define STANDARD_ERRORS 2

/* Of the logarithms of slowness (x) and of the figure (y), about each side's own means. */
struct sums {
    double xx, xy, yy;
    double freedom;
};

bool speeds_vary(struct series before, struct series after)
{
    if (!before.speeds || !after.speeds)
        return false;
    struct spread a = spread_of((struct series){before.speeds, before.count});
    struct spread b = spread_of((struct series){after.speeds, after.count});
    return a.count == before.count && b.count == after.count &&
           fmax(a.max, b.max) > LEAST_SPEED_RATIO * fmin(a.min, b.min);
}

static void add_side(struct sums *sums, struct series side)
{
    double count = 0, mean_x = 0, mean_y = 0;
    for (size_t i = 0; i < side.count; i++) {
        if (!(side.values[i] > 0))
            continue;
        double dx = -log(side.speeds[i]) - mean_x, dy = log(side.values[i]) - mean_y;
        double weight = count / (count + 1);
        sums->xx += weight * dx * dx;
        sums->xy += weight * dx * dy;
        sums->yy += weight * dy * dy;
        sums->freedom += count++ > 0;
        mean_x += dx / count;
        mean_y += dy / count;
    }
}

static double bounded(double dependence)
{
    return fmin(fmax(dependence, -MOST_DEPENDENCE), MOST_DEPENDENCE);
}

struct speed_dependence speed_dependence_of(struct series before, struct series after)
{
    if (!speeds_vary(before, after))
        return (struct speed_dependence){0};
    struct sums sums = {.freedom = -1};
    add_side(&sums, before);
    add_side(&sums, after);
    if (sums.freedom < 1 || sums.xx <= 0)
        return (struct speed_dependence){-MOST_DEPENDENCE, 0, MOST_DEPENDENCE};
    double slope = sums.xy / sums.xx;
    double margin =
        STANDARD_ERRORS * sqrt(fmax(sums.yy - slope * sums.xy, 0) / sums.freedom / sums.xx);
    return (struct speed_dependence){bounded(slope - margin), bounded(slope),
                                     bounded(slope + margin)};
}
