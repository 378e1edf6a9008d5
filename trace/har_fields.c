#include "trace/har_fields.h"

#include <strings.h>

#include "util/json_write.h"
#include "util/url.h"

/* "name=value", as in a cookie or a query. */
struct pair {
    const char *name, *value;
    int name_length, value_length;
};

/* Reads the pair at `*text`, and moves past its separator. */
static struct pair next_pair(const char **text, char separator)
{
    const char *name = *text + strspn(*text, " ");
    const char *end = strchrnul(name, separator);
    const char *sign = memchr(name, '=', end - name);
    const char *value = sign ? sign + 1 : end;
    *text = end + (*end != '\0');
    return (struct pair){name, value, (int)((sign ? sign : end) - name), (int)(end - value)};
}

static bool is_named(struct pair pair, const char *name)
{
    return pair.name_length == (int)strlen(name) &&
           strncasecmp(pair.name, name, pair.name_length) == 0;
}

void har_write_headers(struct buffer *out, const struct har_message *message)
{
    json_write(out, "[");
    for (size_t i = 0; i < message->headers.count; i++) {
        const struct har_header *header = &message->headers.items[i];
        json_write_separator(out);
        json_write(out, "{name:%s,value:%s}", header->name, header->value);
    }
    json_write(out, "]");
}

static void write_cookie(struct buffer *out, struct pair cookie, const char *attributes)
{
    /* With no "=", it is the name that a cookie lacks. */
    if (cookie.value == cookie.name + cookie.name_length)
        cookie = (struct pair){"", cookie.name, 0, cookie.name_length};
    json_write_separator(out);
    json_write(out, "{name:%.*s,value:%.*s", cookie.name_length, cookie.name, cookie.value_length,
               cookie.value);
    while (*attributes) {
        struct pair attribute = next_pair(&attributes, ';');
        if (is_named(attribute, "path"))
            json_write(out, ",path:%.*s", attribute.value_length, attribute.value);
        else if (is_named(attribute, "domain"))
            json_write(out, ",domain:%.*s", attribute.value_length, attribute.value);
        else if (is_named(attribute, "httponly"))
            json_write(out, ",httpOnly:true");
        else if (is_named(attribute, "secure"))
            json_write(out, ",secure:true");
    }
    json_write(out, "}");
}

void har_write_cookies(struct buffer *out, const struct har_message *message)
{
    json_write(out, "[");
    for (size_t i = 0; i < message->headers.count; i++) {
        const struct har_header *header = &message->headers.items[i];
        const char *rest = header->value;
        if (strcasecmp(header->name, "set-cookie") == 0) {
            struct pair cookie = next_pair(&rest, ';');
            write_cookie(out, cookie, rest);
        } else if (strcasecmp(header->name, "cookie") == 0) {
            while (*rest)
                write_cookie(out, next_pair(&rest, ';'), "");
        }
    }
    json_write(out, "]");
}

static void write_decoded(struct buffer *out, const char *text, size_t length)
{
    char *spaced = xstrndup(text, length);
    for (char *plus = spaced; (plus = strchr(plus, '+'));)
        *plus = ' ';
    struct buffer decoded = {0};
    url_decode(&decoded, spaced, length);
    json_write_string(out, buffer_text(&decoded), decoded.size);
    buffer_free(&decoded);
    free(spaced);
}

void har_write_query(struct buffer *out, const char *url)
{
    struct url parts = url_split(url);
    json_write(out, "[");
    for (const char *rest = parts.query; rest && *rest;) {
        struct pair parameter = next_pair(&rest, '&');
        if (!parameter.name_length && !parameter.value_length)
            continue;
        json_write_separator(out);
        json_write(out, "{name:");
        write_decoded(out, parameter.name, parameter.name_length);
        json_write(out, ",value:");
        write_decoded(out, parameter.value, parameter.value_length);
        json_write(out, "}");
    }
    json_write(out, "]");
    url_free(&parts);
}
