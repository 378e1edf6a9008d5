/* The runs that a command's operands name, each operand a file or a folder of them. The files are
 * read one at a time, and only their figures and the times of their functions are kept. */
#pragma once

#include "cli/analysis_report.h"
#include "cli/run_files.h"
#include "trace/function_times.h"
#include "trace/statistics.h"

#define MAX_RUNS 1000

struct run_set;

/* What "trace" and "profile" commands differ in. */
struct run_reader {
    /* A folder's runs are the files of the first of these kinds that it has. Ends with NULL. */
    const struct run_file_kind *kinds[3];
    /* Analyses a file, and passes the results to run_set_add. */
    bool (*analyse)(struct run_set *set, struct trace_file *file, const char *path,
                    struct error *err);
    const char *typical_figure; /* the run that has its median stands for the folder */
};

/* The runs of one operand. */
struct run_side {
    size_t first, count;
};

struct run_set {
    struct string_list paths;
    struct run_side sides[2];
    struct figures figures; /* their names; the values are in `values` */
    double *values;
    double *speeds; /* the machine's, in each run */
    struct function_times functions;
    size_t read_count;
    size_t starved_count; /* runs that lacked a processor */
    bool lacks_samples;   /* some run does */
    struct trace_file_gaps gaps;
};

/* Start the set as {0}, and free it either way. */
bool run_set_read(struct run_set *set, const struct invocation *call,
                  const struct run_reader *reader, struct error *err);

void run_set_add(struct run_set *set, const struct figures *figures,
                 const struct cpu_profile *profile);

struct series run_set_speed(const struct run_set *set, size_t side);

struct series run_set_figure(const struct run_set *set, size_t figure, size_t side);

/* A function's self or total time, as --sort chooses. */
struct series run_set_function(const struct run_set *set, const struct timed_function *function,
                               enum function_order order, size_t side);

void run_set_free(struct run_set *set);

/* "summary" of a folder: medians and spread. With `with_functions`, those of the functions too. */
bool run_set_summarize(const struct invocation *call, const struct run_reader *reader,
                       bool with_functions, struct error *err);

/* "diff" of two files or folders. */
bool run_set_diff(const struct invocation *call, const struct run_reader *reader,
                  struct error *err);
