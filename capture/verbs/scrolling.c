#include "capture/verbs/scrolling.h"

#include "capture/page/inspector.h"
#include "util/json_write.h"
#include "util/text.h"

#define MAX_TOLD 3

/* Calls a function of scrolling.js. Gives NULL for a frame that does not answer. */
static cJSON *ask(const struct action *action, const struct frame *frame, const char *method,
                  const char *argument)
{
    cJSON *answer;
    inspector_call(page_inspector(action->call->page), frame, method, argument,
                   wait_within(action->call->wait, FRAME_PATIENCE_US), &answer, NULL);
    return answer;
}

/* The caller frees them. */
static struct frame *all_frames(const struct action *action, size_t *count)
{
    struct frames *frames = page_inspector(action->call->page)->frames;
    struct target window = verb_window(action->call);
    struct frame *all = frames_below_top(frames, window, count);
    all = xrealloc(all, (*count + 1) * sizeof *all);
    *count += frames_top(frames, window, action->patience, &all[*count], NULL);
    return all;
}

void scrolling_watch(struct action *action)
{
    size_t count;
    struct frame *frames = all_frames(action, &count);
    for (size_t i = 0; i < count; i++)
        cJSON_Delete(ask(action, &frames[i], "watchScrolling", "{}"));
    free(frames);
}

/* Adds what has moved in the frames other than the target's. */
static void add_other_frames(const struct action *action, cJSON *moved)
{
    size_t count;
    struct frame *frames = all_frames(action, &count);
    for (size_t i = 0; i < count; i++) {
        if (text_equals(frames[i].id, action->element.frame.id))
            continue;
        cJSON *answer = ask(action, &frames[i], "endScrolling", "{\"value\":{}}");
        const cJSON *more = json_get(answer, "moved");
        const cJSON *box;
        cJSON_ArrayForEach (box, more)
            cJSON_AddItemToArray(moved, cJSON_Duplicate(box, true));
        cJSON_Delete(answer);
    }
    free(frames);
}

static void describe_position(struct buffer *out, const char *prefix, const cJSON *box,
                              const char *verb)
{
    buffer_printf(out, "%s %s %s x %.0f of %.0f, y %.0f of %.0f\n", prefix,
                  json_string(box, "name", ""), verb, json_number(box, "x", 0),
                  json_number(box, "maxX", 0), json_number(box, "y", 0),
                  json_number(box, "maxY", 0));
}

static void tell(struct action *action, const cJSON *answer, const cJSON *moved)
{
    const cJSON *box = moved->child;
    for (int told = 0; box && told < MAX_TOLD; box = box->next, told++)
        describe_position(&action->remarks, "scrolled", box, "to");
    const cJSON *around = json_get(answer, "around");
    if (!moved->child && json_bool(answer, "handled"))
        buffer_puts(&action->remarks, "no box scrolled: the page handles the wheel itself\n");
    else if (!moved->child && around)
        describe_position(&action->remarks, "nothing scrolled:", around, "is at");
    json_set(&action->call->result, "scrolled:%i", !!moved->child);
    json_set_take(&action->call->result, "scroll",
                  cJSON_Duplicate(moved->child ? moved->child : around, true));
}

bool scrolling_report(struct action *action, bool wheel, struct error *err)
{
    struct buffer request = {0};
    json_write(&request, "{value:{point:{x:%f,y:%f}}}", action->spot_in_frame.x,
               action->spot_in_frame.y);
    cJSON *answer = ask(action, &action->element.frame, "endScrolling", request.data);
    cJSON *moved = cJSON_IsArray(json_get(answer, "moved"))
                       ? cJSON_DetachItemFromObject(answer, "moved")
                       : cJSON_CreateArray();
    add_other_frames(action, moved);
    bool refused =
        wheel && !moved->child && json_bool(answer, "locked") && !json_bool(answer, "handled");
    if (!refused)
        tell(action, answer, moved);
    cJSON_Delete(moved);
    cJSON_Delete(answer);
    buffer_free(&request);
    return !refused ||
           error_set(err, ERROR_SCRIPT,
                     "nothing scrolled: the page has overflow: hidden, as it does behind a modal");
}
