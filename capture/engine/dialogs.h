/* Answers a page's dialogs at once, since an open one stops the page and every command to it. An
 * alert is accepted and the page may be left; a confirm or a prompt is cancelled.
 */
#pragma once

#include "capture/engine/logs.h"

struct dialogs;

struct dialogs *dialogs_new(struct cdp *cdp, struct logs *logs);

/* Accepts NULL. */
void dialogs_free(struct dialogs *dialogs);
