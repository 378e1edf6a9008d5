#include "util/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int exit_status;
} codes[] = {
    [ERROR_NONE] = {"none", 0},         [ERROR_SCRIPT] = {"script", 1},
    [ERROR_CHECK] = {"check", 1},       [ERROR_BUSY] = {"busy", 1},
    [ERROR_USAGE] = {"usage", 2},       [ERROR_INPUT] = {"input", 2},
    [ERROR_BROWSER] = {"browser", 3},   [ERROR_SYSTEM] = {"system", 3},
    [ERROR_TIMEOUT] = {"timeout", 124}, [ERROR_CANCELLED] = {"interrupted", 130},
};

static void append_cause(struct error *err, const char *cause)
{
    size_t used = strlen(err->message);
    size_t room = sizeof err->message - used;
    if (room > 3)
        snprintf(err->message + used, room, ": %.*s", (int)room - 3, cause);
}

void error_record(struct error *err, enum error_code code, int errnum, const char *format, ...)
{
    if (!err || err->code != ERROR_NONE)
        return;
    err->code = code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    if (errnum) {
        char scratch[128];
        char cause[128];
        snprintf(cause, sizeof cause, "%s", strerror_r(errnum, scratch, sizeof scratch));
        cause[0] = (char)tolower(cause[0]);
        append_cause(err, cause);
    }
}

void error_prefix(struct error *err, const char *format, ...)
{
    if (!err)
        return;
    struct error inner = *err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    append_cause(err, inner.message);
}

bool error_forward(struct error *err, const struct error *from)
{
    if (from->code == ERROR_NONE)
        return true;
    return error_set(err, from->code, "%s", from->message);
}

const char *error_name(enum error_code code)
{
    return codes[code].name;
}

int error_exit_status(enum error_code code)
{
    return codes[code].exit_status;
}
