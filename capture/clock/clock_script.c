#include "capture/clock/clock_script.h"

#include "util/embed.h"
#include "util/js_module.h"
#include "util/mem.h"

EMBED(clock_real_time, "capture/clock/real_time.js");
EMBED(clock_patch, "capture/clock/patch.js");
EMBED(clock_time, "capture/clock/time.js");
EMBED(clock_timers, "capture/clock/timers.js");
EMBED(clock_frame_callbacks, "capture/clock/frame_callbacks.js");
EMBED(clock_background_work, "capture/clock/background_work.js");
EMBED(clock_unfollowed, "capture/clock/unfollowed.js");
EMBED(clock_changes, "capture/clock/changes.js");
EMBED(clock_animations, "capture/clock/animations.js");
EMBED(clock_smooth_scroll, "capture/clock/smooth_scroll.js");
EMBED(clock_audio_context, "capture/clock/audio_context.js");
EMBED(clock_time_stretch, "capture/clock/time_stretch.js");
EMBED(clock_media_sound, "capture/clock/media_sound.js");
EMBED(clock_media, "capture/clock/media.js");
EMBED(clock_random, "capture/clock/random.js");
EMBED(clock_step, "capture/clock/step.js");

/* Each comes after those that it imports. They share one scope, so no two declare the same name. */
static const char *const modules[] = {
    clock_real_time,
    clock_patch,
    clock_time,
    clock_timers,
    clock_frame_callbacks,
    clock_unfollowed,
    clock_background_work,
    clock_changes,
    clock_animations,
    clock_smooth_scroll,
    clock_audio_context,
    clock_time_stretch,
    clock_media_sound,
    clock_media,
    clock_random,
    clock_step,
};

char *clock_script_join(const cJSON *settings)
{
    struct buffer script = {0};
    buffer_puts(&script, "if (!globalThis[Symbol.for('tabcap.clock')]) (() => { 'use strict';\n");
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        js_module_append(&script, modules[i]);
    buffer_puts(&script, "install(");
    json_write_tree(&script, settings);
    buffer_puts(&script, ");\n})();\n//# sourceURL=tabcap://clock.js\n");
    return buffer_release(&script);
}
