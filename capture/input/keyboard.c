#include <string.h>

#include "capture/input/input_state.h"
#include "util/text.h"

static bool parse_chord(const char *keys, struct chord *chord, struct error *err)
{
    *chord = (struct chord){.name = keys};
    for (const char *name = keys;;) {
        if (chord->count == MAX_CHORD)
            return error_set(err, ERROR_SCRIPT, "\"%s\" has more than %d keys", keys, MAX_CHORD);
        /* A name's first character is never a separator: "Control++" ends with the plus key. */
        size_t length = *name ? 1 + strcspn(name + 1, "+") : 0;
        if (!key_find(name, length, &chord->controls[chord->count++].key, err))
            return false;
        if (!name[length])
            return true;
        name += length + 1;
    }
}

bool keyboard_down(const struct gesture *gesture, const char *keys, int64_t release_after_us,
                   struct error *err)
{
    struct chord chord;
    return parse_chord(keys, &chord, err) && chord_down(gesture, &chord, release_after_us, err);
}

bool keyboard_up(const struct gesture *gesture, const char *keys, struct error *err)
{
    struct chord chord;
    return parse_chord(keys, &chord, err) && chord_up(gesture, &chord, err);
}

bool keyboard_press(const struct gesture *gesture, const char *keys, int64_t duration_us,
                    struct error *err)
{
    struct chord chord;
    return parse_chord(keys, &chord, err) && chord_press(gesture, &chord, duration_us, err);
}

bool keyboard_type(const struct gesture *gesture, const char *text, int64_t delay_us,
                   struct error *err)
{
    for (const char *end = text + strlen(text); text < end;) {
        text += text_starts_with(text, "\r\n");
        uint32_t code_point;
        size_t length = text_decode(text, end - text, &code_point);
        struct chord chord = {.count = 1};
        if (!key_find(text, length ? length : 1, &chord.controls[0].key, err))
            return false;
        chord.name = chord.controls[0].key.plain;
        text += length;
        if (!chord_press(gesture, &chord, 0, err) ||
            (delay_us && text < end &&
             !gesture_sleep_until(gesture, gesture_now_us(gesture) + delay_us, err)))
            return false;
    }
    return true;
}
