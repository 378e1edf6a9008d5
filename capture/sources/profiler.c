/* --cpu-profile: V8's own samples of the window's main thread, with the source maps that they need.
 */
#include <string.h>

#include "capture/sources/log_bursts.h"
#include "capture/sources/profile_parts.h"
#include "capture/sources/profiled_scripts.h"
#include "capture/sources/reply_member.h"
#include "capture/sources/source.h"
#include "capture/sources/speed_gauge.h"
#include "util/json_write.h"
#include "util/outfile.h"

#define SAMPLE_PERIOD_US 500
#define PATIENCE_US (60 * SECOND_US)

struct profiler {
    struct capture *capture;
    struct outfile *file;
    struct cdp_session session;
    struct cdp_request *stopping;
    bool running;
    struct log_bursts bursts;
    struct speed_gauge gauge;
    struct profile_parts parts;
};

static const char *profiler_path(const struct capture *capture)
{
    return capture->run->cpu_profile;
}

static bool profiler_open(void *self, struct capture *capture, struct source_file file,
                          struct error *err)
{
    struct profiler *profiler = self;
    *profiler = (struct profiler){capture, outfile_open(file.path, OUTFILE_GZIP_BY_NAME, err)};
    return profiler->file;
}

static bool profiler_start(void *self, struct wait wait, struct error *err)
{
    struct profiler *profiler = self;
    profiler->session = page_session(profiler->capture->page);
    log_bursts_start(&profiler->bursts, profiler->capture, LOG_BURSTS_OF_PROFILER);
    cdp_send(&profiler->session, "Profiler.enable", "{}");
    cdp_send(&profiler->session, "Profiler.setSamplingInterval", "{interval:%d}", SAMPLE_PERIOD_US);
    profiler->running = cdp_call(&profiler->session, wait, NULL, err, "Profiler.start", "{}");
    if (!profiler->running)
        return error_context(err, "starting the CPU profiler");
    speed_gauge_start(&profiler->gauge, profiler->capture->page);
    profile_parts_start(&profiler->parts, &profiler->session, wait);
    return true;
}

static void profiler_stop(void *self)
{
    struct profiler *profiler = self;
    speed_gauge_stop(&profiler->gauge);
    if (profiler->running)
        profiler->stopping = cdp_begin(&profiler->session, "Profiler.stop", "{}");
    cdp_send(&profiler->session, "Profiler.disable", "{}");
}

static bool write_profile(struct profiler *profiler, struct json_text profile, struct error *err)
{
    struct profiled_scripts scripts = {0};
    profiled_scripts_scan(&scripts, profile.data);
    struct script_maps *maps = profiled_scripts_maps(&scripts, profiler->capture->page);
    struct buffer ending = {0};
    buffer_putc(&ending, ',');
    script_maps_write_profile_member(maps, &ending);
    buffer_truncate(&ending, ending.size - strlen("}"));
    if (page_clock_is_virtual(page_clock(profiler->capture->page)))
        json_write(&ending, ",virtualClock:true");
    json_write(&ending, ",machineSpeed:%.1f", speed_gauge_finish(&profiler->gauge));
    buffer_puts(&ending, "}}\n");
    bool ok = outfile_write(profiler->file, profile.data, profile.size - 1, err) &&
              outfile_drain(profiler->file, &ending, err);
    buffer_free(&ending);
    script_maps_free(maps);
    profiled_scripts_free(&scripts);
    return ok;
}

static bool profiler_collect(void *self, struct error *err)
{
    struct profiler *profiler = self;
    log_bursts_stop(&profiler->bursts);
    if (!profiler->running)
        return false;
    struct buffer reply = {0}, joined = {0};
    bool ok = cdp_await_text(profiler->stopping, wait_for(PATIENCE_US), &reply, err);
    profile_parts_stop(&profiler->parts);
    struct json_text profile = reply_member(&reply, "profile");
    if (profile.data)
        profile_parts_join(&profiler->parts, profile, &joined);
    else
        ok = error_set(err, ERROR_BROWSER, "the browser gave no profile");
    if (joined.size)
        profile = (struct json_text){joined.data, joined.size};
    ok = ok && write_profile(profiler, profile, err);
    buffer_free(&joined);
    buffer_free(&reply);
    return ok;
}

static bool profiler_finish(void *self, cJSON **artifact, struct error *err)
{
    (void)artifact;
    return outfile_finish(((struct profiler *)self)->file, err);
}

static void profiler_free(void *self)
{
    struct profiler *profiler = self;
    speed_gauge_finish(&profiler->gauge);
    outfile_free(profiler->file);
    profile_parts_free(&profiler->parts);
}

const struct source_type profiler_source = {
    .name = "cpuProfile",
    .lease = PROFILER_LEASE,
    .size = sizeof(struct profiler),
    .path = profiler_path,
    .open = profiler_open,
    .start = profiler_start,
    .stop = profiler_stop,
    .collect = profiler_collect,
    .finish = profiler_finish,
    .free = profiler_free,
};
