#include "cli/run_set.h"

#include "util/files.h"

/* Our own numbered files come first, so that a summary saved beside them is not taken for a run. */
static bool list_folder(const char *folder, const struct run_reader *reader,
                        struct string_list *paths, struct error *err)
{
    size_t before = paths->count;
    const char *extension = reader->kinds[0]->extension;
    for (int numbered = 1; numbered >= 0; numbered--) {
        for (size_t i = 0; reader->kinds[i] && paths->count == before; i++) {
            if (!run_files_list(folder, reader->kinds[i], numbered, paths, err))
                return false;
        }
    }
    if (paths->count - before > MAX_RUNS)
        return error_set(err, ERROR_INPUT, "%s holds %zu runs, and the most is %d", folder,
                         paths->count - before, MAX_RUNS);
    return paths->count > before ||
           error_set(err, ERROR_INPUT, "%s holds no %s file; --repeat writes them", folder,
                     extension);
}

static bool list_runs(struct run_set *set, const struct invocation *call,
                      const struct run_reader *reader, struct error *err)
{
    for (size_t side = 0; side < call->operands.count; side++) {
        const char *operand = call->operands.items[side];
        size_t first = set->paths.count;
        if (!files_is_folder(operand))
            VECTOR_PUSH(&set->paths, xstrdup(operand));
        else if (!list_folder(operand, reader, &set->paths, err))
            return false;
        set->sides[side] = (struct run_side){first, set->paths.count - first};
    }
    return true;
}

bool run_set_read(struct run_set *set, const struct invocation *call,
                  const struct run_reader *reader, struct error *err)
{
    bool ok = list_runs(set, call, reader, err), warned = false;
    set->functions.run_count = set->paths.count;
    set->values = xalloc(MAX_FIGURES * set->paths.count * sizeof *set->values);
    set->speeds = xalloc(set->paths.count * sizeof *set->speeds);
    char *first_conditions = NULL;
    for (size_t i = 0; ok && i < set->paths.count; i++) {
        const char *path = set->paths.items[i];
        struct trace_file *file = report_read(call, path, err);
        ok = file && reader->analyse(set, file, path, err);
        if (ok) {
            struct trace_file_gaps gaps = trace_file_gaps(file);
            report_warn(gaps, path);
            set->speeds[i] = trace_file_machine_speed(file);
            set->starved_count += trace_file_lacked_processor(file);
            set->gaps.cut_short |= gaps.cut_short;
            set->gaps.is_virtual_clock |= gaps.is_virtual_clock;
            set->gaps.data_lost |= gaps.data_lost;
            const char *conditions =
                trace_file_conditions(file) ? trace_file_conditions(file) : "none";
            first_conditions = first_conditions ? first_conditions : xstrdup(conditions);
            if (!warned && !text_equals(conditions, first_conditions)) {
                print_note("warning: the conditions of %s (%s) are not those of %s (%s)", path,
                           conditions, set->paths.items[0], first_conditions);
                warned = true;
            }
        }
        trace_file_free(file);
    }
    free(first_conditions);
    return ok;
}

void run_set_add(struct run_set *set, const struct figures *figures,
                 const struct cpu_profile *profile)
{
    size_t run = set->read_count++;
    set->figures = *figures;
    for (size_t i = 0; i < figures_count(figures); i++)
        set->values[i * set->paths.count + run] = figures->all[i].value;
    set->lacks_samples |= !profile->threads.count;
    function_times_add(&set->functions, run, profile);
}

static struct series side_of(const struct run_set *set, const double *by_run, size_t side)
{
    size_t first = set->sides[side].first;
    return (struct series){by_run + first, set->sides[side].count, set->speeds + first};
}

struct series run_set_speed(const struct run_set *set, size_t side)
{
    return side_of(set, set->speeds, side);
}

struct series run_set_figure(const struct run_set *set, size_t figure, size_t side)
{
    return side_of(set, set->values + figure * set->paths.count, side);
}

struct series run_set_function(const struct run_set *set, const struct timed_function *function,
                               enum function_order order, size_t side)
{
    return side_of(set, order == ORDER_TOTAL ? function->total_ms : function->self_ms, side);
}

void run_set_free(struct run_set *set)
{
    string_list_free(&set->paths);
    free(set->values);
    free(set->speeds);
    function_times_free(&set->functions);
}
