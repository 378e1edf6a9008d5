/* "profile diff" and "trace diff": each figure with its verdict, then the functions that changed.
 */
#include <math.h>

#include "cli/budget.h"
#include "cli/run_set.h"
#include "trace/sort.h"
#include "trace/speed_dependence.h"
#include "util/json_write.h"

/* Less than this is one sample more or fewer. */
#define LEAST_CHANGE_MS 1
#define LEAST_CHANGE_OF_SCORE 0.001
/* A median may lie between two runs. */
#define COUNT_STEP 0.5
/* Every function that is tested makes it harder to show a change in the others. */
#define LEAST_SHARE_OF_FUNCTION 0.005

struct function_change {
    const struct timed_function *function;
    struct comparison comparison;
};

struct diff {
    const struct report *report;
    const struct function_choice *choice;
    struct run_set set;
    bool can_tell;     /* there are enough runs to tell change from noise */
    bool at_one_speed; /* the machine's speed varied, and is taken out of the later figures */
    struct comparison figures[MAX_FIGURES];
    VECTOR(struct function_change) functions; /* by growth, the largest first */
};

static double delta_of(const struct comparison *comparison)
{
    return comparison->after_median - comparison->before_median;
}

static double least_change_of(const char *name)
{
    return text_ends_with(name, "Ms")      ? LEAST_CHANGE_MS
           : text_ends_with(name, "Count") ? COUNT_STEP
                                           : LEAST_CHANGE_OF_SCORE;
}

/* Allowing for the machine's speed leaves fractions of a frame or a task. */
static void round_count(struct comparison *comparison)
{
    double *numbers[] = {&comparison->after_median, &comparison->low, &comparison->high};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = round(*numbers[i] / COUNT_STEP) * COUNT_STEP + 0.0; /* never -0 */
}

/* The figures that have budgets were chosen beforehand, so the others do not count against them. */
static void compare_figures(struct diff *diff, const struct invocation *call)
{
    struct comparison *families[2][MAX_FIGURES];
    size_t counts[2] = {0};
    for (size_t i = 0; i < figures_count(&diff->set.figures); i++) {
        const char *name = diff->set.figures.all[i].name;
        diff->figures[i] = (struct comparison){
            .before = run_set_figure(&diff->set, i, 0),
            .after = run_set_figure(&diff->set, i, 1),
            .least_change = least_change_of(name),
        };
        bool chosen = budget_names(call, name);
        families[chosen][counts[chosen]++] = &diff->figures[i];
    }
    compare_together(families[0], counts[0]);
    compare_together(families[1], counts[1]);
    for (size_t i = 0; i < figures_count(&diff->set.figures); i++) {
        if (text_ends_with(diff->set.figures.all[i].name, "Count"))
            round_count(&diff->figures[i]);
    }
}

static double sum_of(struct series series)
{
    double sum = 0;
    for (size_t i = 0; i < series.count; i++)
        sum += series.values[i];
    return sum;
}

static double time_in_all_runs_ms(const struct diff *diff, const struct timed_function *function,
                                  enum function_order order)
{
    return sum_of(run_set_function(&diff->set, function, order, 0)) +
           sum_of(run_set_function(&diff->set, function, order, 1));
}

static void choose_functions(struct diff *diff)
{
    const struct function_times *times = &diff->set.functions;
    double least_ms = 0;
    for (size_t i = 0; diff->can_tell && i < times->functions.count; i++) {
        if (function_is_chosen(diff->choice, &times->functions.items[i].frame))
            least_ms += time_in_all_runs_ms(diff, &times->functions.items[i], ORDER_SELF) *
                        LEAST_SHARE_OF_FUNCTION;
    }
    for (size_t i = 0; i < times->functions.count; i++) {
        const struct timed_function *function = &times->functions.items[i];
        bool unasked = function->frame.owner == OWNER_TABCAP && diff->choice->owner == ANY_OWNER;
        if (unasked || !function_is_chosen(diff->choice, &function->frame) ||
            time_in_all_runs_ms(diff, function, diff->choice->order) < least_ms)
            continue;
        struct comparison comparison = {
            .before = run_set_function(&diff->set, function, diff->choice->order, 0),
            .after = run_set_function(&diff->set, function, diff->choice->order, 1),
            .least_change = LEAST_CHANGE_MS,
        };
        VECTOR_PUSH(&diff->functions, (struct function_change){function, comparison});
    }
}

static int compare_growth(const void *left, const void *right)
{
    const struct function_change *a = left, *b = right;
    int order = COMPARE(delta_of(&b->comparison), delta_of(&a->comparison));
    return order ? order : COMPARE(a->function, b->function);
}

static void compare_functions(struct diff *diff)
{
    /* Against a trace without samples, every function would look new. */
    if (diff->set.lacks_samples)
        return;
    choose_functions(diff);
    struct comparison **family = xalloc(diff->functions.count * sizeof *family);
    for (size_t i = 0; i < diff->functions.count; i++)
        family[i] = &diff->functions.items[i].comparison;
    compare_together(family, diff->functions.count);
    free(family);
    size_t kept = 0;
    for (size_t i = 0; i < diff->functions.count; i++) {
        const struct comparison *comparison = &diff->functions.items[i].comparison;
        if (comparison->change != CHANGE_NONE && fabs(delta_of(comparison)) >= LEAST_CHANGE_MS)
            diff->functions.items[kept++] = diff->functions.items[i];
    }
    diff->functions.count = kept;
    VECTOR_SORT(&diff->functions, compare_growth);
}

/* The change that ranks `rank` among the slower (`sign` 1) or faster (-1) functions, or NULL. */
static const struct function_change *ranked_change(const struct diff *diff, int sign, size_t rank)
{
    size_t count = diff->functions.count;
    if (rank >= report_rows(diff->report, count))
        return NULL;
    const struct function_change *change =
        &diff->functions.items[sign > 0 ? rank : count - 1 - rank];
    return delta_of(&change->comparison) * sign > 0 ? change : NULL;
}

/* What the runs leave in doubt, or NULL. */
static const char *note_on_runs(const struct diff *diff)
{
    const struct run_side *sides = diff->set.sides;
    if (sides[0].count == 1 && sides[1].count == 1)
        return "Two single runs cannot tell noise from change. Capture each side into a folder "
               "with --repeat 9.";
    if (!diff->can_tell)
        return "So few runs cannot tell noise from change. Capture each side with --repeat 9.";
    /* Fewer would not move a side's median. */
    if (diff->set.starved_count * 4 >= diff->set.paths.count)
        return "In many runs the long tasks spent over a fifth of their time waiting, as on a busy "
               "machine. That can hide a change, or look like one.";
    if (least_p_value(sides[0].count, sides[1].count) * (double)figures_count(&diff->set.figures) >
        FALSE_ALARM_RATE)
        return "So few runs show a change only in a figure that has a budget, or in several at "
               "once. Use --repeat 9.";
    return NULL;
}

static void write_judgement(struct buffer *json, struct figure figure,
                            const struct comparison *comparison)
{
    if (comparison->change == CHANGE_UNKNOWN)
        json_write(json, ",interval:null");
    else
        json_write(json, ",interval:[%f,%f]", figure_rounded(figure.name, comparison->low),
                   figure_rounded(figure.name, comparison->high));
    json_write(json, ",pValue:%.6f,verdict:%s", comparison->p_value,
               figure_verdict(figure, comparison->change));
}

static void write_figures(struct buffer *json, const struct diff *diff)
{
    json_write(json, ",figures:{");
    for (size_t i = 0; i < figures_count(&diff->set.figures); i++) {
        const struct comparison *comparison = &diff->figures[i];
        const char *name = diff->set.figures.all[i].name;
        json_write_separator(json);
        json_write(json, "%s:{before:%f,after:%f,delta:%f", name,
                   figure_rounded(name, comparison->before_median),
                   figure_rounded(name, comparison->after_median),
                   figure_rounded(name, delta_of(comparison)));
        if (diff->at_one_speed)
            json_write(json, ",measuredAfter:%f",
                       figure_rounded(name, comparison->measured_after_median));
        /* Two single runs have no more to say. */
        if (diff->set.paths.count > 2)
            write_judgement(json, diff->set.figures.all[i], comparison);
        json_write(json, "}");
    }
    json_write(json, "}");
}

static void write_functions(struct buffer *json, const struct diff *diff, int sign)
{
    json_write(json, ",%s:[", sign > 0 ? "slower" : "faster");
    const struct function_change *change;
    for (size_t i = 0; (change = ranked_change(diff, sign, i)); i++) {
        const struct comparison *comparison = &change->comparison;
        json_write_separator(json);
        json_write(json, "{");
        report_write_frame(json, "name", &change->function->frame);
        json_write(json, ",thread:%s,beforeMs:%.3f,afterMs:%.3f,deltaMs:%.3f",
                   change->function->thread, comparison->before_median, comparison->after_median,
                   delta_of(comparison));
        if (diff->set.paths.count > 2)
            write_judgement(json, (struct figure){.name = "Ms"}, comparison);
        json_write(json, "}");
    }
    json_write(json, "]");
}

static void write_diff(struct buffer *json, const struct diff *diff)
{
    json_write(json, "{schemaVersion:%d", REPORT_SCHEMA_VERSION);
    report_write_gaps(json, diff->set.gaps);
    json_write(json, ",runCounts:{before:%zu,after:%zu},note:%s", diff->set.sides[0].count,
               diff->set.sides[1].count, note_on_runs(diff));
    json_write(json, ",machineSpeed:{before:%.1f,after:%.1f,allowedFor:%i}",
               spread_of(run_set_speed(&diff->set, 0)).median,
               spread_of(run_set_speed(&diff->set, 1)).median, diff->at_one_speed);
    write_figures(json, diff);
    write_functions(json, diff, 1);
    write_functions(json, diff, -1);
}

static void change_cell(struct table *table, const char *name, const struct comparison *comparison)
{
    struct figure change = {name, .value = delta_of(comparison)};
    table_cell(table, "%s%s", change.value > 0 ? "+" : "", figure_text(change).text);
}

static void median_cells(struct table *table, const char *name, const struct comparison *comparison)
{
    table_cells(table, figure_text((struct figure){name, .value = comparison->before_median}).text,
                figure_text((struct figure){name, .value = comparison->after_median}).text, NULL);
}

static void print_figures(const struct diff *diff)
{
    struct table table = {.align = diff->can_tell ? "lrrrrl" : "lrrr"};
    table_cells(&table, "", "before", "after", "change", NULL);
    if (diff->can_tell)
        table_cells(&table, "interval", "verdict", NULL);
    for (size_t i = 0; i < figures_count(&diff->set.figures); i++) {
        struct figure figure = diff->set.figures.all[i];
        const struct comparison *comparison = &diff->figures[i];
        table_cells(&table, figure.label, NULL);
        median_cells(&table, figure.name, comparison);
        change_cell(&table, figure.name, comparison);
        if (!diff->can_tell)
            continue;
        const char *verdict = figure_verdict(figure, comparison->change);
        figure_range_cell(&table, figure.name, comparison->low, comparison->high, true);
        table_cells(&table, verdict ? verdict : "-", NULL);
    }
    table_print(&table);
}

static void print_functions(const struct diff *diff, int sign)
{
    if (!ranked_change(diff, sign, 0))
        return;
    const char *time = diff->choice->order == ORDER_TOTAL ? "total" : "self";
    if (diff->can_tell)
        print_text("\n%s, by %s time\n", sign > 0 ? "Slower" : "Faster", time);
    else
        print_text("\n%s %s time, which may be noise\n", sign > 0 ? "More" : "Less", time);
    struct table table = {.align = diff->can_tell ? "rrrrll" : "rrrll"};
    table_cells(&table, "change", "before", "after", NULL);
    if (diff->can_tell)
        table_cells(&table, "interval", NULL);
    table_cells(&table, "function", "where", NULL);
    const struct function_change *change;
    for (size_t i = 0; (change = ranked_change(diff, sign, i)); i++) {
        change_cell(&table, "Ms", &change->comparison);
        median_cells(&table, "Ms", &change->comparison);
        if (diff->can_tell)
            figure_range_cell(&table, "Ms", change->comparison.low, change->comparison.high, true);
        report_function_cells(&table, &change->function->frame, change->function->thread);
    }
    table_print(&table);
}

static void print_speeds(const struct diff *diff)
{
    struct spread before = spread_of(run_set_speed(&diff->set, 0));
    struct spread after = spread_of(run_set_speed(&diff->set, 1));
    double most = fmax(before.max, after.max) / 100;
    print_text("The machine ran at %.0f to %.0f%% of its best speed before, and at %.0f to %.0f%% "
               "after. The figures allow for that.\n",
               before.min / most, before.max / most, after.min / most, after.max / most);
}

static void print_diff(const struct diff *diff)
{
    if (diff->set.paths.count > 2)
        print_text("Medians of %zu and %zu runs.\n", diff->set.sides[0].count,
                   diff->set.sides[1].count);
    if (diff->at_one_speed)
        print_speeds(diff);
    if (note_on_runs(diff))
        print_text("%s\n", note_on_runs(diff));
    print_text("\n");
    print_figures(diff);
    print_functions(diff, 1);
    print_functions(diff, -1);
}

bool run_set_diff(const struct invocation *call, const struct run_reader *reader, struct error *err)
{
    struct diff diff = {invocation_options(call, &report_options),
                        invocation_options(call, &function_options)};
    bool ok = budget_validate_changes(call, err) && run_set_read(&diff.set, call, reader, err);
    if (ok) {
        diff.can_tell =
            least_p_value(diff.set.sides[0].count, diff.set.sides[1].count) <= FALSE_ALARM_RATE;
        diff.at_one_speed =
            diff.can_tell && speeds_vary(run_set_speed(&diff.set, 0), run_set_speed(&diff.set, 1));
        compare_figures(&diff, call);
        compare_functions(&diff);
        struct buffer json = {0};
        write_diff(&json, &diff);
        if (!diff.report->json)
            print_diff(&diff);
        ok = budget_finish_changes(call, &diff.set.figures, diff.figures, &json, err);
    }
    free(diff.functions.items);
    run_set_free(&diff.set);
    return ok;
}
