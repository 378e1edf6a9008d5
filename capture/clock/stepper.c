#include "capture/clock/stepper.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "capture/clock/loads.h"
#include "util/base64.h"
#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"

/* The longest that one step waits for requests and decoding. */
#define LOAD_LIMIT_US (5 * SECOND_US)
#define MAX_UNFOLLOWED 32
#define MAX_PHRASE_BYTES 300

struct stepper {
    struct realms *realms;
    struct loads *loads;
    int64_t start_us;
    /* The time is `step_count` steps at `fps` after `base_ms`, so that no rounding adds up. */
    double base_ms;
    int64_t step_count;
    int fps;
    bool has_changed; /* the picture may have, outside any step */
    float *samples;
    struct buffer decoded;

    pthread_mutex_t lock;
    cJSON *unfollowed;
};

struct stepper *stepper_new(struct cdp *cdp, struct realms *realms, int64_t start_us)
{
    struct stepper *stepper = xalloc(sizeof *stepper);
    *stepper = (struct stepper){.realms = realms,
                                .loads = loads_new(cdp),
                                .start_us = start_us,
                                .fps = 1,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .unfollowed = cJSON_CreateArray()};
    return stepper;
}

void stepper_note_unfollowed(struct stepper *stepper, const char *what)
{
    char *phrase = xstrndup(what, text_cut(what, strlen(what), MAX_PHRASE_BYTES));
    pthread_mutex_lock(&stepper->lock);
    const cJSON *known = stepper->unfollowed->child;
    while (known && !text_equals(known->valuestring, phrase))
        known = known->next;
    if (!known && cJSON_GetArraySize(stepper->unfollowed) < MAX_UNFOLLOWED)
        cJSON_AddItemToArray(stepper->unfollowed, cJSON_CreateString(phrase));
    pthread_mutex_unlock(&stepper->lock);
    free(phrase);
}

cJSON *stepper_unfollowed(struct stepper *stepper)
{
    pthread_mutex_lock(&stepper->lock);
    cJSON *copy = cJSON_Duplicate(stepper->unfollowed, true);
    pthread_mutex_unlock(&stepper->lock);
    return copy;
}

static void note_all_unfollowed(struct stepper *stepper, const cJSON *phrases)
{
    const cJSON *phrase;
    cJSON_ArrayForEach (phrase, phrases) {
        if (cJSON_IsString(phrase))
            stepper_note_unfollowed(stepper, phrase->valuestring);
    }
}

/* Returns whether any realm had work to wait for. */
static bool settle_realms(struct stepper *stepper, struct wait patience, struct wait wait)
{
    struct buffer arguments = {0};
    json_write(&arguments, "[%lld]",
               (long long)(MAX(patience.deadline_us - clock_now_us(), 0) / MILLISECOND_US));
    cJSON *answers = realms_call(stepper->realms, "settle", arguments.data, wait);
    bool was_busy = false;
    const cJSON *answer;
    cJSON_ArrayForEach (answer, answers) {
        was_busy |= json_bool(answer, "wasBusy");
        stepper->has_changed |= json_bool(answer, "hasChanged");
        note_all_unfollowed(stepper, json_get(answer, "unfollowed"));
    }
    cJSON_Delete(answers);
    buffer_free(&arguments);
    return was_busy;
}

void stepper_settle(struct stepper *stepper, struct wait wait)
{
    struct wait patience = wait_within(wait, LOAD_LIMIT_US);
    /* A message takes one round to reach another realm, and its answer one more. */
    int quiet_rounds = 0;
    while (quiet_rounds < (realms_count(stepper->realms) > 1 ? 2 : 1) &&
           wait_check(patience, NULL)) {
        bool was_busy = settle_realms(stepper, patience, wait);
        was_busy |= loads_await(stepper->loads, patience);
        stepper->has_changed |= was_busy;
        quiet_rounds = was_busy ? 0 : quiet_rounds + 1;
    }
    if (wait_check(patience, NULL))
        return;
    cJSON *abandoned = loads_abandon(stepper->loads);
    note_all_unfollowed(stepper, abandoned);
    cJSON_Delete(abandoned);
}

static double now_ms(const struct stepper *stepper)
{
    return stepper->base_ms + 1000.0 * (double)stepper->step_count / stepper->fps;
}

static void begin_step(struct stepper *stepper, int fps, bool wants_sound, struct clock_step *step)
{
    double from_ms = now_ms(stepper);
    if (fps != stepper->fps) {
        stepper->base_ms = from_ms;
        stepper->step_count = 0;
        stepper->fps = fps;
    }
    stepper->step_count++;
    double to_ms = now_ms(stepper);
    step->from_us = stepper->start_us + llround(from_ms * MILLISECOND_US);
    step->to_us = stepper->start_us + llround(to_ms * MILLISECOND_US);
    step->sample_count =
        llround(to_ms * STEP_SOUND_RATE / 1000) - llround(from_ms * STEP_SOUND_RATE / 1000);
    free(stepper->samples);
    step->samples = stepper->samples =
        wants_sound ? xalloc(2 * step->sample_count * sizeof(float)) : NULL;
}

static void mix_sound(struct stepper *stepper, const char *base64, struct clock_step *step)
{
    struct buffer *decoded = &stepper->decoded;
    buffer_truncate(decoded, 0);
    base64_decode(decoded, base64, strlen(base64));
    if (!step->samples || decoded->size != 2 * step->sample_count * sizeof(float))
        return;
    const float *samples = (const float *)decoded->data;
    for (size_t i = 0; i < 2 * step->sample_count; i++)
        step->samples[i] += samples[i];
}

static void take_change(const cJSON *answer, struct clock_step *step)
{
    double change = json_number(answer, "change", CHANGE_ANY);
    if (change == CHANGE_IN_ONE_FRAME && step->change < CHANGE_IN_ONE_FRAME) {
        step->change = CHANGE_IN_ONE_FRAME;
        step->drawn_at_ms = json_number(answer, "drawnAtMs", 0);
    } else if (change == CHANGE_UNLIKELY) {
        step->change = MAX(step->change, CHANGE_UNLIKELY);
    } else if (change != CHANGE_NONE) {
        step->change = CHANGE_ANY;
    }
}

void stepper_step(struct stepper *stepper, int fps, bool wants_sound, struct clock_step *step,
                  struct wait wait)
{
    begin_step(stepper, fps, wants_sound, step);
    realms_set_time(stepper->realms, now_ms(stepper), wait);
    struct buffer arguments = {0};
    json_write(&arguments, "[%f,%zu,%i]", now_ms(stepper), step->sample_count, wants_sound);
    cJSON *answers = realms_call(stepper->realms, "step", arguments.data, wait);
    bool is_busy = false;
    const cJSON *answer;
    cJSON_ArrayForEach (answer, answers) {
        take_change(answer, step);
        step->has_popup |= json_bool(answer, "hasPopup");
        is_busy |= json_bool(answer, "isBusy");
        mix_sound(stepper, json_string(answer, "sound", ""), step);
        note_all_unfollowed(stepper, json_get(answer, "unfollowed"));
    }
    cJSON_Delete(answers);
    buffer_free(&arguments);
    /* What the step has set going belongs in its picture. */
    if (is_busy || loads_are_under_way(stepper->loads) || realms_count(stepper->realms) > 1)
        stepper_settle(stepper, wait);
    if (stepper->has_changed)
        step->change = CHANGE_ANY;
    stepper->has_changed = false;
}

void stepper_free(struct stepper *stepper)
{
    if (!stepper)
        return;
    loads_free(stepper->loads);
    cJSON_Delete(stepper->unfollowed);
    buffer_free(&stepper->decoded);
    free(stepper->samples);
    free(stepper);
}
