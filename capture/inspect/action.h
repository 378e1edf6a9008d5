/* What the actions share: their options, the wait for a usable target, and the report of what
 * changed. An action belongs to the thread of its verb. */
#pragma once

#include "capture/inspect/element.h"
#include "capture/inspect/verb.h"

/* Each action's group has rows for some of these. */
struct action_options {
    struct element_query target;
    int64_t timeout_us;
    struct element_query destination;
    struct point delta;
    char *entry; /* a value, text to type, or a key */
    struct string_list values;
    int64_t delay_us;
    enum button button;
    int count;
    char *end;
    bool gone;
};

struct action {
    struct verb_call *call;
    const struct action_options *options;
    struct gesture gesture;
    struct wait patience; /* ends with --timeout */
    struct element element;
    cJSON *answer;       /* of the page's latest step */
    struct point spot;   /* where the element was last found to take the pointer */
    struct buffer about; /* what was acted on: `button "Add"` */
};

typedef bool action_body(struct action *action, struct error *err);

/* Takes the input lease, runs `body`, and reports. `name` starts the report's first line. */
bool action_perform(struct verb_call *call, const char *name, action_body *body, struct error *err);

/* Makes `query` the action's element, and has action.js take the step that `request`, a json_write
 * template, describes; again and again while there is an obstacle and patience. */
bool action_prepare(struct action *action, struct element_query query, struct error *err,
                    const char *request, ...) PRINTF_LIKE(4, 5);

/* Has action.js take a step once, on the element that the action has. */
bool action_step(struct action *action, const char *request_json, struct error *err);

enum aim {
    AIM_ONLY,    /* find the spot, and leave the pointer */
    AIM_HOVER,   /* bring the pointer there */
    AIM_ENABLED, /* the same, once the element is enabled */
};

/* The same until the element stands still, in sight and uncovered. With an `option`, the pointer
 * goes to the option of that name in the element's list. */
bool action_aim(struct action *action, struct element_query query, enum aim aim, const char *option,
                struct error *err);

/* A member of the latest step's answer. */
const cJSON *action_found(const struct action *action, const char *name);

action_body act_click, act_hover, act_drag, act_scroll;                   /* pointer_actions.c */
action_body act_fill, act_type, act_press, act_select_option, act_upload; /* form_actions.c */
action_body act_goto, act_reload;                                         /* page_actions.c */
bool run_wait_for(struct verb_call *call, struct error *err);
