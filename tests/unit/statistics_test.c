#include "tests/unit/unit.h"

#include <math.h>

#include "trace/statistics.h"

#define SERIES(...) \
    ((struct series){(const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))})

static struct comparison compared(struct series before, struct series after)
{
    struct comparison comparison = {before, after, .least_change = 0.5};
    compare_together((struct comparison *[]){&comparison}, 1);
    return comparison;
}

TEST(a_spread_passes_over_runs_without_the_figure)
{
    struct spread spread = spread_of(SERIES(4, NAN, 1, 3, 2));
    assert_int_equal(spread.count, 4);
    assert_true(spread.min == 1 && spread.lower_quartile == 1.75 && spread.median == 2.5 &&
                spread.max == 4);
    assert_true(isnan(spread_of(SERIES(NAN)).median));
}

/* Of the 252 orders of five runs among five, 1, 1, 2 and 3 have 0, 1, 2 and 3 pairs out of order.
 */
TEST(chances_and_intervals_are_those_of_counting_orders)
{
    struct comparison apart = compared(SERIES(1, 2, 3, 4, 5), SERIES(11, 12, 13, 14, 15));
    assert_true(fabs(apart.p_value - 2.0 / 252) < 1e-12);
    assert_int_equal(apart.change, CHANGE_UP);
    assert_true(apart.low == 7 && apart.high == 13);
    struct comparison near = compared(SERIES(2.5, 6, 7, 8, 9), SERIES(1, 2, 3, 4, 5));
    assert_true(fabs(near.p_value - 14.0 / 252) < 1e-12);
    assert_int_equal(near.change, CHANGE_NONE);
}

TEST(equal_runs_and_tiny_changes_are_no_change_and_three_runs_tell_nothing)
{
    assert_int_equal(compared(SERIES(2, 2, 2, 2), SERIES(2, 2, 2, 2)).change, CHANGE_NONE);
    assert_int_equal(compared(SERIES(2, 2, 2, 2), SERIES(2.1, 2.1, 2.1, 2.1)).change, CHANGE_NONE);
    assert_int_equal(compared(SERIES(2, 2, 2, 2), SERIES(1, 1, 1, 1)).change, CHANGE_DOWN);
    assert_int_equal(compared(SERIES(1, 2, 3), SERIES(70, 80, 90)).change, CHANGE_UNKNOWN);
}

enum {
    FIGURES = 18,
    MOST_RUNS = 40
};

/* In how many of 400 trials any figure is found to change. Only the first one does, by `factor`. */
static int count_alarms(size_t runs, double factor)
{
    unsigned short seed[3] = {1, 2, 3};
    int alarms = 0;
    for (int trial = 0; trial < 400; trial++) {
        double values[FIGURES][2 * MOST_RUNS];
        struct comparison comparisons[FIGURES], *family[FIGURES];
        for (size_t i = 0; i < FIGURES; i++) {
            for (size_t run = 0; run < 2 * runs; run++)
                values[i][run] =
                    (100 - 4 * log(erand48(seed))) * (i == 0 && run >= runs ? factor : 1);
            comparisons[i] = (struct comparison){{values[i], runs}, {values[i] + runs, runs}};
            family[i] = &comparisons[i];
        }
        compare_together(family, FIGURES);
        bool any = false;
        for (size_t i = 0; i < FIGURES; i++)
            any |= comparisons[i].change != CHANGE_NONE;
        alarms += any;
    }
    return alarms;
}

TEST(many_figures_raise_few_false_alarms_and_a_real_change_still_shows)
{
    assert_in_range(count_alarms(9, 1), 1, 28);
    assert_in_range(count_alarms(MOST_RUNS, 1), 1, 28);
    assert_in_range(count_alarms(9, 1.2), 380, 400);
}

/* In how many of 400 trials a figure is found to rise. In each, the machine loses a third of its
 * speed at some run, and the later build does `factor` times the work. */
static int count_rises_in_drift(double dependence, double factor, bool speed_is_known)
{
    enum {
        RUNS = 9
    };
    unsigned short seed[3] = {1, 2, 3};
    int rises = 0;
    for (int trial = 0; trial < 400; trial++) {
        double values[2 * RUNS], speeds[2 * RUNS];
        for (int run = 0; run < 2 * RUNS; run++) {
            speeds[run] = (run < trial % (2 * RUNS) ? 900 : 600) * (1 - erand48(seed) / 10);
            values[run] = (100 - 3 * log(erand48(seed))) * pow(900 / speeds[run], dependence) *
                          (run < RUNS ? 1 : factor);
        }
        struct comparison comparison =
            compared((struct series){values, RUNS, speed_is_known ? speeds : NULL},
                     (struct series){values + RUNS, RUNS, speed_is_known ? speeds + RUNS : NULL});
        double delta = comparison.after_median - comparison.before_median;
        assert_true(comparison.low <= delta && delta <= comparison.high);
        rises += comparison.change == CHANGE_UP;
    }
    return rises;
}

TEST(a_machine_that_slows_down_is_no_regression_and_hides_none)
{
    assert_in_range(count_rises_in_drift(1, 1, false), 150, 400);
    for (int dependence = 0; dependence <= 1; dependence++) {
        assert_in_range(count_rises_in_drift(dependence, 1, true), 0, 12);
        assert_in_range(count_rises_in_drift(dependence, 1.2, true), 360, 400);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spread_passes_over_runs_without_the_figure),
        cmocka_unit_test(chances_and_intervals_are_those_of_counting_orders),
        cmocka_unit_test(equal_runs_and_tiny_changes_are_no_change_and_three_runs_tell_nothing),
        cmocka_unit_test(many_figures_raise_few_false_alarms_and_a_real_change_still_shows),
        cmocka_unit_test(a_machine_that_slows_down_is_no_regression_and_hides_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
