#include "capture/page/dialogs.h"

#include <string.h>

#include "capture/cdp/targets.h"
#include "util/json_value.h"
#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"

#define REMEMBERED 100
#define CHOOSER "filechooser"
#define PICKER_MESSAGE "a File System Access picker, which cannot be given a path"

struct answer {
    uint64_t ticket; /* 0 for the default */
    bool cancel;
    char *text;
    char *files_json;
};

struct memory {
    char *line;
    char *json;
};

struct dialogs {
    struct cdp *cdp;
    struct logs *logs;
    pthread_mutex_t lock;
    VECTOR(struct cdp_session) documents;
    VECTOR(struct answer) queue;
    uint64_t last_ticket;
    _Atomic bool attended;
    bool has_files; /* for the next chooser, as the documents were last told */
    struct memory recent[REMEMBERED];
    size_t count;
};

/* The queue. These need the lock. */

static bool fits(const struct answer *answer, const char *type)
{
    if (answer->cancel)
        return true;
    if (answer->files_json || text_equals(type, CHOOSER))
        return answer->files_json && text_equals(type, CHOOSER);
    return !answer->text || text_equals(type, "prompt");
}

static struct answer *first_fit(struct dialogs *dialogs, const char *type)
{
    for (size_t i = 0; i < dialogs->queue.count; i++) {
        if (fits(&dialogs->queue.items[i], type))
            return &dialogs->queue.items[i];
    }
    return NULL;
}

static struct answer take(struct dialogs *dialogs, struct answer *place)
{
    struct answer answer = *place;
    size_t after = dialogs->queue.items + --dialogs->queue.count - place;
    memmove(place, place + 1, after * sizeof *place);
    return answer;
}

static void answer_free(struct answer answer)
{
    free(answer.text);
    free(answer.files_json);
}

static void intercept_choosers(const struct dialogs *dialogs, const struct cdp_session *document)
{
    cdp_send(document, "Page.setInterceptFileChooserDialog", "{enabled:%i,cancel:%i}",
             !dialogs->attended, !dialogs->has_files);
}

/* A chooser can be cancelled only in advance. */
static void prepare_choosers(struct dialogs *dialogs)
{
    const struct answer *next = first_fit(dialogs, CHOOSER);
    if (dialogs->has_files == (next && !next->cancel))
        return;
    dialogs->has_files = !dialogs->has_files;
    for (size_t i = 0; i < dialogs->documents.count; i++)
        intercept_choosers(dialogs, &dialogs->documents.items[i]);
}

/* Events */

static void reply(const struct cdp_event *event, const char *type, const struct answer *answer)
{
    if (!text_equals(type, CHOOSER))
        cdp_send(&event->session, "Page.handleJavaScriptDialog", "{accept:%i,promptText:%s}",
                 !answer->cancel,
                 answer->text ? answer->text : json_string(event->params, "defaultPrompt", ""));
    else if (!answer->cancel)
        cdp_send(&event->session, "DOM.setFileInputFiles", "{files:%p,backendNodeId:%f}",
                 answer->files_json, json_number(event->params, "backendNodeId", 0));
}

/* Needs the lock. Returns the dialog's line, which the caller frees. */
static char *remember(struct dialogs *dialogs, const char *type, const char *message,
                      const struct answer *answer)
{
    struct buffer line = {0};
    struct buffer json = {0};
    buffer_printf(&line, "%s ", type);
    json_write(&line, "%s", message);
    buffer_puts(&line, answer->cancel ? ": cancelled" : ": accepted");
    if (answer->text)
        json_write(&line, "%p%s", " with ", answer->text);
    if (answer->files_json)
        buffer_printf(&line, " with %s", answer->files_json);
    json_write(&json, "{type:%s,message:%s,accepted:%i,text:%s,files:%p,byDefault:%i}", type,
               message, !answer->cancel, answer->text, answer->files_json, !answer->ticket);
    struct memory *memory = &dialogs->recent[dialogs->count++ % REMEMBERED];
    xstrset(&memory->line, line.data);
    xstrset(&memory->json, json.data);
    buffer_free(&json);
    return buffer_release(&line);
}

static void on_dialog(void *context, const struct cdp_event *event)
{
    struct dialogs *dialogs = context;
    if (dialogs->attended)
        return;
    const char *type = json_string(event->params, "type", CHOOSER);
    struct answer answer = {.cancel =
                                !text_equals(type, "alert") && !text_equals(type, "beforeunload")};
    pthread_mutex_lock(&dialogs->lock);
    /* showSaveFilePicker and its kin have no input to put files in, and Chromium aborts them. */
    bool is_picker = text_equals(type, CHOOSER) && !json_get(event->params, "backendNodeId");
    const char *message = is_picker ? PICKER_MESSAGE : json_string(event->params, "message", "");
    struct answer *queued = first_fit(dialogs, type);
    if (is_picker && queued && !queued->cancel)
        queued = NULL;
    if (queued)
        answer = take(dialogs, queued);
    reply(event, type, &answer);
    prepare_choosers(dialogs);
    char *line = remember(dialogs, type, message, &answer);
    pthread_mutex_unlock(&dialogs->lock);
    logs_add(dialogs->logs, &event->session, "dialog", line, NULL);
    free(line);
    answer_free(answer);
}

static void on_attached(void *context, const struct cdp_event *event)
{
    struct dialogs *dialogs = context;
    const char *type = json_string(event->params, "type", "");
    if (!text_equals(type, "page") && !text_equals(type, "iframe"))
        return;
    pthread_mutex_lock(&dialogs->lock);
    VECTOR_PUSH(&dialogs->documents, event->session);
    intercept_choosers(dialogs, &event->session);
    pthread_mutex_unlock(&dialogs->lock);
}

static void on_detached(void *context, const struct cdp_event *event)
{
    struct dialogs *dialogs = context;
    pthread_mutex_lock(&dialogs->lock);
    struct cdp_session *documents = dialogs->documents.items;
    for (size_t i = dialogs->documents.count; i-- > 0;) {
        if (text_equals(documents[i].id, json_string(event->params, "sessionId", NULL)))
            documents[i] = documents[--dialogs->documents.count];
    }
    pthread_mutex_unlock(&dialogs->lock);
}

struct dialogs *dialogs_new(struct cdp *cdp, struct logs *logs)
{
    static const struct cdp_handler handlers[] = {
        {"Page.javascriptDialogOpening", on_dialog},
        {"Page.fileChooserOpened", on_dialog},
        {TARGET_ATTACHED, on_attached},
        {"Target.detachedFromTarget", on_detached},
        {0},
    };
    struct dialogs *dialogs = xalloc(sizeof *dialogs);
    *dialogs = (struct dialogs){cdp, logs, PTHREAD_MUTEX_INITIALIZER};
    cdp_listen(cdp, NULL, handlers, dialogs);
    return dialogs;
}

void dialogs_set_attended(struct dialogs *dialogs, bool attended)
{
    pthread_mutex_lock(&dialogs->lock);
    dialogs->attended = attended;
    for (size_t i = 0; i < dialogs->documents.count; i++) {
        intercept_choosers(dialogs, &dialogs->documents.items[i]);
        if (!attended)
            cdp_send(&dialogs->documents.items[i], "Page.handleJavaScriptDialog", "{accept:false}");
    }
    pthread_mutex_unlock(&dialogs->lock);
}

uint64_t dialogs_queue(struct dialogs *dialogs, struct dialog_answer answer)
{
    pthread_mutex_lock(&dialogs->lock);
    struct answer own = {++dialogs->last_ticket, answer.cancel};
    xstrset(&own.text, answer.text);
    xstrset(&own.files_json, answer.files_json);
    VECTOR_PUSH(&dialogs->queue, own);
    if (answer.urgent) {
        struct answer *head = dialogs->queue.items;
        memmove(head + 1, head, (dialogs->queue.count - 1) * sizeof *head);
        *head = own;
    }
    prepare_choosers(dialogs);
    pthread_mutex_unlock(&dialogs->lock);
    return own.ticket;
}

bool dialogs_is_queued(struct dialogs *dialogs, uint64_t ticket)
{
    bool queued = false;
    pthread_mutex_lock(&dialogs->lock);
    for (size_t i = 0; i < dialogs->queue.count; i++)
        queued |= dialogs->queue.items[i].ticket == ticket;
    pthread_mutex_unlock(&dialogs->lock);
    return queued;
}

size_t dialogs_queued_count(struct dialogs *dialogs)
{
    pthread_mutex_lock(&dialogs->lock);
    size_t count = dialogs->queue.count;
    pthread_mutex_unlock(&dialogs->lock);
    return count;
}

void dialogs_withdraw(struct dialogs *dialogs, uint64_t ticket)
{
    pthread_mutex_lock(&dialogs->lock);
    for (size_t i = dialogs->queue.count; i-- > 0;) {
        if (ticket == DIALOGS_EVERY_TICKET || dialogs->queue.items[i].ticket == ticket)
            answer_free(take(dialogs, &dialogs->queue.items[i]));
    }
    prepare_choosers(dialogs);
    pthread_mutex_unlock(&dialogs->lock);
}

size_t dialogs_count(struct dialogs *dialogs)
{
    pthread_mutex_lock(&dialogs->lock);
    size_t count = dialogs->count;
    pthread_mutex_unlock(&dialogs->lock);
    return count;
}

cJSON *dialogs_describe(struct dialogs *dialogs, size_t skipped, const char *prefix,
                        struct buffer *text)
{
    pthread_mutex_lock(&dialogs->lock);
    if (dialogs->count - skipped > REMEMBERED) {
        buffer_printf(text, "%s(%zu earlier)\n", prefix, dialogs->count - skipped - REMEMBERED);
        skipped = dialogs->count - REMEMBERED;
    }
    cJSON *list = cJSON_CreateArray();
    for (size_t i = skipped; i < dialogs->count; i++) {
        const struct memory *memory = &dialogs->recent[i % REMEMBERED];
        buffer_printf(text, "%s%s\n", prefix, memory->line);
        cJSON_AddItemToArray(list, json_make("%p", memory->json));
    }
    pthread_mutex_unlock(&dialogs->lock);
    return list;
}

void dialogs_free(struct dialogs *dialogs)
{
    if (!dialogs)
        return;
    cdp_unlisten(dialogs->cdp, dialogs);
    for (size_t i = 0; i < dialogs->queue.count; i++)
        answer_free(dialogs->queue.items[i]);
    for (size_t i = 0; i < REMEMBERED; i++) {
        free(dialogs->recent[i].line);
        free(dialogs->recent[i].json);
    }
    free(dialogs->queue.items);
    free(dialogs->documents.items);
    free(dialogs);
}
