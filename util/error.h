/* The error that a fallible function fills before it returns false. The caller owns it, starts it
 * as {0}, and shares it with no other thread. The first error wins, so clean-up code may pass the
 * same one on without hiding the cause. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))

enum error_code {
    ERROR_NONE,
    ERROR_SCRIPT,    /* the user's script or action failed */
    ERROR_CHECK,     /* the work was done and the verdict is bad: a leak, a budget exceeded */
    ERROR_BUSY,      /* another run holds what this one needs */
    ERROR_USAGE,     /* a bad option, argument or path */
    ERROR_INPUT,     /* a file to read is malformed, of another kind, or past a limit */
    ERROR_BROWSER,   /* the browser or the app's server failed */
    ERROR_SYSTEM,    /* the disk, memory or another resource failed */
    ERROR_TIMEOUT,   /* a deadline passed */
    ERROR_CANCELLED, /* the caller gave up */
};

struct error {
    enum error_code code;
    char message[2048];
};

void error_record(struct error *err, enum error_code code, int errnum, const char *format, ...)
    PRINTF_LIKE(4, 5);
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_false(void)
{
    return false;
}

/* These three yield false, for `return error_set(...)`. They are macros so that static analysis
 * sees as much. `err` may be NULL where nobody asks why. */
#define error_set(err, code, ...) (error_record(err, code, 0, __VA_ARGS__), error_false())

/* Like error_set, followed by ": " and the text for `errnum`. */
#define error_errno(err, code, errnum, ...) \
    (error_record(err, code, errnum, __VA_ARGS__), error_false())

/* Puts "CONTEXT: " before the message. */
#define error_context(err, ...) (error_prefix(err, __VA_ARGS__), error_false())

/* Hands on an error that was collected elsewhere. Returns true if `from` holds none. */
bool error_forward(struct error *err, const struct error *from);

/* The code's name in JSON output, such as "timeout". */
const char *error_name(enum error_code code);

int error_exit_status(enum error_code code);
