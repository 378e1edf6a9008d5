/* The actions that enter something. What they enter may be a secret, and is never reported. */
#include <string.h>

#include "capture/verbs/action.h"
#include "capture/verbs/dialog_verbs.h"
#include "util/json_write.h"

#define CHOOSER_PERIOD_US (10 * MILLISECOND_US)
#define KEYSTROKE_US (20 * MILLISECOND_US)

static bool need(bool given, const char *flag, struct error *err)
{
    return given || error_set(err, ERROR_USAGE, "%s is missing", flag);
}

static bool click(struct action *action, struct element_query query, const char *option,
                  struct error *err)
{
    return action_aim(action, query, (struct aim){.mode = AIM_ENABLED, .option = option}, err) &&
           mouse_click(&action->gesture, BUTTON_LEFT, 1, 0, err);
}

static bool confirm_filled(struct action *action, struct error *err)
{
    return action_step(action, err, "{step:'readBack',value:%s}", action->options->entry);
}

static bool confirm_chosen(struct action *action, struct error *err)
{
    return action_step(action, err, "{step:'readChoice'}");
}

static bool replace_selection(struct action *action, const char *value, struct error *err)
{
    if (!*value)
        return keyboard_press(&action->gesture, "Delete", 0, err);
    return cdp_call(&action->gesture.window, action->call->wait, NULL, err, "Input.insertText",
                    "{text:%s}", value);
}

bool act_fill(struct action *action, struct error *err)
{
    const char *value = action->options->entry;
    if (!need(value, "--value", err) ||
        !action_prepare(action, action_target(action, PURPOSE_WRITE), err,
                        "{step:'beginFilling',value:%s}", value))
        return false;
    action->confirm = confirm_filled;
    bool rich = action_found(action, "rich");
    return action_found(action, "done") ||
           (replace_selection(action, value, err) &&
            (!rich || action_step(action, err, "{step:'pasteIfChanged',value:%s}", value)));
}

/* Without a target, keys go where the focus is. */
static bool focus(struct action *action, struct element_query target, const char *step,
                  struct error *err)
{
    return !query_count(target) || action_prepare(action, target, err, "{step:%s}", step);
}

bool act_type(struct action *action, struct error *err)
{
    const struct action_options *options = action->options;
    struct element_query target = action_target(action, PURPOSE_WRITE);
    const char *text = options->entry ? options->entry : target.text;
    /* Without --value, --text is what to type. */
    if (!options->entry)
        target.text = NULL;
    if (!need(text, "--value", err) || !focus(action, target, "beginTyping", err))
        return false;
    if (!action->about.size)
        buffer_puts(&action->about, "at the focus");
    /* --timeout is for the target. A long text takes the time that it takes. */
    action->gesture.wait = wait_extend(action->gesture.wait,
                                       (int64_t)strlen(text) * (options->delay_us + KEYSTROKE_US));
    bool ok = keyboard_type(&action->gesture, text, options->delay_us, err);
    action->call->wait = action->gesture.wait;
    return ok;
}

bool act_press(struct action *action, struct error *err)
{
    const char *key = action->options->entry;
    if (!need(key, "--key", err) ||
        !focus(action, action_target(action, PURPOSE_PRESS), "focus", err))
        return false;
    char *target = buffer_release(&action->about);
    buffer_printf(&action->about, "%s%s%s", key, *target ? " on " : "", target);
    free(target);
    return keyboard_press(&action->gesture, key, 0, err);
}

/* A component library's list is opened and picked from, as a person would. */
static bool pick_from_list(struct action *action, struct error *err)
{
    const struct string_list *values = &action->options->values;
    /* Once it is open, the list may match the query, or hide its own button from it. */
    char *ref = xstrdup(action->element.ref);
    struct element_query list = {ref};
    bool ok = action_found(action, "open") || click(action, list, NULL, err);
    for (size_t i = 0; ok && i < values->count; i++)
        ok = click(action, list, values->items[i], err);
    if (!ok)
        keyboard_press(&action->gesture, "Escape", 0, NULL);
    free(ref);
    return ok;
}

bool act_select_option(struct action *action, struct error *err)
{
    const struct string_list *values = &action->options->values;
    struct buffer list = {0};
    string_list_write(&list, values);
    bool ok = need(values->count, "--value", err) &&
              action_prepare(action, action_target(action, PURPOSE_CHOOSE), err,
                             "{step:'select',values:%p}", list.data);
    buffer_free(&list);
    if (ok && !action_found(action, "done"))
        return pick_from_list(action, err);
    action->confirm = confirm_chosen;
    return ok;
}

bool action_choose_option(struct action *action, struct error *err)
{
    char *ref = xstrdup(action->element.ref);
    bool ok =
        action_prepare(action, (struct element_query){.ref = ref}, err, "{step:'chooseOption'}");
    action->confirm = confirm_chosen;
    free(ref);
    return ok;
}

static bool upload_through_chooser(struct action *action, const char *files, struct error *err)
{
    struct dialogs *dialogs = page_dialogs(action->call->page);
    uint64_t ticket =
        dialogs_queue(dialogs, (struct dialog_answer){.files_json = files, .urgent = true});
    bool ok = click(action, action_target(action, PURPOSE_CLICK), NULL, err);
    while (ok && dialogs_is_queued(dialogs, ticket)) {
        ok = page_clock_sleep(page_clock(action->call->page), CHOOSER_PERIOD_US, action->patience,
                              NULL) ||
             (wait_check(action->call->wait, err) &&
              error_set(err, ERROR_SCRIPT, "%s opened no file chooser", action->element.label));
    }
    dialogs_withdraw(dialogs, ticket);
    return ok;
}

bool act_upload(struct action *action, struct error *err)
{
    const struct verb_call *call = action->call;
    const struct element *element = &action->element;
    struct buffer files = {0};
    bool ok = chosen_files_write(&files, call->operands.items, call->operands.count, err) &&
              action_prepare(action, action_target(action, PURPOSE_CLICK), err,
                             "{step:'beginUpload',count:%zu}", call->operands.count);
    if (ok && action_found(action, "isInput"))
        ok = cdp_call(&element->frame.session, call->wait, NULL, err, "DOM.setFileInputFiles",
                      "{files:%p,objectId:%s}", files.data, element->object_id);
    else if (ok)
        ok = upload_through_chooser(action, files.data, err);
    buffer_free(&files);
    return ok;
}
