/* What an action changed: view, modal, focus, new messages, errors and failed requests. One thread
 * at a time for each mark. */
#pragma once

#include "capture/page/frames.h"
#include "capture/verbs/verb.h"

struct changes;

enum settling {
    SETTLE_FULLY,   /* until the DOM is quiet, and what the action requested has come */
    SETTLE_BRIEFLY, /* only for queued tasks and a navigation: for a step that another follows */
};

/* Notes the state before an action. Until changes_free, the holder of input is taken to be it. A
 * page that cannot be read has an unknown state, so this cannot fail. */
struct changes *changes_mark(const struct verb_call *call, struct wait wait);

/* Also reports the new messages of this frame, if it is the first one below the top to be named. */
void changes_watch_frame(struct changes *changes, const struct frame *frame, struct wait wait);

/* Lets the page settle, for a few seconds at most, and adds `action`, such as `click button "Add"`,
 * to the recent actions with its effects. Appends "--- changed ---" and its lines to `text`, and
 * sets the member `changed` of `result`. */
void changes_report(struct changes *changes, const char *action, enum settling settling,
                    struct wait wait, struct buffer *text, cJSON **result);

/* Lets the page settle as after an action, and reports nothing. */
void changes_settle(const struct verb_call *call);

/* Accepts NULL. */
void changes_free(struct changes *changes);

/* Sets the latest actions as the member `recentActions`. `text` gets only those that someone
 * else has made since the last call, under "--- recent actions ---". */
void changes_list_recent(struct page *page, struct buffer *text, cJSON **result);
