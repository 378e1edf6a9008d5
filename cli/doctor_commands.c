/* "tabcap doctor": prints what capture/doctor finds. */
#include <stdio.h>

#include "capture/cdp/browser_program.h"
#include "capture/doctor/doctor.h"
#include "cli/command.h"
#include "cli/print.h"
#include "util/json_write.h"

struct doctor_options {
    char *browser_path;
    struct string_list browser_args;
    bool gpu;
    int64_t timeout_us;
};

#define FIELD(name) offsetof(struct doctor_options, name)

static const struct option_group doctor_options = {
    .title = "Checks",
    .size = sizeof(struct doctor_options),
    .rows =
        (const struct option[]){
            {"browser-path", OPTION_PATH, FIELD(browser_path), "FILE",
             "the Chromium or Chrome to try (default: from PATH)"},
            {"browser-arg", OPTION_LIST, FIELD(browser_args), "ARG",
             "a flag for the browser; repeatable"},
            {"gpu", OPTION_FLAG, FIELD(gpu), .help = "use the GPU, if there is one", "on"},
            {"timeout", OPTION_SECONDS, FIELD(timeout_us), "SECONDS",
             "the most that the browser or Node may take in one check", "30"},
            {0},
        },
    .from_environment = true,
};

struct findings {
    bool as_json;
    struct buffer json;
    struct buffer failed; /* their names */
};

static void show(void *context, const struct doctor_finding *finding)
{
    static const char *const statuses[] = {[DOCTOR_OK] = "ok",
                                           [DOCTOR_WARNING] = "warning",
                                           [DOCTOR_FAILED] = "failed",
                                           [DOCTOR_SKIPPED] = "skipped"};
    struct findings *findings = context;
    const char *status = statuses[finding->status];
    if (finding->status == DOCTOR_FAILED)
        buffer_printf(&findings->failed, "%s%s", findings->failed.size ? ", " : "", finding->name);
    if (findings->as_json) {
        json_write_separator(&findings->json);
        json_write(&findings->json, "{name:%s,status:%s,detail:%s,remedy:%s}", finding->name,
                   status, finding->detail, finding->remedy);
        return;
    }
    print_text("%-8s %-8s %s\n", status, finding->name, finding->detail);
    if (finding->remedy)
        print_text("%17s %s\n", "to mend:", finding->remedy);
}

/* Only the choice of browser is the user's: TABCAP_URL and its like must not lead the checks
 * elsewhere. */
static bool examine(const struct invocation *call, struct findings *findings, struct error *err)
{
    const struct doctor_options *options = invocation_options(call, &doctor_options);
    struct option_values defaults;
    option_values_init(&defaults, &page_option_group);
    struct page_options page = *(const struct page_options *)defaults.fields;
    page.browser_path = options->browser_path;
    page.browser_args = options->browser_args;
    page.gpu = options->gpu;
    struct shared_options shared = {.timeout_us = options->timeout_us};
    bool ok = doctor_examine(
        &(struct doctor_request){&page, &shared, call->progress.cancel, show, findings}, err);
    option_values_free(&defaults);
    return ok;
}

static bool run_doctor(const struct invocation *call, struct error *err)
{
    const struct report *report = invocation_options(call, &json_options);
    struct findings findings = {.as_json = report->json};
    bool ok = examine(call, &findings, err);
    if (findings.failed.size)
        ok = error_set(err, ERROR_CHECK, "failed checks: %s", findings.failed.data);
    if (report->json) {
        struct buffer json = {0};
        json_write(&json, "{schemaVersion:1,ok:%i,version:%s,checks:[%p],error:%s,errorKind:%s}",
                   ok, TABCAP_VERSION, buffer_text(&findings.json), ok ? NULL : err->message,
                   ok ? NULL : error_name(err->code));
        print_json(&json);
    }
    buffer_free(&findings.json);
    buffer_free(&findings.failed);
    return ok;
}

static bool print_browser(const struct invocation *call, struct error *err)
{
    (void)call;
    char *program = browser_find_program(NULL, err);
    bool found = program;
    if (found)
        puts(program);
    free(program);
    return found;
}

const struct command doctor_commands[] = {
    {"doctor",
     "",
     0,
     0,
     "try the browser, sound, WebGL, the encoders and Node, and say how to mend what is missing",
     run_doctor,
     {&doctor_options, &json_options}},
    {"which-browser", "", 0, 0, "print the path of the browser that is used by default",
     print_browser},
    {0},
};
