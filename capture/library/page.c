/* tabcap.h's pages, which are sessions. */
#include <errno.h>
#include <unistd.h>

#include "capture/library/common.h"
#include "capture/run/session.h"
#include "util/files.h"

struct tabcap_page {
    struct library_call opening;
    struct session *session;
};

/* Frees the result. */
static bool conclude(struct run_result *result, char **json, tabcap_error *error)
{
    if (json) {
        struct buffer text = {0};
        run_result_write(&text, result, NULL);
        *json = buffer_release(&text);
    }
    bool ok = library_report(&result->error, error);
    run_result_free(result);
    return ok;
}

static void end(tabcap_page *page, struct run_result *result)
{
    if (page->session)
        session_close(page->session, result);
    session_free(page->session);
    library_call_free(&page->opening);
    free(page);
}

tabcap_page *tabcap_open(const tabcap_options *options, tabcap_error *error)
{
    tabcap_page *page = xalloc(sizeof *page);
    struct library_call *call = &page->opening;
    struct run_result result = {0};
    if (library_call_init(call, &page_option_group, options, &result.error))
        page->session =
            session_new(call->own.fields, call->shared.fields, library_log_line, &call->log);
    if (!page->session || !session_start(page->session, call->cancel, &result.error)) {
        end(page, &result);
        page = NULL;
    }
    conclude(&result, NULL, error);
    return page;
}

bool tabcap_close(tabcap_page *page, char **json, tabcap_error *error)
{
    struct run_result result = {0};
    if (page)
        end(page, &result);
    return conclude(&result, json, error);
}

static bool enter(tabcap_page *page, const tabcap_options *options, struct library_call *call,
                  struct page_use *use, struct error *err)
{
    if (!library_call_init(call, &run_option_group, options, err))
        return false;
    const struct shared_options *shared = call->shared.fields;
    return session_enter(page->session, use,
                         (struct wait){clock_now_us() + shared->timeout_us, call->cancel}, err);
}

static void run_script(tabcap_page *page, const struct user_script *script,
                       const tabcap_options *options, struct run_result *result)
{
    struct library_call call;
    struct page_use use;
    if (enter(page, options, &call, &use, &result->error)) {
        struct run_request request = {call.own.fields, call.shared.fields, script,
                                      .read = library_log_line, .read_context = &call.log};
        session_run(&use, &request, result);
        session_leave(&use, &result->error);
    }
    library_call_free(&call);
}

bool tabcap_run(tabcap_page *page, const char *code, const tabcap_options *options, char **json,
                tabcap_error *error)
{
    struct run_result result = {0};
    struct user_script script = {0};
    if (code)
        user_script_inline(code, &script);
    run_script(page, code ? &script : NULL, options, &result);
    user_script_free(&script);
    return conclude(&result, json, error);
}

bool tabcap_run_file(tabcap_page *page, const char *path, const tabcap_options *options,
                     char **json, tabcap_error *error)
{
    struct run_result result = {0};
    struct user_script script = {0};
    /* Or else the name would be taken for code. */
    if (files_is_folder(path) || access(path, R_OK) != 0)
        error_errno(&result.error, ERROR_USAGE, files_is_folder(path) ? EISDIR : errno,
                    "cannot read %s", path);
    else if (user_script_find(path, &script, &result.error))
        run_script(page, &script, options, &result);
    user_script_free(&script);
    return conclude(&result, json, error);
}

bool tabcap_record_start(tabcap_page *page, const char *path, const tabcap_options *options,
                         tabcap_error *error)
{
    struct error err = {0};
    struct library_call call;
    struct page_use use;
    if (enter(page, options, &call, &use, &err)) {
        session_record_start_take(&use, path, &call.own, &call.shared, &err);
        session_leave(&use, &err);
    }
    library_call_free(&call);
    return library_report(&err, error);
}

bool tabcap_record_stop(tabcap_page *page, char **json, tabcap_error *error)
{
    struct run_result result = {0};
    struct page_use use;
    if (session_enter(page->session, &use, wait_for(0), &result.error)) {
        session_record_stop(&use, session_pass_on, page->session, &result);
        session_leave(&use, &result.error);
    }
    return conclude(&result, json, error);
}
