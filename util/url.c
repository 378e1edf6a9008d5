#include "util/url.h"

#include <ctype.h>
#include <pthread.h>
#include <regex.h>
#include <string.h>

#include "util/mem.h"
#include "util/text.h"

/* RFC 3986, appendix B, with the authority split further. It stops before the path: matching with
 * groups costs far more for each byte than strcspn, and a data: URL runs to megabytes. */
#define PATTERN "^(([^:/?#]+):)?(//(([^/?#]*)@)?(\\[[^]/?#]*]|[^:/?#]*)(:([^/?#]*))?)?"

enum {
    SCHEME = 2,
    USERINFO = 5,
    HOST = 6,
    PORT = 8,
    GROUP_COUNT
};

static regex_t pattern; /* constant once compiled */

static void compile_pattern(void)
{
    if (regcomp(&pattern, PATTERN, REG_EXTENDED) != 0)
        abort();
}

static char *copy_group(const char *text, regmatch_t group)
{
    return group.rm_so < 0 ? NULL : xstrndup(text + group.rm_so, group.rm_eo - group.rm_so);
}

static char *take_until(const char **cursor, const char *delimiters)
{
    size_t length = strcspn(*cursor, delimiters);
    *cursor += length;
    return xstrndup(*cursor - length, length);
}

struct url url_split(const char *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compile_pattern);
    struct url url = {0};
    regmatch_t groups[GROUP_COUNT];
    if (regexec(&pattern, text, GROUP_COUNT, groups, 0) == 0) {
        url.scheme = copy_group(text, groups[SCHEME]);
        url.userinfo = copy_group(text, groups[USERINFO]);
        url.host = copy_group(text, groups[HOST]);
        url.port = copy_group(text, groups[PORT]);
        text += groups[0].rm_eo;
    }
    url.path = take_until(&text, "?#");
    if (*text == '?') {
        text++;
        url.query = take_until(&text, "#");
    }
    if (*text == '#')
        url.fragment = xstrdup(text + 1);
    return url;
}

void url_free(struct url *url)
{
    free(url->scheme);
    free(url->userinfo);
    free(url->host);
    free(url->port);
    free(url->path);
    free(url->query);
    free(url->fragment);
    *url = (struct url){0};
}

static void put_part(struct buffer *out, const char *before, const char *part, const char *after)
{
    if (part)
        buffer_printf(out, "%s%s%s", before, part, after);
}

char *url_join(const struct url *url)
{
    struct buffer out = {0};
    put_part(&out, "", url->scheme, ":");
    buffer_puts(&out, url->host ? "//" : "");
    put_part(&out, "", url->userinfo, "@");
    put_part(&out, "", url->host, "");
    put_part(&out, ":", url->port, "");
    put_part(&out, "", url->path, "");
    put_part(&out, "?", url->query, "");
    put_part(&out, "#", url->fragment, "");
    return buffer_release(&out);
}

char *url_origin(const char *text)
{
    struct url url = url_split(text);
    char *origin = NULL;
    if (url.scheme && url.host && *url.host) {
        bool secure = strcasecmp(url.scheme, "https") == 0 || strcasecmp(url.scheme, "wss") == 0;
        bool implied = !url.port || !*url.port || text_equals(url.port, secure ? "443" : "80");
        origin = url_join(&(struct url){
            .scheme = url.scheme, .host = url.host, .port = implied ? NULL : url.port});
        for (char *at = origin; *at; at++)
            *at = (char)tolower((unsigned char)*at);
    }
    url_free(&url);
    return origin;
}

static char *remove_dot_segments(const char *path)
{
    struct buffer out = {0};
    size_t root = *path == '/';
    buffer_append(&out, path, root);
    for (path += root; *path;) {
        size_t length = strcspn(path, "/");
        size_t with_slash = length + (path[length] == '/');
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            const char *slash = out.size > root ? memrchr(out.data, '/', out.size - 1) : NULL;
            buffer_truncate(&out, slash ? (size_t)(slash + 1 - out.data) : root);
        } else if (length != 1 || *path != '.') {
            buffer_append(&out, path, with_slash);
        }
        path += with_slash;
    }
    return buffer_release(&out);
}

static char *merge_paths(const struct url *base, const char *path)
{
    if (*path == '/' || !*path)
        return xstrdup(*path ? path : base->path);
    const char *slash = strrchr(base->path, '/');
    if (!slash)
        return xasprintf("%s%s", base->host ? "/" : "", path);
    return xasprintf("%.*s/%s", (int)(slash - base->path), base->path, path);
}

char *url_resolve(const char *base_text, const char *reference_text)
{
    struct url base = url_split(base_text);
    struct url reference = url_split(reference_text);
    bool own_authority = reference.scheme || reference.host;
    struct url target = own_authority ? reference : base;
    target.scheme = reference.scheme ? reference.scheme : base.scheme;
    target.fragment = reference.fragment;
    if (reference.query || *reference.path)
        target.query = reference.query;

    char *merged = own_authority ? xstrdup(reference.path) : merge_paths(&base, reference.path);
    bool opaque = target.scheme && *merged != '/';
    target.path = opaque ? xstrdup(merged) : remove_dot_segments(merged);
    char *resolved = url_join(&target);
    free(target.path);
    free(merged);
    url_free(&base);
    url_free(&reference);
    return resolved;
}

void url_decode(struct buffer *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        char byte = text[at];
        if (byte == '%' && length - at > 2 && isxdigit((unsigned char)text[at + 1]) &&
            isxdigit((unsigned char)text[at + 2])) {
            byte = (char)strtol((char[]){text[at + 1], text[at + 2], '\0'}, NULL, 16);
            at += 2;
        }
        buffer_putc(out, byte);
    }
}
