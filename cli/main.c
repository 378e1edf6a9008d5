#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/complete.h"
#include "cli/help.h"
#include "cli/man.h"
#include "cli/parse.h"
#include "cli/print.h"
#include "cli/signals.h"
#include "util/json_write.h"
#include "util/pipes.h"
#include "util/text.h"

/* Started with a standard stream closed, we would print into the next file that we open. */
static void reserve_standard_streams(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDWR);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

/* Printing as usual would need memory. Children exit when their pipes close. */
static void end_for_lack_of_memory(void)
{
    fputs("tabcap: out of memory\n", stderr);
    _exit(error_exit_status(ERROR_SYSTEM));
}

static void *allocate_for_cjson(size_t size)
{
    return xrealloc(NULL, size);
}

static void handle_lack_of_memory(void)
{
    mem_on_exhaustion(end_for_lack_of_memory);
    /* Otherwise a tree that does not fit would pass for a malformed or an absent one. */
    cJSON_InitHooks(&(cJSON_Hooks){allocate_for_cjson, free});
}

static void report_failure(const struct invocation *call, const struct error *err)
{
    const bool *wants_json = invocation_field(call, "json");
    if (wants_json && *wants_json && !print_json_done()) {
        struct buffer json = {0};
        json_write(&json, "{ok:false,error:%s,errorKind:%s}", err->message, error_name(err->code));
        print_json(&json);
    }
    if (*err->message)
        print_note("%s", err->message);
}

static bool run_command(const struct invocation *call, struct error *err)
{
    const int64_t *timeout_us = invocation_field(call, "timeout");
    pipes_set_defaults(call->progress.cancel, timeout_us ? *timeout_us : 0);
    return call->command->run(call, err);
}

int main(int argc, char **argv)
{
    reserve_standard_streams();
    handle_lack_of_memory();
    struct error err = {0};
    struct invocation call = {.progress = {.report = print_progress, .cancel = signals_install()}};
    bool ok = true;
    if (argc == 2 && text_equals(argv[1], "--version"))
        print_text("tabcap %s\n", TABCAP_VERSION);
    else if (argc == 2 && text_equals(argv[1], "--man"))
        man_print();
    else if (argc > 1 && text_equals(argv[1], "--complete"))
        complete_print(argv + 2);
    else if (!parse_command_line(argv + 1, &call, &err))
        ok = false;
    else if (call.help)
        help_print(call.command);
    else
        ok = run_command(&call, &err);

    ok = print_check(&err) && ok;
    if (!ok)
        report_failure(&call, &err);
    invocation_free(&call);
    return ok ? 0 : error_exit_status(err.code);
}
