/* Tells what an action has scrolled, in whichever frame of its window. */
#pragma once

#include "capture/verbs/action.h"

void scrolling_watch(struct action *action);

/* Ends the watch once all stands still, and adds to the action's remarks and JSON. After a turn of
 * the `wheel`, it fails if the page is locked against scrolling. */
bool scrolling_report(struct action *action, bool wheel, struct error *err);
