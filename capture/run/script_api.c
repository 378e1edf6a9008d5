#include "capture/run/script_api.h"

#include <math.h>

#include "capture/run/page_api.h"
#include "util/text.h"

/* runtime.js has checked the numbers, but any code in the page can call the binding. */
static double bounded(const cJSON *params, const char *name)
{
    return fmin(fmax(json_number(params, name, 0), -1e9), 1e9);
}

static struct point point_of(const cJSON *params)
{
    return (struct point){bounded(params, "x"), bounded(params, "y")};
}

static int64_t time_of(const struct script_call *call)
{
    return (int64_t)ceil(fabs(bounded(call->params, "ms")) * MILLISECOND_US);
}

static bool button_of(const struct script_call *call, enum button *button, struct error *err)
{
    return mouse_find_button(json_string(call->params, "button", ""), button, err);
}

static bool serve_move(struct script_call *call, struct error *err)
{
    struct move move = {point_of(call->params), json_bool(call->params, "relative"),
                        json_bool(call->params, "latest") ? MOVE_LATEST : MOVE_EASED,
                        time_of(call)};
    return mouse_move(&call->gesture, move, err);
}

static bool serve_stop(struct script_call *call, struct error *err)
{
    (void)err;
    mouse_stop(&call->gesture);
    return true;
}

static bool serve_wheel(struct script_call *call, struct error *err)
{
    return mouse_wheel(&call->gesture, point_of(call->params), err);
}

static bool serve_click(struct script_call *call, struct error *err)
{
    enum button button;
    return button_of(call, &button, err) &&
           mouse_click(&call->gesture, button, (int)bounded(call->params, "count"), time_of(call),
                       err);
}

static bool serve_button_down(struct script_call *call, struct error *err)
{
    enum button button;
    return button_of(call, &button, err) && mouse_down(&call->gesture, button, time_of(call), err);
}

static bool serve_button_up(struct script_call *call, struct error *err)
{
    enum button button;
    return button_of(call, &button, err) && mouse_up(&call->gesture, button, err);
}

static bool serve_press(struct script_call *call, struct error *err)
{
    return keyboard_press(&call->gesture, json_string(call->params, "key", ""), time_of(call), err);
}

static bool serve_key_down(struct script_call *call, struct error *err)
{
    return keyboard_down(&call->gesture, json_string(call->params, "key", ""), time_of(call), err);
}

static bool serve_key_up(struct script_call *call, struct error *err)
{
    return keyboard_up(&call->gesture, json_string(call->params, "key", ""), err);
}

static bool serve_type(struct script_call *call, struct error *err)
{
    return keyboard_type(&call->gesture, json_string(call->params, "text", ""), time_of(call), err);
}

static bool serve_touch(struct script_call *call, struct error *err)
{
    if (!page_options(call->page)->touch)
        return error_set(err, ERROR_SCRIPT, "this page has no touch screen: open it with --touch");
    return touch_swipe(&call->gesture, point_of(call->params),
                       point_of(json_get(call->params, "to")), time_of(call), err);
}

/* The pad is the page's own work. It only needs the lease. */
static bool serve_gamepad(struct script_call *call, struct error *err)
{
    (void)call;
    (void)err;
    return true;
}

static const struct {
    const char *name;
    bool (*serve)(struct script_call *call, struct error *err);
} input_methods[] = {
    {"mouse.move", serve_move},        {"mouse.stop", serve_stop},
    {"mouse.wheel", serve_wheel},      {"mouse.click", serve_click},
    {"mouse.down", serve_button_down}, {"mouse.up", serve_button_up},
    {"keyboard.press", serve_press},   {"keyboard.down", serve_key_down},
    {"keyboard.up", serve_key_up},     {"keyboard.type", serve_type},
    {"touch.tap", serve_touch},        {"touch.swipe", serve_touch},
    {"gamepad", serve_gamepad},
};

bool script_api_serve(struct script_call *call, struct error *err)
{
    if (text_starts_with(call->method, "page."))
        return page_api_serve(call, err);
    for (size_t i = 0; i < COUNT_OF(input_methods); i++) {
        if (text_equals(call->method, input_methods[i].name))
            return leases_take(page_leases(call->page), INPUT_LEASE, call->holder, err) &&
                   input_methods[i].serve(call, err);
    }
    return error_set(err, ERROR_SCRIPT, "no such method");
}
