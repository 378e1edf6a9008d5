#include "capture/sources/speed_gauge.h"

#include <math.h>
#include <time.h>

#include "util/platform.h"
#include "util/text.h"

/* Each sample takes the core from the page for some 20 microseconds. */
#define PERIOD_US (5 * MILLISECOND_US)
/* A navigation may bring another process. */
#define LISTING_PERIOD_US (250 * MILLISECOND_US)
#define ROUNDS 3000

struct renderers {
    VECTOR(pid_t) ids;
    struct cdp_request *listing;
    int64_t asked_us;
};

/* Six sums at once keep a core's units busy, as a page's code does. So the work slows down as much
 * when another thread shares the core, which one chain of sums would not notice. */
static void work(void)
{
    uint64_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;
    for (uint64_t i = 0; i < ROUNDS; i++) {
        a += b ^ i;
        b ^= c + i;
        c += d ^ i;
        d ^= e + i;
        e += f ^ i;
        f ^= a + i;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
    }
}

static double measure_speed(void)
{
    struct timespec began, ended;
    work(); /* fills the caches */
    clock_gettime(CLOCK_MONOTONIC, &began);
    work();
    clock_gettime(CLOCK_MONOTONIC, &ended);
    return ROUNDS / ((double)(ended.tv_sec - began.tv_sec) * 1e6 +
                     (double)(ended.tv_nsec - began.tv_nsec) / 1e3);
}

/* Never waits for the browser, which would leave a gap in the samples. */
static void update_renderers(struct renderers *renderers, struct cdp *cdp)
{
    cJSON *result = NULL;
    if (renderers->listing && cdp_answered(renderers->listing, wait_for(0), NULL)) {
        cdp_await(renderers->listing, wait_for(0), &result, NULL);
        renderers->listing = NULL;
        renderers->ids.count = 0;
    }
    const cJSON *all = json_get(result, "processInfo"), *process;
    cJSON_ArrayForEach (process, all) {
        double id = json_number(process, "id", 0);
        if (text_equals(json_string(process, "type", ""), "renderer") && id > 1 && id <= INT32_MAX)
            VECTOR_PUSH(&renderers->ids, (pid_t)id);
    }
    cJSON_Delete(result);
    if (!renderers->listing && clock_now_us() - renderers->asked_us >= LISTING_PERIOD_US) {
        struct cdp_session browser = cdp_session(cdp, "");
        renderers->listing = cdp_begin(&browser, "SystemInfo.getProcessInfo", "{}");
        renderers->asked_us = clock_now_us();
    }
}

static void take_samples(void *context)
{
    struct speed_gauge *gauge = context;
    struct renderers renderers = {0};
    while (!gauge->stopping) {
        update_renderers(&renderers, gauge->cdp);
        for (size_t i = 0; i < renderers.ids.count; i++) {
            double speed = platform_join_core_of(renderers.ids.items[i]) ? measure_speed() : NAN;
            gauge->speed_sum += isfinite(speed) ? speed : 0;
            gauge->sample_count += isfinite(speed) != 0;
        }
        wait_sleep(wait_for(SECOND_US), PERIOD_US, NULL);
    }
    if (renderers.listing)
        cdp_abandon(renderers.listing);
    free(renderers.ids.items);
}

void speed_gauge_start(struct speed_gauge *gauge, const struct page *page)
{
    gauge->cdp = page_cdp(page);
    if (!page_options(page)->browser_ws_endpoint && !page_options(page)->external_tab)
        thread_start(&gauge->thread, "tabcap-speed", take_samples, gauge);
}

void speed_gauge_stop(struct speed_gauge *gauge)
{
    gauge->stopping = true;
}

double speed_gauge_finish(struct speed_gauge *gauge)
{
    speed_gauge_stop(gauge);
    thread_join(&gauge->thread);
    return gauge->sample_count ? gauge->speed_sum / (double)gauge->sample_count : NAN;
}
