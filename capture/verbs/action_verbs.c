/* The actions as rows: their names and options. */
#include "capture/verbs/action.h"

#define AT(field) offsetof(struct action_options, field)

/* clang-format off */
#define GROUP(...) \
    {"Action", (const struct option[]){__VA_ARGS__, {0}}, sizeof(struct action_options)}
#define REF_OR_SELECTOR \
    {"ref", OPTION_TEXT, AT(target.ref), "REF", "the element with this ref, such as e8"}, \
    {"selector", OPTION_TEXT, AT(target.selector), "CSS", "the element that matches, in any frame"}
#define FILTERS QUERY_FILTER_ROWS(AT(target))
#define TEXT {"text", OPTION_TEXT, AT(target.text), "TEXT", "the element that shows this text"}
#define POINTER \
    {"at", OPTION_TEXT, AT(at), "X,Y", \
     "this point, in pixels from the top left of the element, or else of the window"}, \
    {"near", OPTION_TEXT, AT(near), "X,Y", \
     "the same, but any point of the element will do if that one is out of reach"}, \
    {"modifiers", OPTION_LIST, AT(modifiers), "KEYS", "keys to hold, such as Shift or Control+Alt"}
#define TIMEOUT \
    {"timeout", OPTION_SECONDS, AT(timeout_us), "SECONDS", \
     "how long to wait until the element can be used", "5"}
#define DISTANCE \
    {"dx", OPTION_NUMBER, AT(delta.x), "PIXELS", "this far to the right", .min = -1e7, .max = 1e7}, \
    {"dy", OPTION_NUMBER, AT(delta.y), "PIXELS", "this far down", .min = -1e7, .max = 1e7}

static const struct option_group upload_options = GROUP(REF_OR_SELECTOR, TEXT, FILTERS, TIMEOUT);

static const struct option_group hover_options = GROUP(
    REF_OR_SELECTOR, TEXT, FILTERS, POINTER, TIMEOUT);

static const struct option_group click_options = GROUP(
    REF_OR_SELECTOR, TEXT, FILTERS, POINTER,
    {"button", OPTION_CHOICE, AT(button), "NAME", "the mouse button", "left",
     .choices = (const char *const[]){"left", "right", "middle", NULL}},
    {"count", OPTION_INTEGER, AT(count), "N", "2 for a double click", "1", .min = 1, .max = 3},
    TIMEOUT);

static const struct option_group fill_options = GROUP(
    REF_OR_SELECTOR,
    {"text", OPTION_TEXT, AT(target.text), "TEXT", "the field with this label or placeholder"},
    FILTERS,
    {"value", OPTION_TEXT, AT(entry), "TEXT", "what the field is to hold"},
    TIMEOUT);

static const struct option_group type_options = GROUP(
    REF_OR_SELECTOR,
    {"text", OPTION_TEXT, AT(target.text), "TEXT",
     "the field with this label or placeholder; without --value, what to type"},
    FILTERS,
    {"value", OPTION_TEXT, AT(entry), "TEXT", "what to type"},
    {"delay", OPTION_MILLISECONDS, AT(delay_us), "MS", "the pause between keys"},
    TIMEOUT);

static const struct option_group press_options = GROUP(
    REF_OR_SELECTOR, TEXT, FILTERS,
    {"key", OPTION_TEXT, AT(entry), "KEY", "a key or a chord, such as Enter or Control+A"},
    TIMEOUT);

static const struct option_group select_options = GROUP(
    REF_OR_SELECTOR, TEXT, FILTERS,
    {"value", OPTION_LIST, AT(values), "TEXT", "an option's value or label; repeatable"},
    TIMEOUT);

static const struct option_group drag_options = GROUP(
    REF_OR_SELECTOR, TEXT, FILTERS, POINTER,
    {"to-ref", OPTION_TEXT, AT(destination.ref), "REF", "drop it on the element with this ref"},
    {"to-selector", OPTION_TEXT, AT(destination.selector), "CSS", "or on the one that matches"},
    {"to-text", OPTION_TEXT, AT(destination.text), "TEXT", "or on the one that shows this text"},
    DISTANCE, TIMEOUT);

static const struct option_group scroll_options = GROUP(
    REF_OR_SELECTOR, TEXT, FILTERS, POINTER, DISTANCE,
    {"to", OPTION_TEXT, AT(end), "END", "all the way to the top or bottom, or to the position X,Y"},
    TIMEOUT);

static const struct option_group load_options = GROUP(
    {"timeout", OPTION_SECONDS, AT(timeout_us), "SECONDS", "the most that loading may take", "30"});
/* clang-format on */

#define RUNNER(function, name, body)                                \
    static bool function(struct verb_call *call, struct error *err) \
    {                                                               \
        return action_perform(call, name, body, err);               \
    }

RUNNER(run_click, "click", act_click)
RUNNER(run_hover, "hover", act_hover)
RUNNER(run_fill, "fill", act_fill)
RUNNER(run_type, "type", act_type)
RUNNER(run_press, "press-key", act_press)
RUNNER(run_select_option, "select-option", act_select_option)
RUNNER(run_drag, "drag", act_drag)
RUNNER(run_scroll, "scroll", act_scroll)
RUNNER(run_upload, "upload", act_upload)
RUNNER(run_goto, "goto", act_goto)
RUNNER(run_reload, "reload", act_reload)
RUNNER(run_back, "back", act_back)
RUNNER(run_forward, "forward", act_forward)

const struct verb action_verbs[] = {
    {"click", "", "click an element", &click_options, run_click},
    {"hover", "", "move the mouse onto an element", &hover_options, run_hover},
    {"fill", "", "replace what a field holds", &fill_options, run_fill},
    {"type", "", "type key by key, into an element or where the focus is", &type_options, run_type},
    {"press-key", "", "press a key, on an element or where the focus is", &press_options,
     run_press},
    {"press", "", "the same as \"press-key\"", &press_options, run_press},
    {"select-option", "", "choose in a select, a combobox or a listbox", &select_options,
     run_select_option},
    {"drag", "", "drag an element onto another, or by a distance", &drag_options, run_drag},
    {"scroll", "", "bring an element into view, or turn the wheel over it or the page",
     &scroll_options, run_scroll},
    {"upload", "FILE...", "give files to a file input, or to a button that asks for them",
     &upload_options, run_upload},
    {"goto", "URL", "open a URL or a route", &load_options, run_goto},
    {"reload", "", "load the page again", &load_options, run_reload},
    {"back", "", "go back in the window's history", &load_options, run_back},
    {"forward", "", "go forward in the window's history", &load_options, run_forward},
    {0},
};
