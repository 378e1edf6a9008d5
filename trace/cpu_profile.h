/* A file's JavaScript samples as a call tree of original functions. It borrows strings from
 * the file, which must outlive it. Read-only once built. */
#pragma once

#include <stdint.h>

#include "trace/trace_file.h"
#include "util/mem.h"

#define PROFILE_NONE UINT32_MAX
#define PROFILE_ROOT 0
#define MAIN_THREAD_NAME "main"

enum function_role {
    FUNCTION_CODE, /* JavaScript, a built-in function or garbage collection */
    FUNCTION_ROOT,
    FUNCTION_IDLE,
    FUNCTION_PROGRAM, /* the browser working outside JavaScript */
};

struct profile_function {
    struct original_frame frame; /* its name is "(anonymous)" if it has none */
    const char *thread;          /* its name; each has functions of its own */
    enum function_role role;
    double self_us;
    double total_us; /* a recursive call counts once */
    /* For code that is not the app's, the app's function behind most of its self time. */
    uint32_t caller;
};

/* One distinct stack. A parent comes before its children. */
struct profile_node {
    uint32_t function;
    uint32_t parent, first_child, next_sibling;
    /* The innermost function of the app on this stack, and failing that of a dependency; but
     * tabcap's, while that runs or calls a built-in. */
    uint32_t responsible;
    double self_us, total_us;
};

/* It lasts until the next one. */
struct profile_sample {
    double at_us;
    uint32_t node;
};

struct profile_thread {
    uint32_t thread;                       /* in the trace */
    VECTOR(struct profile_sample) samples; /* by time; the last only marks the end */
};

struct cpu_profile {
    VECTOR(struct profile_function) functions;
    VECTOR(uint32_t) hottest; /* the functions of FUNCTION_CODE, by self time */
    VECTOR(struct profile_node) nodes;
    VECTOR(struct profile_thread) threads;
    size_t sample_count;
    double duration_us;
    double idle_us, program_us;
    double owner_us[OWNER_BROWSER + 1]; /* self time of FUNCTION_CODE */
};

/* Of a trace, it takes the page's threads, workers too. It has no threads if there are no samples.
 */
bool cpu_profile_build(struct cpu_profile *profile, struct trace_file *trace, struct error *err);

/* The samples of one of the file's threads, or NULL. */
const struct profile_thread *profile_find_thread(const struct cpu_profile *profile,
                                                 uint32_t thread);

static inline const struct profile_function *profile_function_at(const struct cpu_profile *profile,
                                                                 uint32_t node)
{
    return &profile->functions.items[profile->nodes.items[node].function];
}

/* The first sample that ends after `at_us`. */
size_t profile_thread_seek(const struct profile_thread *thread, double at_us);

void cpu_profile_free(struct cpu_profile *profile);
