/* Splits JavaScript just finely enough to find its imports: words, strings and punctuation, with
 * comments, regular expressions and the text of templates set aside. Pure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum js_token_kind {
    JS_END,
    JS_WORD,
    JS_STRING,
    JS_PUNCTUATION, /* one character */
    JS_LITERAL,     /* a regular expression, or a template's text */
};

struct js_token {
    enum js_token_kind kind;
    const char *start;
    const char *end;
};

/* Returns the tokens, which point into `code` and end with a few JS_END, so that looking ahead is
 * safe. The caller frees the array. */
struct js_token *js_tokens(const char *code);

bool js_token_is(const struct js_token *token, const char *text);
