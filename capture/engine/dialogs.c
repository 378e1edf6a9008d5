#include "capture/engine/dialogs.h"

#include "util/mem.h"
#include "util/text.h"

struct dialogs {
    struct cdp *cdp;
    struct logs *logs;
};

static void on_dialog(void *context, const struct cdp_event *event)
{
    const struct dialogs *dialogs = context;
    const char *type = json_string(event->params, "type", "");
    bool accept = text_equals(type, "alert") || text_equals(type, "beforeunload");
    cdp_send(&event->session, "Page.handleJavaScriptDialog", "{accept:%i}", accept);
    char *text = xasprintf("%s \"%s\": %s", type, json_string(event->params, "message", ""),
                           accept ? "accepted" : "cancelled");
    logs_add(dialogs->logs, &event->session, "dialog", text, NULL);
    free(text);
}

struct dialogs *dialogs_new(struct cdp *cdp, struct logs *logs)
{
    static const struct cdp_handler handlers[] = {{"Page.javascriptDialogOpening", on_dialog}, {0}};
    struct dialogs *dialogs = xalloc(sizeof *dialogs);
    *dialogs = (struct dialogs){cdp, logs};
    cdp_listen(cdp, NULL, handlers, dialogs);
    return dialogs;
}

void dialogs_free(struct dialogs *dialogs)
{
    if (!dialogs)
        return;
    cdp_unlisten(dialogs->cdp, dialogs);
    free(dialogs);
}
