/* A command for each verb of capture/inspect. */
#include <string.h>

#include "capture/verbs/verbs.h"
#include "cli/session_client.h"
#include "util/files.h"
#include "util/text.h"

#define MAX_VERBS 63
#define STEPS_LIMIT_BYTES ((size_t)16 << 20)

static bool serve_verb(struct session_call *served, struct error *err)
{
    struct invocation *given = &served->invocation;
    const struct verb *verb = verb_next(NULL);
    while (!text_equals(verb->name, given->command->name))
        verb = verb_next(verb);
    struct verb_call call = {.page = served->use.page,
                             .operands = {given->operands.items, given->operands.count},
                             .wait = served->use.wait,
                             .holder = served->holder};
    if (verb_option(verb, "timeout"))
        call.wait =
            page_clock_within(page_clock(call.page), (struct wait){INT64_MAX, call.wait.cancel},
                              call.wait.deadline_us - clock_now_us() + VERB_GRACE_US);
    bool ok = verb_run(verb, verb->options ? invocation_values(given, verb->options) : NULL,
                       invocation_values(given, &verb_common_options), &call, err);
    served->result->report = call.text;
    served->result->members = call.result;
    return ok;
}

/* Standard input is the caller's, so the steps are read on this side. */
static bool forward_chain(const struct invocation *call, struct error *err)
{
    const char *operand = call->operands.items[0];
    char first = operand[strspn(operand, " \t\r\n")];
    if (first == '[' || first == '{')
        return session_forward(call, err);
    struct buffer steps = {0};
    bool ok = files_read_text(operand, STEPS_LIMIT_BYTES, &steps, err);
    struct invocation read = *call;
    read.operands.items = (const char *[]){buffer_text(&steps)};
    ok = ok && session_forward(&read, err);
    buffer_free(&steps);
    return ok;
}

static struct command command_of(const struct verb *verb)
{
    static const char *const without_sel[] = {"sel", NULL};
    struct operand_count count = verb_operand_count(verb);
    struct command command = {
        verb->name,          verb->operands,
        count.min,           count.max,
        verb->summary,       verb == chain_verbs ? forward_chain : session_forward,
        .serve = serve_verb, .omitted = verb_option(verb, "selector") ? NULL : without_sel};
    const struct option_group *groups[COMMAND_MAX_GROUPS] = {
        verb->options, &verb_common_options, &session_options,
        verb_option(verb, "timeout") ? NULL : &timeout_options, &json_options};
    for (size_t from = 0, to = 0; from < COMMAND_MAX_GROUPS; from++) {
        if (groups[from])
            command.groups[to++] = groups[from];
    }
    return command;
}

struct command verb_commands[MAX_VERBS + 1];

/* C cannot derive one constant table from another, so this fills it, once, before main(). */
__attribute__((constructor)) static void derive_verb_commands(void)
{
    size_t count = 0;
    for (const struct verb *verb = NULL; (verb = verb_next(verb));) {
        if (count == MAX_VERBS)
            abort();
        verb_commands[count++] = command_of(verb);
    }
}
