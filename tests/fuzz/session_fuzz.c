/* What either end of a session's socket reads. */
#include "tests/fuzz/fuzz.h"

#include <sys/socket.h>
#include <unistd.h>

#include "cli/parse.h"
#include "cli/session_protocol.h"

static void read_as_request(const cJSON *message)
{
    struct error err = {0};
    struct invocation call = {0};
    if (fuzz_outcome(protocol_read_invocation(message, &call, &err), &err)) {
        struct buffer json = {0};
        buffer_puts(&json, "{\"schemaVersion\":1");
        protocol_write_invocation(&json, &call);
        buffer_putc(&json, '}');
        fuzz_expect_json(&json);
    }
    invocation_free(&call);
    struct user_script script;
    protocol_read_script(message, &script);
}

static void read_as_result(const cJSON *message)
{
    struct run_result result = {0};
    struct buffer json = {0};
    protocol_read_result(json_get(message, "result"), &result);
    protocol_write_result(&json, &result);
    fuzz_expect_json(&json);
    run_result_free(&result);
}

void fuzz_one(char *text, size_t size)
{
    int ends[2];
    text[size++] = '\n';
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0 ||
        write(ends[1], text, size) != (ssize_t)size)
        abort();
    close(ends[1]);
    struct protocol_reader reader = {ends[0]};
    for (cJSON *message; (message = protocol_receive(&reader, wait_for(SECOND_US), NULL));) {
        read_as_request(message);
        read_as_result(message);
        cJSON_Delete(message);
    }
    buffer_free(&reader.unread);
    close(ends[0]);
}
