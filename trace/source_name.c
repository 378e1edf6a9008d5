#include "trace/source_name.h"

#include <ctype.h>
#include <string.h>

#include "util/mem.h"

/* How far a type annotation or a list of type parameters may reach. */
#define TYPE_BYTES 400

struct word {
    const char *start;
    size_t length;
};

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || byte == '#' || byte & 0x80;
}

static bool word_is(struct word word, const char *text)
{
    return word.length == strlen(text) && strncmp(word.start, text, word.length) == 0;
}

static struct word word_at(const char *at)
{
    struct word word = {at + strspn(at, " \t\r\n*"), 0};
    while (is_word_byte(word.start[word.length]))
        word.length++;
    return word;
}

static struct word next_word(struct word word)
{
    return word_at(word.start + word.length);
}

/* The word that ends before `at`; empty, and just after it, if something else does. */
static struct word word_before(const char *source, const char *at)
{
    while (at > source && (isspace((unsigned char)at[-1]) || at[-1] == '*'))
        at--;
    struct word word = {at, 0};
    for (; word.start > source && is_word_byte(word.start[-1]); word.start--)
        word.length++;
    return word;
}

static bool follows(const char *source, struct word word, char byte)
{
    return word.start > source && word.start[-1] == byte;
}

static bool is_declaring(struct word word)
{
    return word_is(word, "const") || word_is(word, "let") || word_is(word, "var");
}

static bool is_modifier(struct word word)
{
    static const char *const keywords[] = {
        "export", "default", "async",   "function", "class",     "static",   "get",
        "set",    "public",  "private", "abstract", "protected", "override", "readonly"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (word_is(word, keywords[i]))
            return true;
    }
    return is_declaring(word);
}

/* Like word_before, stepping over type parameters: `sum<T>(`. */
static struct word word_before_types(const char *source, const char *at)
{
    struct word word = word_before(source, at);
    if (word.length || !follows(source, word, '>'))
        return word;
    int depth = 0;
    for (at = word.start - 1; at > source && word.start - at < TYPE_BYTES; at--) {
        depth += (*at == '>' && at[-1] != '=') - (*at == '<');
        if (depth <= 0)
            return *at == '<' ? word_before(source, at) : word;
    }
    return word;
}

/* The variable in `name = ` or `const name: Type = `, where `at` is the value. */
static struct word assigned_variable(const char *source, const char *at)
{
    struct word gap = word_before_types(source, at);
    while (word_is(gap, "async") || word_is(gap, "function") || word_is(gap, "class"))
        gap = word_before(source, gap.start);
    if (gap.length || !follows(source, gap, '='))
        return (struct word){0};
    const char *sign = gap.start - 1;
    for (at = sign; at > source && sign - at < TYPE_BYTES; at--) {
        if (at[-1] == '\n' || at[-1] == ';' || (at[-1] == '=' && *at != '>'))
            break;
        struct word typed = at[-1] == ':' ? word_before(source, at - 1) : (struct word){0};
        if (typed.length && is_declaring(word_before(source, typed.start)))
            return typed;
    }
    struct word name = word_before(source, sign);
    return follows(source, name, '.') ? (struct word){0} : name;
}

static struct word enclosing_class(const char *source, const char *at)
{
    for (; at >= source; at--) {
        if (strncmp(at, "class ", 6) != 0 || (at > source && is_word_byte(at[-1])))
            continue;
        struct word name = next_word(word_at(at));
        if (!name.length || word_is(name, "extends"))
            return assigned_variable(source, at);
        /* A comment may use the word too. */
        struct word after = next_word(name);
        if (!after.length ? *after.start == '{' || *after.start == '<'
                          : word_is(after, "extends") || word_is(after, "implements"))
            return name;
    }
    return (struct word){0};
}

static struct word find_name(const char *source, const char *at)
{
    struct word word = word_at(at);
    while (is_modifier(word) && next_word(word).length)
        word = next_word(word);
    if (word_is(word, "function") || word_is(word, "async") || word_is(word, "class") ||
        word_is(word, "extends"))
        return assigned_variable(source, word.start);
    if (!word.length) {
        struct word name = word_before_types(source, word.start);
        bool named = name.length && !is_modifier(name) && !word_is(name, "return");
        return named ? name : assigned_variable(source, word.start);
    }
    const char *after = next_word(word).start;
    struct word before = word_before(source, word.start);
    if (*after == '(' || *after == '<' || is_modifier(before) != word_is(before, "async"))
        return word;
    /* A first parameter. A map may skip the bracket before it, or a minifier drop that. */
    bool bracketed = !before.length && follows(source, before, '(') && strncmp(after, "=>", 2) != 0;
    if (!bracketed)
        return assigned_variable(source, word.start);
    struct word declared = word_before_types(source, before.start - 1);
    if (declared.length && word_is(word_before(source, declared.start), "function"))
        return declared;
    return assigned_variable(source, before.start - 1);
}

char *source_function_name(const char *source, size_t offset)
{
    struct word name = find_name(source, source + offset);
    if (word_is(name, "constructor"))
        name = enclosing_class(source, name.start);
    /* A map may place `return () => …` at its first word. */
    return name.length && !word_is(name, "return") ? xstrndup(name.start, name.length) : NULL;
}
