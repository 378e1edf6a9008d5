#include "capture/page/browser_clock.h"

#include <time.h>

#include "util/text.h"

#define MIN_SAMPLES 3
#define MAX_SAMPLES 16
#define SAMPLING_US (300 * MILLISECOND_US)

struct sample {
    int64_t round_trip_us;
    int64_t offset_us;
    int64_t wall_offset_us;
};

/* Our wall clock less our monotonic one. */
static int64_t wall_lead_us(void)
{
    struct timespec wall;
    int64_t before_us;
    do {
        before_us = clock_now_us();
        clock_gettime(CLOCK_REALTIME, &wall);
    } while (clock_now_us() - before_us > MILLISECOND_US);
    return wall.tv_sec * SECOND_US + wall.tv_nsec / 1000 - before_us;
}

static int64_t timestamp_us(const cJSON *result)
{
    const cJSON *metrics = json_get(result, "metrics");
    const cJSON *metric;
    cJSON_ArrayForEach (metric, metrics) {
        if (text_equals(json_string(metric, "name", ""), "Timestamp"))
            return (int64_t)(json_number(metric, "value", 0) * SECOND_US);
    }
    return 0;
}

static bool take_sample(const struct cdp_session *window, struct wait wait, struct sample *sample,
                        struct error *err)
{
    int64_t sent_us = clock_now_us();
    struct cdp_request *first = cdp_begin(window, "Performance.getMetrics", "{}");
    struct cdp_request *second =
        cdp_begin(window, "Runtime.evaluate", "{expression:%s}",
                  "(globalThis[Symbol.for('tabcap.realTime')] ?? globalThis).Date.now()");
    cJSON *metrics;
    cJSON *date;
    bool ok = cdp_await(first, wait, &metrics, err);
    sample->round_trip_us = clock_now_us() - sent_us;
    ok = cdp_await(second, wait, &date, err) && ok;
    int64_t middle_us = sent_us + sample->round_trip_us / 2;
    sample->offset_us = timestamp_us(metrics) - middle_us;
    sample->wall_offset_us =
        (int64_t)(json_number(date, "result.value", 0) * 1e3) - middle_us - wall_lead_us();
    cJSON_Delete(metrics);
    cJSON_Delete(date);
    return ok;
}

bool browser_clock_measure(struct browser_clock *clock, const struct cdp_session *window,
                           struct wait wait, struct error *err)
{
    /* The quickest trip waited least on either leg, so its middle is nearest to the stamp. */
    struct sample best = {.round_trip_us = INT64_MAX};
    int64_t until_us = clock_now_us() + SAMPLING_US;
    cdp_send(window, "Performance.enable", "{}");
    bool ok = true;
    for (int i = 0; ok && i < MAX_SAMPLES && (i < MIN_SAMPLES || clock_now_us() < until_us); i++) {
        struct sample sample;
        ok = take_sample(window, wait, &sample, err);
        if (sample.round_trip_us < best.round_trip_us)
            best = sample;
    }
    cdp_send(window, "Performance.disable", "{}");
    if (!ok)
        return error_context(err, "reading the browser's clock");
    atomic_store(&clock->offset_us, best.offset_us);
    atomic_store(&clock->wall_offset_us, best.wall_offset_us);
    atomic_store(&clock->delay_us, best.round_trip_us / 2);
    atomic_store(&clock->measured_us, clock_now_us());
    return true;
}

int64_t browser_clock_arrival_us(const struct browser_clock *clock, int64_t monotonic_us)
{
    return monotonic_us - atomic_load(&clock->offset_us) + atomic_load(&clock->delay_us);
}

int64_t browser_clock_wall_arrival_us(const struct browser_clock *clock, int64_t wall_us)
{
    return wall_us - atomic_load(&clock->wall_offset_us) - wall_lead_us() +
           atomic_load(&clock->delay_us);
}
