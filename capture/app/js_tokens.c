#include "capture/app/js_tokens.h"

#include <ctype.h>
#include <string.h>

#include "util/buffer.h"
#include "util/mem.h"
#include "util/text.h"

#define END_TOKENS 4

bool js_token_is(const struct js_token *token, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(token->end - token->start) == length && memcmp(token->start, text, length) == 0;
}

/* The length of the white space at `at`, or 0. Code that was pasted often has no-break spaces. */
static size_t space_length(const char *at)
{
    uint32_t c;
    size_t length = text_decode(at, strnlen(at, 4) ?: 1, &c);
    bool is_space = c == ' ' || (c >= '\t' && c <= '\r') || c == 0xA0 || c == 0x1680 ||
                    (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F ||
                    c == 0x205F || c == 0x3000 || c == 0xFEFF;
    return is_space ? length : 0;
}

static bool is_in_word(const char *at)
{
    return *at & 0x80 ? !space_length(at) : isalnum(*at) || *at == '_' || *at == '$' || *at == '#';
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        size_t space = space_length(at);
        if (space) {
            at += space;
        } else if (text_starts_with(at, "//") || text_starts_with(at, "#!")) {
            at += strcspn(at, "\r\n");
        } else if (text_starts_with(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

/* Returns the first unescaped character that is in `stops`, or the end. */
static const char *find_unescaped(const char *at, const char *stops)
{
    while (!strchr(stops, *at))
        at += *at == '\\' && at[1] ? 2 : 1;
    return at;
}

static const char *after(const char *at)
{
    return *at ? at + 1 : at;
}

static const char *skip_regex(const char *at)
{
    while (*(at = find_unescaped(at + 1, "/[\n")) == '[') {
        at = find_unescaped(at, "]\n");
        if (*at != ']')
            break;
    }
    return after(at);
}

/* Returns the end of a template's text: after its closing backtick, or after the next "${". */
static const char *skip_template(const char *at)
{
    do
        at = find_unescaped(at + 1, "`$");
    while (*at == '$' && at[1] != '{');
    return *at == '$' ? at + 2 : after(at);
}

/* After a value a slash divides; elsewhere it starts a regular expression. */
static bool ends_value(const struct js_token *token)
{
    static const char *const operators[] = {"return", "typeof", "case",  "in",   "of",
                                            "else",   "await",  "yield", "void", "throw"};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (js_token_is(token, operators[i]))
            return false;
    }
    if (token->kind == JS_PUNCTUATION)
        return strchr(")]", *token->start);
    return token->end[-1] != '{';
}

/* `nesting` has a '{' for each open brace and a '`' for each open substitution of a template. */
static struct js_token next_token(const char *at, bool after_value, struct buffer *nesting)
{
    bool resumes_template =
        *at == '}' && text_equals(nesting->size ? nesting->data + nesting->size - 1 : "", "`");
    if (*at == '}' && nesting->size)
        buffer_truncate(nesting, nesting->size - 1);
    if (*at == '`' || resumes_template) {
        const char *end = skip_template(at);
        if (end[-1] == '{')
            buffer_putc(nesting, '`');
        return (struct js_token){JS_LITERAL, at, end};
    }
    if (*at == '"' || *at == '\'')
        return (struct js_token){JS_STRING, at,
                                 after(find_unescaped(at + 1, (char[]){*at, '\n', 0}))};
    if (*at == '/' && !after_value)
        return (struct js_token){JS_LITERAL, at, skip_regex(at)};
    if (*at == '{')
        buffer_putc(nesting, '{');
    const char *end = at;
    while (is_in_word(end))
        end++;
    return end > at ? (struct js_token){JS_WORD, at, end}
                    : (struct js_token){JS_PUNCTUATION, at, at + 1};
}

struct js_token *js_tokens(const char *code)
{
    VECTOR(struct js_token) tokens = {0};
    struct buffer nesting = {0};
    bool after_value = false;
    while (*(code = skip_blanks(code))) {
        struct js_token token = next_token(code, after_value, &nesting);
        VECTOR_PUSH(&tokens, token);
        after_value = ends_value(&token);
        code = token.end;
    }
    for (int i = 0; i < END_TOKENS; i++)
        VECTOR_PUSH(&tokens, (struct js_token){JS_END, code, code});
    buffer_free(&nesting);
    return tokens.items;
}
