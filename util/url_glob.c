#include "util/url_glob.h"

#include <string.h>

#include "util/mem.h"

#define MAX_LENGTH 4096
#define MAX_ALTERNATIVES 256

/* Browsers escape these in a URL, and people do not. */
static char *escape(const char *text)
{
    struct buffer out = {0};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == ' ' || *at >= 0x80)
            buffer_printf(&out, "%%%02X", *at);
        else
            buffer_putc(&out, (char)*at);
    }
    const char *host = strstr(buffer_text(&out), "://");
    if (host && !strpbrk(host + 3, "/*"))
        buffer_putc(&out, '/');
    return buffer_release(&out);
}

static bool expand(struct url_glob *glob, const char *text, struct error *err)
{
    const char *close = strchr(text, '}');
    const char *open = close ? memrchr(text, '{', (size_t)(close - text)) : strchr(text, '{');
    if (!open != !close)
        return error_set(err, ERROR_USAGE, "its braces do not pair up");
    if (glob->alternatives.count == MAX_ALTERNATIVES)
        return error_set(err, ERROR_USAGE, "it has over %d alternatives", MAX_ALTERNATIVES);
    if (!open) {
        VECTOR_PUSH(&glob->alternatives, escape(text));
        return true;
    }
    bool ok = true;
    for (const char *item = open + 1; ok && item <= close; item += strcspn(item, ",}") + 1) {
        char *one = xasprintf("%.*s%.*s%s", (int)(open - text), text, (int)strcspn(item, ",}"),
                              item, close + 1);
        ok = expand(glob, one, err);
        free(one);
    }
    return ok;
}

bool url_glob_parse(struct url_glob *glob, const char *text, struct error *err)
{
    if (!*text || strlen(text) > MAX_LENGTH)
        return error_set(err, ERROR_USAGE, "a URL's glob has 1 to %d characters", MAX_LENGTH);
    return expand(glob, text, err) || error_context(err, "the glob \"%s\"", text);
}

/* `reached[i]` says that the glob so far can end before url[i]. Takes it past one more token. */
static const char *advance(const char *glob, const char *url, size_t length, bool *reached)
{
    size_t stars = strspn(glob, "*");
    if (stars) {
        for (size_t i = 0; i < length; i++)
            reached[i + 1] |= reached[i] && (stars > 1 || url[i] != '/');
        return glob + stars;
    }
    for (size_t i = length; i > 0; i--)
        reached[i] = reached[i - 1] && url[i - 1] == *glob;
    reached[0] = false;
    return glob + 1;
}

static bool fits(const char *glob, const char *url)
{
    size_t length = strlen(url);
    size_t path_end = strcspn(url, "?#");
    const char *host = strstr(url, "://");
    bool *reached = xalloc(length + 1);
    if (*glob == '/') {
        reached[host ? (size_t)(host + 3 - url) + strcspn(host + 3, "/?#") : 0] = true;
    } else {
        bool floats = !strstr(glob, "://");
        reached[0] = true;
        for (size_t i = 0; floats && i < path_end; i++)
            reached[i + 1] = url[i] == '/';
    }
    while (*glob && memchr(reached, true, length + 1))
        glob = advance(glob, url, length, reached);
    bool found = reached[length] || reached[path_end] || reached[strcspn(url, "#")];
    free(reached);
    return found;
}

bool url_glob_test(const struct url_glob *glob, const char *url)
{
    for (size_t i = 0; i < glob->alternatives.count; i++) {
        if (fits(glob->alternatives.items[i], url))
            return true;
    }
    return false;
}

void url_glob_free(struct url_glob *glob)
{
    string_list_free(&glob->alternatives);
    *glob = (struct url_glob){0};
}
