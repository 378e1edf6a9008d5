#include "capture/verbs/dialog_verbs.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

#include "capture/verbs/verb.h"
#include "util/files.h"
#include "util/json_write.h"

bool chosen_files_write(struct buffer *json, const char *const *paths, size_t count,
                        struct error *err)
{
    json_write(json, "[");
    for (size_t i = 0; i < count; i++) {
        if (access(paths[i], R_OK) != 0)
            return error_errno(err, ERROR_USAGE, errno, "cannot read %s", paths[i]);
        char *path = files_absolute(paths[i]);
        json_write_separator(json);
        json_write(json, "%s", path);
        free(path);
    }
    json_write(json, "]");
    return true;
}

struct reply {
    char *button;
    char *text;
    struct string_list paths;
    bool cancel;
    bool clear;
};

static const struct option_group reply_options = {
    .title = "Answer",
    .size = sizeof(struct reply),
    .rows =
        (const struct option[]){
            {"button", OPTION_TEXT, offsetof(struct reply, button), "LABEL",
             "OK, Yes or Leave to accept; Cancel, No or Stay to refuse"},
            {"text", OPTION_TEXT, offsetof(struct reply, text), "TEXT", "the answer to a prompt"},
            {"path", OPTION_LIST, offsetof(struct reply, paths), "FILE",
             "the answer to a file chooser; repeatable"},
            {"cancel", OPTION_FLAG, offsetof(struct reply, cancel),
             .help = "cancel the next dialog, of any kind"},
            {"clear", OPTION_FLAG, offsetof(struct reply, clear),
             .help = "first drop the answers that are still queued"},
            {0},
        },
};

static bool read_button(const char *label, bool *cancel, struct error *err)
{
    static const char *const labels[] = {"OK", "Cancel", "Yes", "No", "Leave", "Stay"};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        if (strcasecmp(label, labels[i]) == 0) {
            *cancel |= i % 2;
            return true;
        }
    }
    return error_set(err, ERROR_USAGE,
                     "--button must be OK, Yes, Leave, Cancel, No or Stay, not \"%s\"", label);
}

static bool run_answer_dialog(struct verb_call *call, struct error *err)
{
    const struct reply *reply = call->options;
    struct dialog_answer answer = {reply->cancel, reply->text};
    if (reply->button && !read_button(reply->button, &answer.cancel, err))
        return false;
    int kinds = answer.cancel + !!reply->text + !!reply->paths.count;
    bool given = kinds || reply->button;
    if (kinds > 1 || (!given && !reply->clear))
        return error_set(err, ERROR_USAGE, "give one of --button, --text, --path and --cancel");
    struct buffer files = {0};
    bool ok =
        !reply->paths.count || chosen_files_write(&files, (const char *const *)reply->paths.items,
                                                  reply->paths.count, err);
    answer.files_json = files.data;
    if (ok && reply->clear)
        dialogs_withdraw(page_dialogs(call->page), DIALOGS_EVERY_TICKET);
    if (ok && given)
        dialogs_queue(page_dialogs(call->page), answer);
    buffer_free(&files);
    size_t queued = dialogs_queued_count(page_dialogs(call->page));
    buffer_printf(&call->text, "answers queued: %zu\n", queued);
    json_set(&call->result, "queued:%zu", queued);
    return ok;
}

static bool run_dialogs(struct verb_call *call, struct error *err)
{
    (void)err;
    size_t queued = dialogs_queued_count(page_dialogs(call->page));
    json_set(&call->result, "queued:%zu", queued);
    json_set_take(&call->result, "dialogs",
                  dialogs_describe(page_dialogs(call->page), 0, "", &call->text));
    if (!call->text.size)
        buffer_puts(&call->text, "no dialog has appeared\n");
    if (queued)
        buffer_printf(&call->text, "answers queued: %zu\n", queued);
    return true;
}

const struct verb dialog_verbs[] = {
    {"answer-dialog", "", "queue the answer to a dialog or file chooser that is yet to open",
     &reply_options, run_answer_dialog},
    {"dialogs", "", "list the dialogs that appeared, and their answers", NULL, run_dialogs},
    {0},
};
