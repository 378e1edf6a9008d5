#include "capture/app/js_scopes.h"

#include <stdint.h>
#include <string.h>

#include "capture/app/js_tokens.h"
#include "util/mem.h"

#define NONE SIZE_MAX

struct js_scopes {
    struct js_token *tokens;
    size_t count;
    size_t *partner;   /* of a bracket; any other token's is itself */
    size_t *enclosing; /* the opening bracket around a token, or NONE */
};

static bool is_one_of(const struct js_scopes *scopes, size_t at, const char *characters)
{
    return at < scopes->count && scopes->tokens[at].kind == JS_PUNCTUATION &&
           strchr(characters, *scopes->tokens[at].start);
}

static bool is_word(const struct js_scopes *scopes, size_t at, const char *word)
{
    return at < scopes->count && js_token_is(&scopes->tokens[at], word);
}

struct js_scopes *js_scopes_new(const char *code)
{
    struct js_scopes *scopes = xalloc(sizeof *scopes);
    scopes->tokens = js_tokens(code);
    while (scopes->tokens[scopes->count].kind != JS_END)
        scopes->count++;
    scopes->partner = xalloc((scopes->count + 1) * sizeof *scopes->partner);
    scopes->enclosing = xalloc((scopes->count + 1) * sizeof *scopes->enclosing);
    size_t open = NONE;
    for (size_t i = 0; i < scopes->count; i++) {
        scopes->partner[i] = i;
        if (is_one_of(scopes, i, ")]}") && open != NONE) {
            scopes->partner[i] = open;
            scopes->partner[open] = i;
            open = scopes->enclosing[open];
        }
        scopes->enclosing[i] = open;
        if (is_one_of(scopes, i, "([{"))
            open = i;
    }
    return scopes;
}

/* Among parameters or in a pattern that starts or ends at `edge`, which may be a single word. */
static size_t find_in_pattern(const struct js_scopes *scopes, size_t edge, const char *name)
{
    size_t other = scopes->partner[edge];
    for (size_t i = edge < other ? edge : other; i <= edge || i <= other; i++) {
        bool is_property = is_one_of(scopes, i - 1, ".") && !is_one_of(scopes, i - 2, ".");
        if (is_word(scopes, i, name) && !is_property && !is_one_of(scopes, i + 1, ":"))
            return i;
    }
    return NONE;
}

/* Among the parameters of the functions whose bodies hold the token `inner`, at its own level. */
static size_t find_parameter(const struct js_scopes *scopes, size_t inner, const char *name)
{
    size_t found = NONE;
    if (is_one_of(scopes, inner, "{") && is_one_of(scopes, inner - 1, ")"))
        found = find_in_pattern(scopes, inner - 1, name);
    for (size_t i = inner - 1; found == NONE && i < scopes->count && !is_one_of(scopes, i, ",;([{");
         i = scopes->partner[i] - 1) {
        if (i >= 2 && is_one_of(scopes, i, ">") && is_one_of(scopes, i - 1, "="))
            found = find_in_pattern(scopes, i - 2, name);
    }
    return found;
}

static bool is_declared(const struct js_scopes *scopes, size_t at, bool in_statements)
{
    static const char *const keywords[] = {"var", "let", "const", "function", "class"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (is_word(scopes, at - 1, keywords[i]))
            return true;
    }
    size_t after = scopes->partner[at] + 1;
    bool assigned = is_one_of(scopes, after, "=") && !is_one_of(scopes, after + 1, "=>");
    return is_one_of(scopes, at - 1, ",") &&
           (assigned ||
            (in_statements && scopes->partner[at] == at && is_one_of(scopes, after, ",;")));
}

/* Directly within the bracket `open`, or at the top level for NONE. */
static size_t find_declaration(const struct js_scopes *scopes, size_t open, const char *name)
{
    size_t end = open == NONE ? scopes->count : scopes->partner[open], found = NONE;
    for (size_t i = open + 1; found == NONE && i < end;
         i = (scopes->partner[i] > i ? scopes->partner[i] : i) + 1) {
        bool is_pattern = is_one_of(scopes, i, "[{") && !is_word(scopes, i - 1, "class");
        if ((is_word(scopes, i, name) || is_pattern) &&
            is_declared(scopes, i, !is_one_of(scopes, open, "([")))
            found = find_in_pattern(scopes, i, name);
    }
    return found;
}

/* The variable in `export { variable as name }`. */
static size_t find_export(const struct js_scopes *scopes, const char *name)
{
    for (size_t i = 2; i < scopes->count; i++) {
        if (is_word(scopes, i, name) && is_word(scopes, i - 1, "as") &&
            scopes->enclosing[i] != NONE && is_word(scopes, scopes->enclosing[i] - 1, "export"))
            return i - 2;
    }
    return NONE;
}

static const char *start_of(const struct js_scopes *scopes, size_t token)
{
    return token == NONE ? NULL : scopes->tokens[token].start;
}

const char *js_scopes_find(const struct js_scopes *scopes, const char *place, const char *name)
{
    size_t inner = 0, found = NONE;
    while (inner + 1 < scopes->count && scopes->tokens[inner + 1].start <= place)
        inner++;
    for (; found == NONE && inner < scopes->count; inner = scopes->enclosing[inner]) {
        found = find_parameter(scopes, inner, name);
        if (found == NONE)
            found = find_declaration(scopes, scopes->enclosing[inner], name);
    }
    return start_of(scopes, found);
}

const char *js_scopes_find_export(const struct js_scopes *scopes, const char *name)
{
    size_t local = find_export(scopes, name);
    if (local == NONE)
        return NULL;
    const struct js_token *token = &scopes->tokens[local];
    char *local_name = xstrndup(token->start, token->end - token->start);
    size_t declared = find_declaration(scopes, NONE, local_name);
    free(local_name);
    return start_of(scopes, declared == NONE ? local : declared);
}

void js_scopes_free(struct js_scopes *scopes)
{
    if (!scopes)
        return;
    free(scopes->tokens);
    free(scopes->partner);
    free(scopes->enclosing);
    free(scopes);
}
