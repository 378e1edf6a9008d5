#include "cli/session_dispatch.h"

#include <math.h>

#include "capture/page/page.h"
#include "cli/parse.h"
#include "cli/session_call.h"
#include "cli/session_protocol.h"
#include "util/pipes.h"

#define LONGEST_TIMEOUT_MS 1e12

/* A caller that has used up some of its --timeout says what is left. */
static int64_t timeout_of(const struct session_call *call)
{
    double left_ms = json_number(call->request, "timeoutMs", NAN);
    if (!isnan(left_ms))
        return (int64_t)(fmin(fmax(left_ms, 0), LONGEST_TIMEOUT_MS) * MILLISECOND_US);
    const int64_t *timeout_us = invocation_field(&call->invocation, "timeout");
    return timeout_us ? *timeout_us : PAGE_PATIENCE_US;
}

static void run_handler(struct session *session, struct session_call *call)
{
    const struct command *command = call->invocation.command;
    struct error recording = {0};
    if (!session_check_recording(session, &recording))
        call->say(call->say_context, LINE_NOTE, recording.message);
    char *holder = xasprintf("\"tabcap %s\"", command->name);
    call->holder = holder;
    call->invocation.progress.cancel = call->use.wait.cancel;
    pipes_set_timeout(call->use.wait.deadline_us - clock_now_us());
    command->serve(call, &call->result->error);
    leases_release_all(page_leases(call->use.page), holder);
    free(holder);
}

void session_dispatch(struct session *session, const cJSON *request,
                      const struct session_caller *caller, struct run_result *result)
{
    struct error *err = &result->error;
    struct session_call call = {.invocation.progress = caller->progress,
                                .request = request,
                                .say = caller->say,
                                .say_context = caller->context,
                                .result = result};
    if (protocol_read_invocation(request, &call.invocation, err) &&
        session_enter(session, &call.use,
                      (struct wait){clock_now_us() + timeout_of(&call), caller->gone}, err)) {
        if (caller->take_over)
            caller->take_over(caller->context, call.use.page);
        run_handler(session, &call);
        if (caller->hand_back)
            caller->hand_back(caller->context, call.use.page);
        session_leave(&call.use, err);
    }
    invocation_free(&call.invocation);
}
