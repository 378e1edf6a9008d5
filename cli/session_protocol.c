#include "cli/session_protocol.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "util/json_write.h"
#include "util/text.h"

#define READ_BYTES (64 << 10)
#define MESSAGE_LIMIT_BYTES ((size_t)1 << 30)
#define STALL_US (2 * SECOND_US)

static bool read_more(struct protocol_reader *reader, struct wait wait, struct error *err)
{
    struct buffer *unread = &reader->unread;
    if (reader->start)
        buffer_consume(unread, reader->start);
    reader->start = 0;
    reader->scanned = unread->size;
    if (unread->size > MESSAGE_LIMIT_BYTES)
        return error_set(err, ERROR_SYSTEM, "a message is larger than 1 GB");
    /* What has come counts also when the wait is over, as it is after Ctrl-Z. */
    struct error over = {0};
    wait_fd(wait, reader->fd, POLLIN, &over);
    ssize_t size = recv(reader->fd, buffer_reserve(unread, READ_BYTES), READ_BYTES, 0);
    if (size < 0 && errno == EAGAIN)
        return error_forward(err, &over);
    if (size <= 0)
        return error_set(err, ERROR_SYSTEM, "the connection ended");
    buffer_commit(unread, size);
    return true;
}

cJSON *protocol_receive(struct protocol_reader *reader, struct wait wait, struct error *err)
{
    struct buffer *unread = &reader->unread;
    const char *end;
    while (!(end = memchr(buffer_text(unread) + reader->scanned, '\n',
                          unread->size - reader->scanned))) {
        if (!read_more(reader, wait, err))
            return NULL;
    }
    char *line = unread->data + reader->start;
    size_t size = end - line;
    line[size] = '\0';
    reader->start = reader->scanned = reader->start + size + 1;
    cJSON *message = json_parse(line, size);
    if (!message)
        error_set(err, ERROR_SYSTEM, "a message is not JSON");
    return message;
}

bool protocol_send(int fd, struct buffer *message, struct wait wait)
{
    buffer_putc(message, '\n');
    bool ok = true;
    for (size_t sent = 0; ok && sent < message->size;) {
        ssize_t size = send(fd, message->data + sent, message->size - sent, MSG_NOSIGNAL);
        if (size >= 0)
            sent += size;
        else
            ok = errno == EAGAIN && (wait_fd(wait, fd, POLLOUT, NULL) ||
                                     wait_fd(wait_for(STALL_US), fd, POLLOUT, NULL));
    }
    buffer_free(message);
    return ok;
}

/* The variables that --secret-env names are the caller's. */
static void write_environment(struct buffer *out, const struct invocation *call)
{
    const struct string_list *names = invocation_field(call, "secret-env");
    json_write(out, ",environment:{");
    for (size_t i = 0; names && i < names->count; i++) {
        json_write_separator(out);
        json_write(out, "%s:%s", names->items[i], getenv(names->items[i]));
    }
    json_write(out, "}");
}

void protocol_write_invocation(struct buffer *out, const struct invocation *call)
{
    write_environment(out, call);
    json_write(out, ",operands:[");
    for (size_t i = 0; i < call->operands.count; i++) {
        json_write_separator(out);
        json_write(out, "%s", call->operands.items[i]);
    }
    json_write(out, "],options:{");
    for (size_t i = 0; i < COMMAND_MAX_GROUPS; i++) {
        if (!call->values[i].as_json.size)
            continue;
        json_write_separator(out);
        buffer_puts(out, call->values[i].as_json.data);
    }
    json_write(out, "}");
}

static bool refuse(struct error *err, const char *what, const char *name)
{
    return error_set(err, ERROR_USAGE,
                     "the session was opened by tabcap " TABCAP_VERSION
                     ", which does not know %s%s: close it, and open it again",
                     what, name);
}

bool protocol_check_path(const char *path, struct error *err)
{
    static const char *const own[] = {"/dev/std", "/dev/fd/", "/proc/self/"};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        if (text_starts_with(path, own[i]))
            return error_set(err, ERROR_USAGE,
                             "a session cannot reach its caller's %s: name a file or a named pipe",
                             path);
    }
    return true;
}

static bool read_option(struct invocation *call, const cJSON *value, struct error *err)
{
    const char *name = value->string ? value->string : "";
    for (size_t i = 0; i < COMMAND_MAX_GROUPS && call->values[i].group; i++) {
        const struct option *row = option_find(call->values[i].group, name);
        if (row && row->type == OPTION_PATH && !protocol_check_path(value->valuestring, err))
            return false;
        if (row)
            return !command_takes(call->command, row) ||
                   option_set_json(&call->values[i], row, value, name, err);
    }
    return refuse(err, "--", name);
}

bool protocol_read_invocation(const cJSON *request, struct invocation *call, struct error *err)
{
    if (json_number(request, "schemaVersion", 0) != PROTOCOL_VERSION)
        return refuse(err, "this version of the protocol", "");
    const char *name = json_string(request, "command", "");
    const struct command *command = command_next(NULL);
    while (command && !(command->serve && text_equals(command->name, name)))
        command = command_next(command);
    if (!command)
        return refuse(err, "the command ", name);
    call->command = command;
    for (size_t i = 0; i < COMMAND_MAX_GROUPS && command->groups[i]; i++)
        option_values_init(&call->values[i], command->groups[i]);

    struct option_values *shared = invocation_values(call, &shared_option_group);
    if (shared)
        ((struct shared_options *)shared->fields)->environment = json_get(request, "environment");

    const cJSON *options = json_get(request, "options");
    const cJSON *operands = json_get(request, "operands");
    const cJSON *item;
    cJSON_ArrayForEach (item, options) {
        if (!read_option(call, item, err))
            return false;
    }
    cJSON_ArrayForEach (item, operands)
        VECTOR_PUSH(&call->operands, cJSON_IsString(item) ? item->valuestring : "");
    int count = (int)call->operands.count;
    return (count >= command->min_operands && count <= command->max_operands) ||
           refuse(err, "these arguments of ", name);
}

void protocol_write_script(struct buffer *out, const struct user_script *script)
{
    json_write(out, ",script:{code:%s,name:%s,path:%s,folder:%s}", script->code, script->name,
               script->path, script->folder);
}

bool protocol_read_script(const cJSON *request, struct user_script *script)
{
    *script = (struct user_script){
        .code = (char *)json_string(request, "script.code", NULL),
        .name = (char *)json_string(request, "script.name", ""),
        .path = (char *)json_string(request, "script.path", NULL),
        .folder = (char *)json_string(request, "script.folder", "/"),
    };
    return script->code;
}

/* The JSON parts travel as strings, so they arrive as they were written. `details` is the members,
 * each after a comma: "status" and "close" have that form in every version. */
void protocol_write_result(struct buffer *out, const struct run_result *result)
{
    struct buffer artifacts = {0};
    struct buffer details = {0};
    if (result->artifacts)
        json_write_tree(&artifacts, result->artifacts);
    const cJSON *member;
    cJSON_ArrayForEach (member, result->members) {
        json_write(&details, ",%s:", member->string);
        json_write_tree(&details, member);
    }
    json_write(out, "{result:{errorKind:%s,error:%s,thrown:%s,artifacts:%s,report:%s,details:%s}}",
               error_name(result->error.code), result->error.message, result->thrown,
               buffer_text(&artifacts), buffer_text(&result->report), buffer_text(&details));
    buffer_free(&details);
    buffer_free(&artifacts);
}

/* The length of the JSON text before the next comma or colon that is in no string or bracket. */
static size_t item_length(const char *text)
{
    size_t at = 0;
    long depth = 0;
    for (bool quoted = false; text[at] && (quoted || depth || !strchr(",:", text[at])); at++) {
        if (text[at] == '"')
            quoted = !quoted;
        else if (quoted)
            at += text[at] == '\\' && text[at + 1];
        else
            depth += !!strchr("[{", text[at]) - !!strchr("]}", text[at]);
    }
    return at;
}

/* The values are not parsed: one from the page may hold what cJSON cannot, such as \u0000. */
static void read_members(const char *text, cJSON **members)
{
    while (*text == ',') {
        size_t length = item_length(++text);
        if (length < 2 || text[length] != ':')
            return;
        char *name = xstrndup(text + 1, length - 2);
        text += length + 1;
        length = item_length(text);
        char *value = xstrndup(text, length);
        json_set_verbatim(members, name, value);
        text += length;
        free(value);
        free(name);
    }
}

void protocol_read_result(const cJSON *value, struct run_result *result)
{
    enum error_code code = ERROR_SYSTEM;
    for (enum error_code each = ERROR_NONE; each <= ERROR_CANCELLED; each++) {
        if (text_equals(error_name(each), json_string(value, "errorKind", NULL)))
            code = each;
    }
    if (code)
        error_set(&result->error, code, "%s", json_string(value, "error", ""));
    xstrset(&result->thrown, json_string(value, "thrown", NULL));
    char *artifacts = xstrdup(json_string(value, "artifacts", ""));
    result->artifacts = json_parse(artifacts, strlen(artifacts));
    free(artifacts);
    buffer_puts(&result->report, json_string(value, "report", ""));
    read_members(json_string(value, "details", ""), &result->members);
}
