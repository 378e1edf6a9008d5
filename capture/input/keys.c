#include "capture/input/keys.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "util/mem.h"
#include "util/text.h"

enum {
    LEFT = 1,
    RIGHT = 2,
    NUMPAD = 3
};

/* Letters, digits and function keys follow from their names: see generated_key. */
/* clang-format off */
static const struct key table[] = {
    {"Space", " ", "", 32}, {"Enter", "Enter", "", 13}, {"Tab", "Tab", "", 9},
    {"Backspace", "Backspace", "", 8}, {"Escape", "Escape", "", 27}, {"Delete", "Delete", "", 46},
    {"Insert", "Insert", "", 45}, {"Home", "Home", "", 36}, {"End", "End", "", 35},
    {"PageUp", "PageUp", "", 33}, {"PageDown", "PageDown", "", 34},
    {"ArrowLeft", "ArrowLeft", "", 37}, {"ArrowUp", "ArrowUp", "", 38},
    {"ArrowRight", "ArrowRight", "", 39}, {"ArrowDown", "ArrowDown", "", 40},
    {"Backquote", "`", "~", 192}, {"Minus", "-", "_", 189}, {"Equal", "=", "+", 187},
    {"BracketLeft", "[", "{", 219}, {"BracketRight", "]", "}", 221}, {"Backslash", "\\", "|", 220},
    {"Semicolon", ";", ":", 186}, {"Quote", "'", "\"", 222}, {"Comma", ",", "<", 188},
    {"Period", ".", ">", 190}, {"Slash", "/", "?", 191},
    {"ShiftLeft", "Shift", "", 16, LEFT, MODIFIER_SHIFT},
    {"ShiftRight", "Shift", "", 16, RIGHT, MODIFIER_SHIFT},
    {"ControlLeft", "Control", "", 17, LEFT, MODIFIER_CONTROL},
    {"ControlRight", "Control", "", 17, RIGHT, MODIFIER_CONTROL},
    {"AltLeft", "Alt", "", 18, LEFT, MODIFIER_ALT}, {"AltRight", "Alt", "", 18, RIGHT, MODIFIER_ALT},
    {"MetaLeft", "Meta", "", 91, LEFT, MODIFIER_META},
    {"MetaRight", "Meta", "", 92, RIGHT, MODIFIER_META},
    {"AltGraph", "AltGraph", "", 225}, {"ContextMenu", "ContextMenu", "", 93},
    {"CapsLock", "CapsLock", "", 20}, {"NumLock", "NumLock", "", 144},
    {"ScrollLock", "ScrollLock", "", 145}, {"PrintScreen", "PrintScreen", "", 44},
    {"Pause", "Pause", "", 19},
    {"AudioVolumeMute", "AudioVolumeMute", "", 173}, {"AudioVolumeDown", "AudioVolumeDown", "", 174},
    {"AudioVolumeUp", "AudioVolumeUp", "", 175}, {"MediaTrackNext", "MediaTrackNext", "", 176},
    {"MediaTrackPrevious", "MediaTrackPrevious", "", 177},
    {"MediaPlayPause", "MediaPlayPause", "", 179},
    {"NumpadEnter", "Enter", "", 13, NUMPAD}, {"NumpadMultiply", "*", "", 106, NUMPAD},
    {"NumpadAdd", "+", "", 107, NUMPAD}, {"NumpadSubtract", "-", "", 109, NUMPAD},
    {"NumpadDecimal", ".", "", 110, NUMPAD}, {"NumpadDivide", "/", "", 111, NUMPAD},
};

static const struct {
    const char *alias;
    const char *name;
} aliases[] = {
    {"\n", "Enter"}, {"\r", "Enter"}, {"\t", "Tab"}, {"ControlOrMeta", "Control"},
    {"Ctrl", "Control"}, {"Cmd", "Meta"}, {"Esc", "Escape"}, {"Return", "Enter"},
};
/* clang-format on */

enum {
    LETTERS = 26,
    DIGITS = 10,
    FUNCTION_KEYS = 24
};
#define GENERATED_KEYS (LETTERS + 2 * DIGITS + FUNCTION_KEYS)

static struct key generated_key(int index)
{
    struct key key = {0};
    if (index < LETTERS) {
        key = (struct key){"Key?", {(char)('a' + index)}, {(char)('A' + index)}, 'A' + index};
        key.code[3] = key.shifted[0];
    } else if ((index -= LETTERS) < DIGITS) {
        key = (struct key){"Digit?", {(char)('0' + index)}, {")!@#$%^&*("[index]}, '0' + index};
        key.code[5] = key.plain[0];
    } else if ((index -= DIGITS) < DIGITS) {
        key = (struct key){"Numpad?", {(char)('0' + index)}, "", 96 + index, NUMPAD};
        key.code[6] = key.plain[0];
    } else {
        key.number = 112 + (index -= DIGITS);
        snprintf(key.code, sizeof key.code, "F%d", index + 1);
        memcpy(key.plain, key.code, sizeof key.plain);
    }
    return key;
}

static bool is_one_character(const char *text, size_t length)
{
    uint32_t code_point;
    return length > 0 && text_decode(text, length, &code_point) == length;
}

static bool find_named(const char *name, struct key *key)
{
    for (int i = 0; i < GENERATED_KEYS + (int)COUNT_OF(table); i++) {
        *key = i < GENERATED_KEYS ? generated_key(i) : table[i - GENERATED_KEYS];
        key->needs_shift = text_equals(name, key->shifted);
        if (key->needs_shift || text_equals(name, key->code) || text_equals(name, key->plain))
            return true;
    }
    return false;
}

bool key_find(const char *name, size_t length, struct key *key, struct error *err)
{
    char wanted[sizeof key->plain];
    snprintf(wanted, sizeof wanted, "%.*s", (int)length, name);
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (text_equals(wanted, aliases[i].alias))
            return find_named(aliases[i].name, key);
    }
    if (length > 0 && find_named(wanted, key))
        return true;
    if (!is_one_character(name, length))
        return error_set(err, ERROR_SCRIPT,
                         "unknown key \"%.*s\": use a name such as KeyW, Enter or ArrowUp, or one "
                         "character",
                         (int)length, name);
    *key = (struct key){0};
    memcpy(key->plain, wanted, sizeof wanted);
    return true;
}

struct keystroke key_stroke(const struct key *key, int held)
{
    bool command = held & ~MODIFIER_SHIFT;
    /* Control+A means the A key, not a capital. */
    if (key->needs_shift && !(command && isalpha((unsigned char)key->plain[0])))
        held |= MODIFIER_SHIFT;
    const char *name = (held & MODIFIER_SHIFT) && *key->shifted ? key->shifted : key->plain;
    const char *text = is_one_character(name, strlen(name)) ? name
                       : text_equals(name, "Enter")         ? "\r"
                                                            : "";
    return (struct keystroke){name, command ? "" : text, held};
}
