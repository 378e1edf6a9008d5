#include "capture/app/module_text.h"

#include <string.h>

#include "capture/app/js_tokens.h"
#include "util/json_write.h"
#include "util/mem.h"
#include "util/text.h"

#define API_PARAMETER "$tabcap"
#define META_PARAMETER "$meta"

struct rewrite {
    struct buffer *out;
    const char *copied; /* the code before this is in `out` */
    module_resolver *resolve;
    void *context;
};

bool module_is_api(const char *specifier)
{
    return text_equals(specifier, "tabcap") || text_equals(specifier, "vitexec");
}

static void copy_until(struct rewrite *rewrite, const char *end)
{
    buffer_append(rewrite->out, rewrite->copied, end - rewrite->copied);
    rewrite->copied = end;
}

/* Leaves out the code up to `end`, but for its line breaks. */
static void skip_until(struct rewrite *rewrite, const char *end)
{
    for (; rewrite->copied < end; rewrite->copied++) {
        if (*rewrite->copied == '\n' || *rewrite->copied == '\r')
            buffer_putc(rewrite->out, *rewrite->copied);
    }
}

static void append_token(struct buffer *out, const struct js_token *token)
{
    buffer_append(out, token->start, token->end - token->start);
}

static char *string_value(const struct js_token *token)
{
    size_t length = token->end - token->start;
    return xstrndup(token->start + 1, length < 2 ? 0 : length - 2);
}

/* To replace any other string would hide a syntax error, or renumber the lines after it. */
static bool is_whole_on_one_line(const struct js_token *string)
{
    size_t length = string->end - string->start;
    return length >= 2 && string->end[-1] == *string->start && !memchr(string->start, '\n', length);
}

static void append_specifier(struct rewrite *rewrite, const struct js_token *token)
{
    char *specifier = string_value(token);
    char *replacement =
        is_whole_on_one_line(token) ? rewrite->resolve(rewrite->context, specifier) : NULL;
    if (replacement)
        json_write(rewrite->out, "%s", replacement);
    else
        append_token(rewrite->out, token);
    free(replacement);
    free(specifier);
}

static bool is_keyword(const struct js_token *token, const struct js_token *first, const char *word)
{
    return js_token_is(token, word) && (token == first || !js_token_is(token - 1, "."));
}

/* The specifier in `from "x"`, `import "x"` or `import("x")`, if `token` starts one of those. */
static const struct js_token *specifier_after(const struct js_token *token,
                                              const struct js_token *first)
{
    bool import = is_keyword(token, first, "import");
    if ((import || is_keyword(token, first, "from")) && token[1].kind == JS_STRING)
        return token + 1;
    if (import && js_token_is(token + 1, "(") && token[2].kind == JS_STRING &&
        !js_token_is(token + 3, "+"))
        return token + 2;
    return NULL;
}

void module_rewrite(struct buffer *out, const char *code, module_resolver *resolve, void *context)
{
    struct rewrite rewrite = {out, code, resolve, context};
    struct js_token *first = js_tokens(code);
    const struct js_token *token = first;
    for (; token->kind != JS_END; token++) {
        const struct js_token *specifier = specifier_after(token, first);
        if (!specifier)
            continue;
        copy_until(&rewrite, specifier->start);
        append_specifier(&rewrite, specifier);
        rewrite.copied = specifier->end;
    }
    copy_until(&rewrite, token->end);
    free(first);
}

/* Appends an expression for the promise of a module. */
static void append_load(struct rewrite *rewrite, const struct js_token *specifier)
{
    char *name = string_value(specifier);
    if (module_is_api(name)) {
        buffer_puts(rewrite->out, "Promise.resolve(" API_PARAMETER ")");
    } else {
        buffer_puts(rewrite->out, "import(");
        append_specifier(rewrite, specifier);
        buffer_putc(rewrite->out, ')');
    }
    free(name);
}

/* The token before the specifier of the import at `token`. NULL if the statement has none: to take
 * a later one's would hide the syntax error. */
static const struct js_token *find_from(const struct js_token *token, const struct js_token *first)
{
    while (!specifier_after(token, first)) {
        token++;
        if (token->kind == JS_END || js_token_is(token, ";") ||
            (js_token_is(token, "import") && !js_token_is(token + 1, "as")))
            return NULL;
    }
    return token;
}

/* `import a, { b as c } from "x"` becomes `const {default: a} = await ..., { b : c } = await ...`.
 * Returns the statement's last token, or NULL if it is malformed. */
static const struct js_token *convert_import(struct rewrite *rewrite, const struct js_token *token,
                                             const struct js_token *first)
{
    const struct js_token *from = find_from(token, first);
    if (!from)
        return NULL;
    struct buffer *out = rewrite->out;
    buffer_puts(out, from == token ? "await " : "const ");
    if (from == token)
        append_load(rewrite, from + 1);
    for (token++; token < from; token++) {
        if (js_token_is(token, "*")) {
            append_token(out, token += 2);
        } else if (js_token_is(token, "{")) {
            for (; token < from && !js_token_is(token - 1, "}"); token++) {
                if (js_token_is(token, "as"))
                    buffer_putc(out, ':');
                else
                    append_token(out, token);
            }
        } else if (js_token_is(token, ",")) {
            buffer_putc(out, ',');
            continue;
        } else {
            buffer_printf(out, "{default:%.*s}", (int)(token->end - token->start), token->start);
        }
        buffer_puts(out, " = await ");
        append_load(rewrite, from + 1);
    }
    buffer_putc(out, ';');
    return from + 1;
}

/* Nobody imports the script, so what it exports only has to run. Returns the last token dropped. */
static const struct js_token *convert_export(struct rewrite *rewrite, const struct js_token *token)
{
    if (js_token_is(token + 1, "default")) {
        bool declares = js_token_is(token + 2, "function") && token[3].kind == JS_WORD;
        buffer_puts(rewrite->out, declares ? "" : "0,");
        return token + 1;
    }
    if (js_token_is(token + 1, "{")) {
        while (token->kind != JS_END && !js_token_is(token, "}"))
            token++;
    }
    return token;
}

/* Converts the module syntax that starts at `token`, if any does, and returns its last token. */
static const struct js_token *convert(struct rewrite *rewrite, const struct js_token *token,
                                      const struct js_token *first)
{
    bool import = is_keyword(token, first, "import");
    bool is_property = js_token_is(token + 1, ":") || js_token_is(token + 1, "(");
    const struct js_token *specifier = import ? specifier_after(token, first) : NULL;
    const struct js_token *last = NULL;
    copy_until(rewrite, token->start);
    if (specifier == token + 2 && js_token_is(token + 3, ")")) {
        append_load(rewrite, specifier);
        last = token + 3;
    } else if (import && js_token_is(token + 1, ".")) {
        buffer_puts(rewrite->out, META_PARAMETER);
        last = token + 2;
    } else if (import && !is_property) {
        last = convert_import(rewrite, token, first);
    } else if (is_keyword(token, first, "export") && !is_property) {
        last = convert_export(rewrite, token);
    }
    if (!last)
        return token;
    skip_until(rewrite, last->end);
    return last;
}

void module_rewrite_as_function(struct buffer *out, const char *code, module_resolver *resolve,
                                void *context)
{
    if (text_starts_with(code, "#!"))
        code += strcspn(code, "\r\n");
    struct rewrite rewrite = {out, code, resolve, context};
    struct js_token *first = js_tokens(code);
    const struct js_token *token = first;
    buffer_puts(out, "(async function (" API_PARAMETER ", " META_PARAMETER ") { \"use strict\"; ");
    for (; token->kind != JS_END; token++)
        token = convert(&rewrite, token, first);
    copy_until(&rewrite, token->end);
    buffer_puts(out, "\n})");
    free(first);
}
