/* The actions that are done with the mouse. */
#include "capture/inspect/action.h"
#include "util/json_write.h"
#include "util/text.h"

/* Past any threshold at which a press becomes a drag. */
#define NUDGE_PIXELS 12
#define FARTHEST_PIXELS 1e7

bool act_click(struct action *action, struct error *err)
{
    const struct action_options *options = action->options;
    return action_aim(action, options->target, AIM_ENABLED, NULL, err) &&
           mouse_click(&action->gesture, options->button, options->count, 0, err);
}

bool act_hover(struct action *action, struct error *err)
{
    return action_aim(action, action->options->target, AIM_HOVER, NULL, err);
}

static bool glide(struct action *action, struct point to, struct error *err)
{
    return mouse_move(&action->gesture, (struct move){to}, err);
}

/* The destination is looked for after the press, since a drop zone may appear only then. */
static bool carry_to_element(struct action *action, struct point from, struct error *err)
{
    if (!glide(action, (struct point){from.x + NUDGE_PIXELS, from.y}, err) ||
        !action_aim(action, action->options->destination, AIM_ONLY, NULL, err)) {
        /* So that letting go drops nothing. */
        keyboard_press(&action->gesture, "Escape", 0, NULL);
        glide(action, from, NULL);
        return false;
    }
    buffer_printf(&action->about, " to %s", action->element.label);
    return glide(action, action->spot, err);
}

bool act_drag(struct action *action, struct error *err)
{
    const struct action_options *options = action->options;
    struct point delta = options->delta;
    bool by_distance = delta.x != 0 || delta.y != 0;
    if (query_count(options->destination) + by_distance != 1)
        return error_set(err, ERROR_USAGE,
                         "give one of --to-ref, --to-selector and --to-text, or --dx and --dy");
    if (!action_aim(action, options->target, AIM_ENABLED, NULL, err) ||
        !mouse_down(&action->gesture, BUTTON_LEFT, 0, err))
        return false;
    struct point from = action->spot;
    return (by_distance ? glide(action, (struct point){from.x + delta.x, from.y + delta.y}, err)
                        : carry_to_element(action, from, err)) &&
           mouse_up(&action->gesture, BUTTON_LEFT, err);
}

static void report_place(struct action *action)
{
    const cJSON *place = json_get(action->answer, "result.value");
    double x = json_number(place, "x", 0);
    double y = json_number(place, "y", 0);
    double max_x = json_number(place, "maxX", 0);
    double max_y = json_number(place, "maxY", 0);
    buffer_printf(&action->call->text, "at x %.0f of %.0f, y %.0f of %.0f\n", x, max_x, y, max_y);
    json_write(&action->call->json, ",scroll:{x:%f,y:%f,maxX:%f,maxY:%f}", x, y, max_x, max_y);
}

bool act_scroll(struct action *action, struct error *err)
{
    const struct action_options *options = action->options;
    struct point delta = options->delta;
    if (text_equals(options->end, "top") || text_equals(options->end, "bottom"))
        delta.y = *options->end == 't' ? -FARTHEST_PIXELS : FARTHEST_PIXELS;
    else if (options->end)
        return error_set(err, ERROR_USAGE, "--to must be top or bottom, not \"%s\"", options->end);
    bool turns = delta.x != 0 || delta.y != 0;
    struct element_query target = options->target;
    if (!query_count(target)) {
        if (!turns)
            return error_set(err, ERROR_USAGE, "give an element to show, or --dx, --dy or --to");
        target.selector = ":root";
        buffer_puts(&action->about, "the page");
    }
    if (!action_aim(action, target, turns ? AIM_HOVER : AIM_ONLY, NULL, err) ||
        (turns && !mouse_wheel(&action->gesture, delta, err)))
        return false;
    /* A virtual list may have dropped the element by now, and then there is no place to tell. */
    if (!action_step(action, "{\"step\":\"endScrolling\"}", err))
        return false;
    if (action_found(action, "y"))
        report_place(action);
    return true;
}
