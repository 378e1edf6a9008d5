#include "capture/run/clock_report.h"

#include "util/json_value.h"

#define NOTE_PERIOD_US (10 * SECOND_US)

struct clock_report {
    struct page *page;
    const struct run_options *options;
    struct log_queue *log_queue;
    int64_t start_us; /* by the page's clock */
    int64_t real_start_us;
    int64_t noted_us;
    long long step_count;
};

static void on_step(void *context, const struct cdp_event *event)
{
    struct clock_report *report = context;
    int64_t now_us = clock_now_us();
    report->step_count++;
    if (now_us - report->noted_us < NOTE_PERIOD_US)
        return;
    report->noted_us = now_us;
    double page_us = json_number(event->params, "fromUs", 0) - (double)report->start_us;
    log_queue_write(report->log_queue, LINE_NOTE,
                    "rendering: %.1f s of the page's time (%lld frames) after %lld s",
                    page_us / SECOND_US, report->step_count,
                    (long long)((now_us - report->real_start_us) / SECOND_US));
}

struct clock_report *clock_report_start(struct page *page, const struct run_options *options,
                                        struct log_queue *log_queue)
{
    static const struct cdp_handler handlers[] = {{CLOCK_STEPPED, on_step}, {0}};
    if (!page_clock_is_virtual(page_clock(page)))
        return NULL;
    struct clock_report *report = xalloc(sizeof *report);
    *report = (struct clock_report){.page = page,
                                    .options = options,
                                    .log_queue = log_queue,
                                    .start_us = page_clock_now_us(page_clock(page)),
                                    .real_start_us = clock_now_us(),
                                    .noted_us = clock_now_us()};
    cdp_listen(page_cdp(page), NULL, handlers, report);
    return report;
}

void clock_report_end(struct clock_report *report, cJSON **members)
{
    if (!report)
        return;
    struct page_clock *clock = page_clock(report->page);
    cdp_unlisten(page_cdp(report->page), report);
    cJSON *facts =
        json_make("{kind:'virtual',frames:%lld,pageMs:%.3f,realMs:%.0f}", report->step_count,
                  (double)(page_clock_now_us(clock) - report->start_us) / MILLISECOND_US,
                  (double)(clock_now_us() - report->real_start_us) / MILLISECOND_US);
    struct buffer note = {0};
    json_set_take(&facts, "unfollowed", page_clock_unfollowed(clock, &note));
    json_set_take(members, "clock", facts);
    if (note.size)
        log_queue_write(report->log_queue, LINE_NOTE, "%s", note.data);
    if (report->options->cpu_profile || report->options->performance_trace)
        log_queue_write(
            report->log_queue, LINE_NOTE,
            "the times in a profile or trace are the machine's, not the virtual clock's");
    buffer_free(&note);
    free(report);
}
