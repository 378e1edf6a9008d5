/* Answers a page's dialogs at once, since an open one stops the page and every command to it.
 *
 * A dialog takes the first queued answer that fits it. With none, an alert is accepted and the page
 * may be left; a confirm, a prompt or a file chooser is cancelled. Any thread. */
#pragma once

#include "capture/page/logs.h"

struct dialogs;

struct dialogs *dialogs_new(struct cdp *cdp, struct logs *logs);

/* While a person attends the page, its dialogs are theirs. One that they leave open is cancelled.
 */
void dialogs_set_attended(struct dialogs *dialogs, bool attended);

struct dialog_answer {
    bool cancel;            /* fits every dialog */
    const char *text;       /* if given, fits only a prompt */
    const char *files_json; /* an array of absolute paths; if given, fits only a file chooser */
    bool urgent;            /* goes to the head of the queue */
};

/* Returns the answer's ticket. */
uint64_t dialogs_queue(struct dialogs *dialogs, struct dialog_answer answer);
bool dialogs_is_queued(struct dialogs *dialogs, uint64_t ticket);
size_t dialogs_queued_count(struct dialogs *dialogs);

#define DIALOGS_EVERY_TICKET 0
void dialogs_withdraw(struct dialogs *dialogs, uint64_t ticket);

/* How many dialogs have appeared. */
size_t dialogs_count(struct dialogs *dialogs);

/* Gives an array of the dialogs after the first `skipped`, as far as they are remembered, and
 * appends a line for each to `text`, after `prefix`. */
cJSON *dialogs_describe(struct dialogs *dialogs, size_t skipped, const char *prefix,
                        struct buffer *text);

/* Accepts NULL. */
void dialogs_free(struct dialogs *dialogs);
