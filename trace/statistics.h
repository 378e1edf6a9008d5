/* Tells change from noise in figures that were measured in several runs. It uses ranks, since
 * timings have long tails and a stalled run must not decide anything. Pure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* How often runs of one build may be found to differ in any figure at all. */
#define FALSE_ALARM_RATE 0.05

/* A figure in each run; NaN where a run does not measure it. */
struct series {
    const double *values;
    size_t count;
    const double *speeds; /* the machine's in each run, or NaN; may be NULL */
};

/* Of the values that are not NaN. With none, all but `count` are NaN. */
struct spread {
    size_t count;
    double min, lower_quartile, median, upper_quartile, max;
};

struct spread spread_of(struct series series);

enum change {
    CHANGE_UNKNOWN, /* so few runs could not show any change, however large */
    CHANGE_NONE,
    CHANGE_UP,
    CHANGE_DOWN,
};

struct comparison {
    struct series before, after;
    double least_change; /* less than this is below what the figure can measure */

    /* The results. */
    double before_median;
    double after_median; /* as at the speed that the machine had before */
    double measured_after_median;
    enum change change;
    double p_value;   /* two-sided, of this figure alone */
    double low, high; /* the interval of the change; NaN, like `p_value`, for CHANGE_UNKNOWN */
};

/* Judges figures together: each by the Mann-Whitney test, with the Benjamini-Hochberg correction
 * for the number of those that vary. The intervals are Hodges-Lehmann's, at the same level.
 * Where the machine's speed varied, the runs are brought to one speed, and a change must hold
 * however much or little the figure depends on that: see speed_dependence.h. */
void compare_together(struct comparison *const *family, size_t count);

/* The least p-value that so many runs can give. */
double least_p_value(size_t before_count, size_t after_count);
