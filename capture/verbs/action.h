/* What the actions share: their options, the wait for a usable target, and the report of what
 * changed. An action belongs to the thread of its verb. */
#pragma once

#include "capture/verbs/element.h"
#include "capture/verbs/verb.h"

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
    char *at; /* "X,Y" */
    char *near;
    struct string_list modifiers;
};

struct action;
typedef bool action_body(struct action *action, struct error *err);

struct action {
    struct verb_call *call;
    const struct action_options *options;
    struct gesture gesture;
    struct wait patience; /* ends with --timeout */
    struct element element;
    cJSON *answer;              /* of the page's latest step */
    struct point spot;          /* where the element was last found to take the pointer */
    struct point spot_in_frame; /* the same in the element's own frame */
    struct buffer about;        /* what was acted on: `button "Add"` */
    struct buffer remarks;      /* lines to follow that */
    struct changes *changes;
    action_body *confirm; /* if the body sets it, checks the outcome once the page has settled */
};

/* The target that the options name. */
struct element_query action_target(const struct action *action, enum purpose purpose);

/* Takes the input lease, runs `body`, and reports. `name` starts the report's first line. */
bool action_perform(struct verb_call *call, const char *name, action_body *body, struct error *err);

/* Makes `query` the action's element, and has action.js take the step that `request`, a json_write
 * template, describes; again and again while there is an obstacle and patience. */
bool action_prepare(struct action *action, struct element_query query, struct error *err,
                    const char *request, ...) PRINTF_LIKE(4, 5);

/* Has action.js take a step once, on the element that the action has. */
bool action_step(struct action *action, struct error *err, const char *request, ...)
    PRINTF_LIKE(3, 4);

struct aim {
    enum {
        AIM_ONLY,    /* find the spot, and leave the pointer */
        AIM_HOVER,   /* bring the pointer there */
        AIM_ENABLED, /* the same, once the element is enabled */
        AIM_FINGER,  /* wait for that too, but leave the pointer: a finger does not hover */
    } mode;
    const char *option;     /* go to the option of this name in the element's list */
    const struct point *at; /* go to this point from the element's top left corner */
    bool loosely;           /* or to any other, if that one is out of reach */
};

/* Like action_prepare, until the element stands still, in sight and uncovered. A click's target may
 * turn out to be in a select's list, which no pointer reaches: then it has found "isOption". */
bool action_aim(struct action *action, struct element_query query, struct aim aim,
                struct error *err);

/* Reads the "X,Y" of --at. */
bool action_read_point(const char *text, struct point *point, struct error *err);

/* Whether the latest step's answer has this member, and it is true. */
bool action_found(const struct action *action, const char *name);

/* Makes the action's element, an option, the choice of its select. */
action_body action_choose_option;

action_body act_click, act_hover, act_drag, act_scroll;                   /* pointer_actions.c */
action_body act_fill, act_type, act_press, act_select_option, act_upload; /* form_actions.c */
action_body act_goto, act_reload, act_back, act_forward;                  /* page_actions.c */
