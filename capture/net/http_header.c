#include "capture/net/http_header.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "util/json_write.h"
#include "util/mem.h"

bool http_is_token(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (!text[i] || (!isalnum((unsigned char)text[i]) && !strchr("!#$%&'*+-.^_`|~", text[i])))
            return false;
    }
    return length > 0;
}

bool http_header_check(const char *line, const char *label, struct error *err)
{
    size_t length = strcspn(line, ":");
    return (line[length] && http_is_token(line, length) && !strpbrk(line, "\r\n")) ||
           error_set(err, ERROR_USAGE, "%s must be \"Name: value\", on one line", label);
}

bool http_header_is(const char *line, const char *name)
{
    size_t length = strlen(name);
    return strncasecmp(line, name, length) == 0 && line[length] == ':';
}

const char *http_header_value(const char *line)
{
    const char *value = line + strcspn(line, ":") + 1;
    return value + strspn(value, " \t");
}

void http_header_write(struct buffer *list, const char *line)
{
    json_write_separator(list);
    json_write(list, "{name:%.*s,value:%s}", (int)strcspn(line, ":"), line,
               http_header_value(line));
}

const char *http_status_phrase(int status)
{
    static const struct {
        int status;
        const char *phrase;
    } usual[] = {
        {200, "OK"},
        {201, "Created"},
        {202, "Accepted"},
        {204, "No Content"},
        {206, "Partial Content"},
        {301, "Moved Permanently"},
        {302, "Found"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {409, "Conflict"},
        {422, "Unprocessable Content"},
        {429, "Too Many Requests"},
        {500, "Internal Server Error"},
        {502, "Bad Gateway"},
        {503, "Service Unavailable"},
        {504, "Gateway Timeout"},
    };
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (usual[i].status == status)
            return usual[i].phrase;
    }
    return status < 300 ? "Success" : status < 400 ? "Redirection" : "Error";
}
