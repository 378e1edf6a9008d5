#include "capture/run/flow.h"

#include <string.h>

#include "capture/run/devtools_recording.h"
#include "util/files.h"
#include "util/json_write.h"
#include "util/text.h"

static const char *const target_members[] = {"ref",    "selector", "sel", "text", "role",
                                             "within", "nth",      "at",  "near"};

static const struct option_group pause_options = {
    .size = sizeof(int64_t),
    .rows = (const struct option[]){{"pause", OPTION_SECONDS, .takes_zero = true}, {0}},
};

struct reader {
    struct flow *flow;
    const struct user_script *source;
    int64_t usual_pause_us;
};

static const cJSON *steps_of(const cJSON *json)
{
    return cJSON_IsArray(json) ? json : json_get(json, "steps");
}

bool flow_is_one(const struct user_script *script)
{
    if (text_has_extension(script->name, ".json"))
        return true;
    char first = script->code[strspn(script->code, " \t\r\n")];
    cJSON *json = first == '[' || first == '{' ? json_parse_copy(script->code) : NULL;
    bool has_steps = cJSON_IsObject(cJSON_GetArrayItem(steps_of(json), 0));
    cJSON_Delete(json);
    return has_steps;
}

static bool read_pause(const cJSON *object, int64_t *pause_us, struct error *err)
{
    const cJSON *given = json_get(object, "pause");
    if (!given)
        return true;
    struct option_values values;
    option_values_init(&values, &pause_options);
    bool ok = option_set_json(&values, pause_options.rows, given, "pause", err);
    *pause_us = *(const int64_t *)values.fields;
    option_values_free(&values);
    return ok;
}

/* A file is looked for beside the flow first. */
static bool read_script(const struct reader *reader, const cJSON *json, struct user_script *script,
                        struct error *err)
{
    const char *given = json_string(json, "script", "-");
    int member_count = cJSON_GetArraySize(json) - !!json_get(json, "pause");
    if (text_equals(given, "-") || member_count != 2)
        return error_set(err, ERROR_USAGE, "run takes a \"script\", which is a file or code");
    char *beside = xasprintf("%s/%s", reader->source->folder, given);
    bool is_beside = files_is_regular(beside);
    bool ok = user_script_find(is_beside ? beside : given, script, err);
    free(beside);
    if (ok && is_beside)
        xstrset(&script->name, given);
    if (ok && !script->path && *reader->source->folder)
        xstrset(&script->folder, reader->source->folder);
    return ok && (!flow_is_one(script) ||
                  error_set(err, ERROR_USAGE, "run takes a script, not another flow"));
}

static bool is_target_member(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(target_members); i++) {
        if (text_equals(name, target_members[i]))
            return true;
    }
    return false;
}

/* `other`, if not NULL, takes the place of the step's own target. */
static bool add_choice(struct flow_step *step, const cJSON *written, const cJSON *other,
                       struct error *err)
{
    cJSON *json = cJSON_CreateObject();
    const cJSON *member;
    cJSON_ArrayForEach (member, written) {
        const char *name = member->string;
        if (!text_equals(name, "or") && !text_equals(name, "pause") &&
            !text_equals(name, "hurried") && !(other && is_target_member(name)))
            cJSON_AddItemToObject(json, name, cJSON_Duplicate(member, true));
    }
    bool ok = true;
    cJSON_ArrayForEach (member, other) {
        ok = ok && (is_target_member(member->string) ||
                    error_set(err, ERROR_USAGE, "\"or\" takes targets, and \"%s\" names none",
                              member->string));
        cJSON_AddItemToObject(json, member->string, cJSON_Duplicate(member, true));
    }
    const cJSON *nth = json_get(json, "nth");
    if (cJSON_IsNumber(nth)) {
        char *digits = xasprintf("%g", nth->valuedouble);
        cJSON_ReplaceItemInObjectCaseSensitive(json, "nth", cJSON_CreateString(digits));
        free(digits);
    }
    struct flow_choice choice = {
        .json = json,
        .query = {.ref = json_string(json, "ref", NULL),
                  .selector = json_string(json, "selector", json_string(json, "sel", NULL)),
                  .text = json_string(json, "text", NULL),
                  .role = json_string(json, "role", NULL),
                  .within = json_string(json, "within", NULL),
                  .nth = json_string(json, "nth", NULL)},
    };
    ok = ok && verb_step_read(&choice.step, json, err);
    VECTOR_PUSH(&step->choices, choice);
    return ok;
}

static bool read_choices(struct flow_step *step, const cJSON *json, struct error *err)
{
    const cJSON *others = json_get(json, "or");
    bool well_formed = !others || cJSON_IsArray(others);
    bool ok = add_choice(step, json, NULL, err);
    const cJSON *other;
    cJSON_ArrayForEach (other, others) {
        well_formed = well_formed && cJSON_IsObject(other);
        ok = ok && (!well_formed || add_choice(step, json, other, err));
    }
    return ok && (well_formed ||
                  error_set(err, ERROR_USAGE,
                            "\"or\" is a list of targets, such as [{\"selector\": \"#save\"}]"));
}

static bool add_step(const struct reader *reader, const cJSON *json, struct error *err)
{
    struct flow *flow = reader->flow;
    VECTOR_PUSH(&flow->steps, (struct flow_step){.number = flow->written_count,
                                                 .is_hurried = json_bool(json, "hurried")});
    struct flow_step *step = &flow->steps.items[flow->steps.count - 1];
    bool runs = text_equals(json_string(json, "type", ""), "run");
    if (!(runs ? read_script(reader, json, &step->script, err) : read_choices(step, json, err)))
        return false;
    if (runs || verb_is_action(flow_step_verb(step)))
        step->pause_us = reader->usual_pause_us;
    return read_pause(json, &step->pause_us, err);
}

static bool add_steps(const struct reader *reader, struct devtools_recording *recording,
                      const cJSON *written, struct error *err)
{
    if (!cJSON_IsObject(written))
        return error_set(err, ERROR_USAGE, "a step is an object such as {\"type\": \"click\"}");
    if (!devtools_recording_has(written)) {
        recording->to_open = NULL;
        return add_step(reader, written, err);
    }
    struct buffer list = {0};
    bool ok = devtools_recording_translate(recording, written, &list, err);
    cJSON *translated = ok ? json_parse_copy(list.data) : NULL;
    const cJSON *step;
    cJSON_ArrayForEach (step, translated)
        ok = ok && add_step(reader, step, err);
    cJSON_Delete(translated);
    buffer_free(&list);
    return ok;
}

static bool check_shape(const struct user_script *script, const cJSON *json, struct error *err)
{
    if (!json) {
        char *text = xstrdup(script->code);
        json_check_syntax(text, strlen(text), err);
        free(text);
    }
    if (json_number(json, "schemaVersion", FLOW_VERSION) > FLOW_VERSION)
        return error_set(err, ERROR_INPUT, "it is from a later release of tabcap");
    return (cJSON_IsArray(steps_of(json)) && steps_of(json)->child) ||
           error_set(err, ERROR_USAGE,
                     "a flow is a list of steps, such as [{\"type\": \"click\", \"text\": "
                     "\"Save\"}], or an object that has one as \"steps\"");
}

bool flow_read(struct flow *flow, const struct user_script *script, const struct page_options *page,
               struct page_options *to_open, struct error *err)
{
    cJSON *json = json_parse_copy(script->code);
    struct reader reader = {.flow = flow, .source = script};
    struct devtools_recording recording = {
        .page = page, .to_open = to_open, .timeout_ms = json_number(json, "timeout", 0)};
    bool ok = check_shape(script, json, err) && read_pause(json, &reader.usual_pause_us, err);
    for (const cJSON *step = ok ? steps_of(json)->child : NULL; ok && step; step = step->next) {
        flow->written_count++;
        ok = add_steps(&reader, &recording, step, err) ||
             error_context(err, "step %zu", flow->written_count);
    }
    flow->start_url = recording.start_url;
    flow->start_path = recording.start_path;
    cJSON_Delete(json);
    return ok || error_context(err, "%s", script->path ? script->name : "the flow");
}

const struct verb *flow_step_verb(const struct flow_step *step)
{
    return step->choices.count ? step->choices.items[0].step.verb : NULL;
}

void flow_free(struct flow *flow)
{
    for (size_t i = 0; i < flow->steps.count; i++) {
        struct flow_step *step = &flow->steps.items[i];
        for (size_t j = 0; j < step->choices.count; j++) {
            verb_step_free(&step->choices.items[j].step);
            cJSON_Delete(step->choices.items[j].json);
        }
        free(step->choices.items);
        user_script_free(&step->script);
    }
    free(flow->steps.items);
    free(flow->start_url);
    free(flow->start_path);
}
