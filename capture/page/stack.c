#include "capture/page/stack.h"

#include <regex.h>
#include <string.h>
#include <sys/param.h>

#include "capture/page/plain_modules.h"
#include "util/text.h"

/* "    at async name (URL:LINE:COLUMN)", or the same without a name and parentheses. */
#define FRAME_PATTERN "^( +at (.* \\(|async )?)([a-z-]+://[^ ]*):([0-9]+):([0-9]+)(\\)?)$"
enum {
    BEFORE = 1,
    URL = 3,
    LINE,
    COLUMN,
    AFTER,
    GROUPS
};

/* Counts from 0. A page may put any digits in a stack. */
static int position_of(const char *digits)
{
    long long number = strtoll(digits, NULL, 10);
    return (int)MIN(number, INT32_MAX) - 1;
}

static void append_frame(struct buffer *out, const char *line, const regmatch_t *groups,
                         struct script_maps *maps, const char *script_name)
{
    char *url = xstrndup(line + groups[URL].rm_so, groups[URL].rm_eo - groups[URL].rm_so);
    struct call_frame served = {
        .url = url,
        .line = position_of(line + groups[LINE].rm_so),
        .column = position_of(line + groups[COLUMN].rm_so),
    };
    struct original_frame frame = script_maps_resolve(maps, &served);
    const char *helper = strstr(url, PLAIN_FILES_PATH);
    const char *file = strstr(url, SCRIPT_URL_MARK) ? script_name
                       : helper                     ? helper + strlen(PLAIN_FILES_PATH)
                                                    : frame.file;
    if (frame.owner != OWNER_TABCAP)
        buffer_printf(out, "\n%.*s%s:%d:%d%s", (int)groups[BEFORE].rm_eo, line, file, frame.line,
                      frame.column, line + groups[AFTER].rm_so);
    free(url);
}

void stack_append_mapped(struct buffer *out, const char *trace, struct script_maps *maps,
                         const char *script_name)
{
    regex_t pattern;
    if (regcomp(&pattern, FRAME_PATTERN, REG_EXTENDED) != 0)
        abort();
    char *copy = xstrdup(trace);
    char *rest = copy;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        regmatch_t groups[GROUPS];
        bool is_frame = text_starts_with(line, "    at ");
        if (is_frame && strstr(line, EVAL_URL_MARK))
            continue;
        if (is_frame && regexec(&pattern, line, GROUPS, groups, 0) == 0)
            append_frame(out, line, groups, maps, script_name);
        else
            buffer_printf(out, "%s%s", line == copy ? "" : "\n", line);
    }
    free(copy);
    regfree(&pattern);
}

bool stack_mentions(void *trace, const struct script *script)
{
    return *script->url && strstr(trace, script->url);
}
