#include "trace/statistics.h"

#include <math.h>

#include "trace/sort.h"
#include "trace/speed_dependence.h"
#include "util/mem.h"

/* Up to here, the numbers of orders fit a long double's digits. Beyond, the normal curve is close.
 */
#define MOST_EXACT_RUNS 60

struct numbers {
    double *items;
    size_t count, capacity;
};

static struct numbers sorted_values(struct series series)
{
    struct numbers sorted = {0};
    for (size_t i = 0; i < series.count; i++) {
        if (!isnan(series.values[i]))
            VECTOR_PUSH(&sorted, series.values[i]);
    }
    VECTOR_SORT(&sorted, compare_leading_doubles);
    return sorted;
}

static double quantile(const struct numbers *sorted, double share)
{
    if (!sorted->count)
        return NAN;
    double place = share * (double)(sorted->count - 1);
    double below = sorted->items[(size_t)floor(place)], above = sorted->items[(size_t)ceil(place)];
    return below + (above - below) * (place - floor(place));
}

struct spread spread_of(struct series series)
{
    struct numbers sorted = sorted_values(series);
    struct spread spread = {
        sorted.count,           quantile(&sorted, 0),    quantile(&sorted, 0.25),
        quantile(&sorted, 0.5), quantile(&sorted, 0.75), quantile(&sorted, 1)};
    free(sorted.items);
    return spread;
}

/* The numbers of ways to order m runs among n so that 0, 1, 2... pairs are out of order. They are
 * the coefficients of the product of (1 - q^(n + i)) / (1 - q^i) for i from 1 to m. */
static long double *count_orders(size_t m, size_t n)
{
    size_t most = m * n;
    long double *ways = xalloc((most + 1) * sizeof *ways);
    ways[0] = 1;
    for (size_t i = 1; i <= m; i++) {
        for (size_t u = most; u >= n + i; u--)
            ways[u] -= ways[u - n - i];
        for (size_t u = i; u <= most; u++)
            ways[u] += ways[u - i];
    }
    return ways;
}

/* The chance that noise puts at most `pairs` pairs of runs in one order, or in the other. Ties make
 * the true chance smaller, so this errs towards finding no change. */
static double two_sided_chance(size_t m, size_t n, size_t pairs)
{
    double all_pairs = (double)m * (double)n;
    if (m + n > MOST_EXACT_RUNS) {
        double deviation = sqrt(all_pairs * (double)(m + n + 1) / 12);
        return fmin(erfc((all_pairs / 2 - (double)pairs - 0.5) / deviation / M_SQRT2), 1);
    }
    long double *ways = count_orders(m, n), tail = 0, total = 0;
    for (size_t u = 0; u <= m * n; u++) {
        tail += u <= pairs ? ways[u] : 0;
        total += ways[u];
    }
    free(ways);
    return fmin((double)(2 * tail / total), 1);
}

double least_p_value(size_t before_count, size_t after_count)
{
    return before_count && after_count ? two_sided_chance(before_count, after_count, 0) : 1;
}

static struct numbers sorted_at_one_speed(struct series series, double dependence)
{
    struct numbers scaled = {0};
    for (size_t i = 0; i < series.count; i++)
        VECTOR_PUSH(&scaled,
                    series.values[i] * (dependence != 0 ? pow(series.speeds[i], dependence) : 1));
    struct numbers sorted = sorted_values((struct series){scaled.items, scaled.count});
    free(scaled.items);
    return sorted;
}

/* The runs, with the machine's speed taken out of them by one dependence. */
struct differences {
    struct numbers all; /* each later run less each earlier one */
    size_t before_count, after_count;
    double after_median;
};

static struct differences differences_of(const struct comparison *comparison, double dependence)
{
    struct numbers before = sorted_at_one_speed(comparison->before, dependence),
                   after = sorted_at_one_speed(comparison->after, dependence);
    /* That speed is the one at which the earlier runs keep their median. */
    double scale = quantile(&before, 0.5) > 0 ? comparison->before_median / quantile(&before, 0.5)
                   : dependence != 0          ? pow(comparison->before.speeds[0], -dependence)
                                              : 1;
    struct differences differences = {.before_count = before.count,
                                      .after_count = after.count,
                                      .after_median = scale * quantile(&after, 0.5)};
    for (size_t i = 0; i < before.count; i++) {
        for (size_t k = 0; k < after.count; k++)
            VECTOR_PUSH(&differences.all, scale * (after.items[k] - before.items[i]));
    }
    free(before.items);
    free(after.items);
    return differences;
}

/* The pairs in which the later run is the larger, less half of all pairs. */
static double excess_rises(const struct comparison *comparison, double dependence)
{
    struct differences differences = differences_of(comparison, dependence);
    double excess = 0;
    for (size_t i = 0; i < differences.all.count; i++)
        excess += COMPARE(differences.all.items[i], 0) / 2.0;
    free(differences.all.items);
    return excess;
}

/* Returns whether the figure varies enough to be one of the tests. That must not depend on which
 * side a run is on. */
static bool test(struct comparison *comparison)
{
    struct spread before = spread_of(comparison->before), after = spread_of(comparison->after);
    comparison->before_median = before.median;
    comparison->after_median = comparison->measured_after_median = after.median;
    comparison->p_value = comparison->low = comparison->high = NAN;
    comparison->change = CHANGE_UNKNOWN;
    if (least_p_value(before.count, after.count) > FALSE_ALARM_RATE)
        return false;
    struct speed_dependence dependence = speed_dependence_of(comparison->before, comparison->after);
    struct differences likely = differences_of(comparison, dependence.likely);
    comparison->after_median = likely.after_median;
    double one = excess_rises(comparison, dependence.least);
    double other = excess_rises(comparison, dependence.most);
    double sure = one * other > 0 ? fmin(fabs(one), fabs(other)) : 0;
    comparison->p_value = two_sided_chance(before.count, after.count,
                                           (size_t)ceil((double)likely.all.count / 2 - sure));
    comparison->change = CHANGE_NONE;
    free(likely.all.items);
    return fmax(before.max, after.max) - fmin(before.min, after.min) >= comparison->least_change;
}

static void widen_interval(struct comparison *comparison, double dependence, double level)
{
    struct differences differences = differences_of(comparison, dependence);
    struct numbers *all = &differences.all;
    VECTOR_SORT(all, compare_leading_doubles);
    /* The most differences that the level lets us cut from each end. */
    size_t cut = 0;
    for (size_t too_many = (all->count + 1) / 2; cut + 1 < too_many;) {
        size_t middle = (cut + too_many) / 2;
        if (two_sided_chance(differences.before_count, differences.after_count, middle) <= level)
            cut = middle;
        else
            too_many = middle;
    }
    if (all->count) {
        comparison->low = fmin(comparison->low, all->items[cut]);
        comparison->high = fmax(comparison->high, all->items[all->count - 1 - cut]);
    }
    free(all->items);
}

static void conclude(struct comparison *comparison, double level)
{
    struct speed_dependence dependence = speed_dependence_of(comparison->before, comparison->after);
    double delta = comparison->after_median - comparison->before_median;
    comparison->low = comparison->high = delta;
    widen_interval(comparison, dependence.least, level);
    if (dependence.most != dependence.least)
        widen_interval(comparison, dependence.most, level);
    if (comparison->p_value <= level && fabs(delta) >= comparison->least_change)
        comparison->change = delta > 0 ? CHANGE_UP : CHANGE_DOWN;
}

void compare_together(struct comparison *const *family, size_t count)
{
    struct numbers p_values = {0};
    for (size_t i = 0; i < count; i++) {
        if (test(family[i]))
            VECTOR_PUSH(&p_values, family[i]->p_value);
    }
    VECTOR_SORT(&p_values, compare_leading_doubles);
    double step = FALSE_ALARM_RATE / fmax((double)p_values.count, 1), level = step;
    for (size_t rank = 1; rank <= p_values.count; rank++) {
        if (p_values.items[rank - 1] <= step * (double)rank)
            level = step * (double)rank;
    }
    for (size_t i = 0; i < count; i++) {
        if (family[i]->change != CHANGE_UNKNOWN)
            conclude(family[i], level);
    }
    free(p_values.items);
}
