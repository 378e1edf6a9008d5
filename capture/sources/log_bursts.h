/* Keeps the collection of logs from distorting a measurement. Each console call that reaches the
 * inspector costs the page a stack trace and a message. While this runs, only the first line of a
 * burst does; console.js hands over the rest together, and they count as logged from the same
 * place. Start one as {0}. One thread at a time. */
#pragma once

#include "capture/sources/source.h"

/* console.js knows these names. There are two, since each user starts and stops on its own. */
#define LOG_BURSTS_OF_PROFILER "__tabcapProfilerLogs"
#define LOG_BURSTS_OF_TRACER "__tabcapTracerLogs"

struct log_bursts {
    const char *binding;
    struct cdp_session session;
    struct logs *logs;
    cJSON *last_stack; /* only handlers touch it */
};

/* Does nothing for a bundle, whose timeline needs the time of each line. */
void log_bursts_start(struct log_bursts *bursts, const struct capture *capture,
                      const char *binding);

/* Returns once the last lines are in their log queues. */
void log_bursts_stop(struct log_bursts *bursts);
