/* Keys and the mouse, event by event: what a recording of a person needs, and a game or a canvas.
 * Nothing is aimed, waited for or reported. */
#include "capture/verbs/action.h"

struct raw_options {
    char *key;
    char *at;
    enum button button;
};

static bool begin(struct verb_call *call, struct gesture *gesture, struct error *err)
{
    *gesture = (struct gesture){
        .input = page_input(call->page), .window = verb_window(call).session, .wait = call->wait};
    return leases_take(page_leases(call->page), INPUT_LEASE, call->holder, err);
}

/* The key is not told: it may be part of a password. */
static bool begin_key(struct verb_call *call, struct gesture *gesture, struct error *err)
{
    const struct raw_options *options = call->options;
    return (options->key || error_set(err, ERROR_USAGE, "--key is missing")) &&
           begin(call, gesture, err);
}

static bool run_key_down(struct verb_call *call, struct error *err)
{
    const struct raw_options *options = call->options;
    struct gesture gesture;
    return begin_key(call, &gesture, err) && keyboard_down(&gesture, options->key, 0, err);
}

static bool run_key_up(struct verb_call *call, struct error *err)
{
    const struct raw_options *options = call->options;
    struct gesture gesture;
    return begin_key(call, &gesture, err) && keyboard_up(&gesture, options->key, err);
}

static bool begin_mouse(struct verb_call *call, struct gesture *gesture, struct error *err)
{
    const struct raw_options *options = call->options;
    struct move move = {.style = MOVE_AT_ONCE};
    return begin(call, gesture, err) &&
           (!options->at ||
            (action_read_point(options->at, &move.to, err) && mouse_move(gesture, move, err)));
}

static bool run_mouse_move(struct verb_call *call, struct error *err)
{
    const struct raw_options *options = call->options;
    struct gesture gesture;
    return (options->at || error_set(err, ERROR_USAGE, "--at is missing")) &&
           begin_mouse(call, &gesture, err);
}

static bool run_mouse_down(struct verb_call *call, struct error *err)
{
    const struct raw_options *options = call->options;
    struct gesture gesture;
    return begin_mouse(call, &gesture, err) && mouse_down(&gesture, options->button, 0, err);
}

static bool run_mouse_up(struct verb_call *call, struct error *err)
{
    const struct raw_options *options = call->options;
    struct gesture gesture;
    return begin_mouse(call, &gesture, err) && mouse_up(&gesture, options->button, err);
}

/* clang-format off */
#define FIELD(name) offsetof(struct raw_options, name)
#define GROUP(...) {"Input", (const struct option[]){__VA_ARGS__, {0}}, sizeof(struct raw_options)}
#define PLACE {"at", OPTION_TEXT, FIELD(at), "X,Y", "this point of the window"}

static const struct option_group key_options = GROUP(
    {"key", OPTION_TEXT, FIELD(key), "KEY", "a key or a chord, such as KeyW or Shift"});
static const struct option_group move_options = GROUP(PLACE);
static const struct option_group button_options = GROUP(
    PLACE,
    {"button", OPTION_CHOICE, FIELD(button), "NAME", "the mouse button", "left",
     .choices = (const char *const[]){"left", "right", "middle", NULL}});
/* clang-format on */

const struct verb raw_input_verbs[] = {
    {"key-down", "", "press a key and hold it", &key_options, run_key_down},
    {"key-up", "", "let go of a key", &key_options, run_key_up},
    {"mouse-move", "", "put the mouse at a point", &move_options, run_mouse_move},
    {"mouse-down", "", "press a mouse button and hold it", &button_options, run_mouse_down},
    {"mouse-up", "", "let go of a mouse button", &button_options, run_mouse_up},
    {0},
};
