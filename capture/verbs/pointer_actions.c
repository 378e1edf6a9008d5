/* The actions that are done with the mouse. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "capture/page/conditions.h"
#include "capture/verbs/action.h"
#include "capture/verbs/scrolling.h"
#include "util/text.h"

/* Past any threshold at which a press becomes a drag. */
#define NUDGE_PIXELS 12
#define FARTHEST_PIXELS 1e7

bool action_read_point(const char *text, struct point *point, struct error *err)
{
    char *comma;
    char *end = NULL;
    point->x = strtod(text, &comma);
    point->y = comma > text && *comma == ',' ? strtod(comma + 1, &end) : NAN;
    bool in_range = point->x >= 0 && point->y >= 0 && point->x + point->y <= FARTHEST_PIXELS;
    return (in_range && end > comma + 1 && !*end) ||
           error_set(err, ERROR_USAGE, "--at must be X,Y in pixels, such as 120,80, not \"%s\"",
                     text);
}

/* Aims at the target, or at the point of --at in it. Without a target, that is in the window. */
static bool aim_at_target(struct action *action, struct element_query target, struct aim aim,
                          struct error *err)
{
    aim.loosely = !action->options->at;
    const char *given = aim.loosely ? action->options->near : action->options->at;
    if (!given)
        return action_aim(action, target, aim, err);
    struct point at;
    aim.at = &at;
    bool in_window = !query_count(target);
    if (in_window)
        target.selector = ":root";
    if (!action_read_point(given, &at, err) || !action_aim(action, target, aim, err))
        return false;
    if (in_window) {
        buffer_truncate(&action->about, 0);
        buffer_puts(&action->about, json_string(action->answer, "result.value.hit", ""));
    }
    if (!aim.loosely)
        buffer_printf(&action->about, " at %g,%g", at.x, at.y);
    return true;
}

static const char *modifier_named(const char *name)
{
    static const char *const keys[] = {"Alt",  "Control", "Meta",         "Shift",
                                       "Ctrl", "Cmd",     "ControlOrMeta"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcasecmp(name, keys[i]) == 0)
            return keys[i];
    }
    return NULL;
}

/* Joins all of --modifiers into one chord. */
static bool read_modifiers(const struct string_list *given, struct buffer *chord, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < given->count; i++) {
        char *names = xstrdup(given->items[i]);
        char *rest = names;
        for (const char *name; ok && (name = strsep(&rest, "+,"));) {
            const char *key = modifier_named(name + strspn(name, " "));
            ok = key ||
                 error_set(err, ERROR_USAGE,
                           "--modifiers takes Alt, Control, Meta and Shift, not \"%s\"", name);
            if (ok)
                buffer_printf(chord, "%s%s", chord->size ? "+" : "", key);
        }
        free(names);
    }
    return ok;
}

static bool with_modifiers(struct action *action, action_body *body, struct error *err)
{
    struct buffer chord = {0};
    bool ok = read_modifiers(&action->options->modifiers, &chord, err);
    if (ok && chord.size) {
        ok = keyboard_down(&action->gesture, chord.data, 0, err) && body(action, err);
        ok = keyboard_up(&action->gesture, chord.data, err) && ok;
        if (ok)
            buffer_printf(&action->about, " with %s", chord.data);
    } else if (ok) {
        ok = body(action, err);
    }
    buffer_free(&chord);
    return ok;
}

static bool click(struct action *action, struct error *err)
{
    const struct action_options *options = action->options;
    bool taps = conditions_current(page_conditions(action->call->page)).touch &&
                options->button == BUTTON_LEFT;
    if (!aim_at_target(action, action_target(action, PURPOSE_CLICK),
                       (struct aim){taps ? AIM_FINGER : AIM_ENABLED}, err))
        return false;
    if (action_found(action, "isOption"))
        return action_choose_option(action, err);
    bool ok = taps || mouse_click(&action->gesture, options->button, options->count, 0, err);
    for (int i = 0; ok && taps && i < options->count; i++)
        ok = touch_swipe(&action->gesture, action->spot, action->spot, 0, err);
    return ok;
}

bool act_click(struct action *action, struct error *err)
{
    return with_modifiers(action, click, err);
}

static bool hover(struct action *action, struct error *err)
{
    return aim_at_target(action, action->options->target, (struct aim){AIM_HOVER}, err);
}

bool act_hover(struct action *action, struct error *err)
{
    return with_modifiers(action, hover, err);
}

static bool glide(struct action *action, struct point to, struct error *err)
{
    return mouse_move(&action->gesture, (struct move){to}, err);
}

/* The destination is looked for after the press, since a drop zone may appear only then. */
static bool carry_to_element(struct action *action, struct point from, struct error *err)
{
    if (!glide(action, (struct point){from.x + NUDGE_PIXELS, from.y}, err) ||
        !action_aim(action, action->options->destination, (struct aim){AIM_ONLY}, err)) {
        /* So that letting go drops nothing. */
        keyboard_press(&action->gesture, "Escape", 0, NULL);
        glide(action, from, NULL);
        return error_context(err, "the destination");
    }
    buffer_printf(&action->about, " to %s", action->element.label);
    return glide(action, action->spot, err);
}

static bool drag(struct action *action, struct error *err)
{
    const struct action_options *options = action->options;
    struct point delta = options->delta;
    bool by_distance = delta.x != 0 || delta.y != 0;
    if (query_count(options->destination) + by_distance != 1)
        return error_set(err, ERROR_USAGE,
                         "give one of --to-ref, --to-selector and --to-text, or --dx and --dy");
    if (!aim_at_target(action, options->target, (struct aim){AIM_ENABLED}, err) ||
        !mouse_down(&action->gesture, BUTTON_LEFT, 0, err))
        return false;
    struct point from = action->spot;
    return (by_distance ? glide(action, (struct point){from.x + delta.x, from.y + delta.y}, err)
                        : carry_to_element(action, from, err)) &&
           mouse_up(&action->gesture, BUTTON_LEFT, err);
}

bool act_drag(struct action *action, struct error *err)
{
    return with_modifiers(action, drag, err);
}

static bool turn_wheel(struct action *action, struct point delta, struct error *err)
{
    struct element_query target = action->options->target;
    if (!query_count(target) && !action->options->at) {
        target.selector = ":root";
        buffer_puts(&action->about, "the page");
    }
    if (!aim_at_target(action, target, (struct aim){AIM_HOVER}, err))
        return false;
    scrolling_watch(action);
    return mouse_wheel(&action->gesture, delta, err);
}

/* The target is the box that scrolls. No turn of the wheel would be exact. */
static bool scroll_to_position(struct action *action, struct error *err)
{
    struct point to;
    if (!action_read_point(action->options->end, &to, NULL))
        return error_set(err, ERROR_USAGE, "--to must be top or bottom, or X,Y, not \"%s\"",
                         action->options->end);
    struct element_query target = action->options->target;
    if (!query_count(target)) {
        target.selector = ":root";
        buffer_puts(&action->about, "the page");
    }
    scrolling_watch(action);
    return action_prepare(action, target, err, "{step:'scrollTo',left:%f,top:%f}", to.x, to.y) &&
           scrolling_report(action, false, err);
}

static bool scroll(struct action *action, struct error *err)
{
    const struct action_options *options = action->options;
    struct point delta = options->delta;
    if (text_equals(options->end, "top") || text_equals(options->end, "bottom"))
        delta.y = *options->end == 't' ? -FARTHEST_PIXELS : FARTHEST_PIXELS;
    else if (options->end)
        return scroll_to_position(action, err);
    if (delta.x != 0 || delta.y != 0)
        return turn_wheel(action, delta, err) && scrolling_report(action, true, err);
    if (!query_count(options->target))
        return error_set(err, ERROR_USAGE, "give an element to show, or --dx, --dy or --to");
    scrolling_watch(action);
    return aim_at_target(action, options->target, (struct aim){AIM_ONLY}, err) &&
           scrolling_report(action, false, err);
}

bool act_scroll(struct action *action, struct error *err)
{
    return with_modifiers(action, scroll, err);
}
