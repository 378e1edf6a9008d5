/* One run of V8's sampling profiler on one thread, as the file has it. A .cpuprofile gives it
 * whole, a trace in chunks, and files from before 2016 as a nested tree. Start one as {0}. */
#pragma once

#include "trace/call_frames.h"

struct sampled_node {
    int id;
    uint32_t frame;
    int hit_count;
};

struct sampled_edge {
    int parent_id, child_id;
};

struct sampling {
    VECTOR(struct sampled_node) nodes;
    VECTOR(struct sampled_edge) edges;
    VECTOR(int) sample_ids;
    VECTOR(double) times_us; /* each since the one before, unless `nested` */
    double start_us, end_us;
    bool nested;

    /* In a trace only. */
    bool has_thread;
    uint32_t thread;
    int priority; /* of several on a thread, DevTools shows the one with the highest */
};

/* Reads the member's value if it is part of a profile, and skips it otherwise. */
void sampling_read_member(struct sampling *sampling, struct call_frames *frames,
                          struct json_reader *reader, struct json_text key);

void sampling_free(struct sampling *sampling);
