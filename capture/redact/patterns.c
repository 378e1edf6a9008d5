#include "capture/redact/patterns.h"

#include <ctype.h>
#include <string.h>

#include "capture/redact/cut.h"
#include "util/base64.h"
#include "util/json_write.h"

/* A shorter one would be in some picture by chance. */
#define SHORTEST_IN_BASE64 6
#define UNMISTAKABLE_BYTES 20

static void add(pattern_list *patterns, struct pattern pattern, const char *text, size_t size)
{
    pattern.text = xstrndup(text, size);
    pattern.size = size;
    for (size_t i = 0; i < sizeof pattern.head; i++)
        pattern.head = pattern.head << 8 | (i < size ? (unsigned char)text[i] : 0);
    VECTOR_PUSH(patterns, pattern);
}

/* Base64 takes three bytes at a time, so a value reads in three ways, by what comes before it. */
static void add_base64(pattern_list *patterns, struct pattern pattern, const char *value)
{
    pattern.form = FORM_BASE64;
    for (int before = 0; before < 3; before++) {
        struct buffer bytes = {0};
        struct buffer digits = {0};
        buffer_printf(&bytes, "%*s%s", before, "", value);
        base64_encode(&digits, bytes.data, bytes.size);
        pattern.first_digit = (before * 8 + 5) / 6;
        char *text = digits.data + pattern.first_digit;
        size_t size = bytes.size * 8 / 6 - pattern.first_digit;
        add(patterns, pattern, text, size);
        if (strpbrk(text, "+/")) {
            for (char *digit = text; (digit = strpbrk(digit, "+/"));)
                *digit = *digit == '+' ? '-' : '_';
            add(patterns, pattern, text, size);
        }
        buffer_free(&bytes);
        buffer_free(&digits);
    }
}

/* As encodeURIComponent does it, or a form. */
static void percent_encode(struct buffer *out, const char *value, bool as_form)
{
    for (; *value; value++) {
        if (isalnum((unsigned char)*value) || strchr(as_form ? "*-._" : "*-._!~'()", *value))
            buffer_putc(out, *value);
        else if (as_form && *value == ' ')
            buffer_putc(out, '+');
        else
            buffer_printf(out, "%%%02X", (unsigned char)*value);
    }
}

/* Escapes are undone while matching, but not those inside base64. */
static void add_escaped_base64(pattern_list *patterns, struct pattern pattern, const char *value)
{
    struct buffer forms[3] = {0};
    json_write_string(&forms[0], value, strlen(value));
    buffer_truncate(&forms[0], forms[0].size - 1);
    buffer_consume(&forms[0], 1);
    percent_encode(&forms[1], value, false);
    percent_encode(&forms[2], value, true);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (strcmp(forms[i].data, value) != 0)
            add_base64(patterns, pattern, forms[i].data);
        buffer_free(&forms[i]);
    }
}

static void add_secret(pattern_list *patterns, const char *value, uint32_t index)
{
    size_t size = strlen(value);
    bool is_long = size >= PATTERN_LONG_BYTES;
    struct pattern pattern = {
        .secret = index,
        .form = is_long ? FORM_ANYWHERE : FORM_WORD,
        .unmistakable = size >= UNMISTAKABLE_BYTES || (is_long && strpbrk(value, "0123456789")),
    };
    if (size >= PATTERN_SHORTEST_BYTES)
        add(patterns, pattern, value, size);
    if (size >= SHORTEST_IN_BASE64) {
        add_base64(patterns, pattern, value);
        add_escaped_base64(patterns, pattern, value);
    }
}

static void add_home(pattern_list *patterns, const char *home)
{
    struct pattern pattern = {.secret = CUT_HOME, .form = FORM_HOME};
    add(patterns, pattern, home, strlen(home));
    char *folder = xasprintf("%s/", home);
    if (strlen(folder) >= SHORTEST_IN_BASE64)
        add_base64(patterns, pattern, folder);
    free(folder);
}

static int compare(const void *left_pattern, const void *right_pattern)
{
    const struct pattern *left = left_pattern;
    const struct pattern *right = right_pattern;
    if (left->head != right->head)
        return left->head < right->head ? -1 : 1;
    int order = strcmp(left->text, right->text);
    return order ? order : (left->secret > right->secret) - (left->secret < right->secret);
}

pattern_list patterns_make(const struct secrets *secrets, const char *home)
{
    pattern_list patterns = {0};
    for (uint32_t i = 0; i < secrets_count(secrets); i++) {
        struct secret secret = secrets_get(secrets, i);
        if (secret.reach == REACH_EVERYWHERE)
            add_secret(&patterns, secret.value, i);
    }
    if (home && strlen(home) >= PATTERN_SHORTEST_BYTES)
        add_home(&patterns, home);
    if (patterns.count > 0)
        qsort(patterns.items, patterns.count, sizeof *patterns.items, compare);
    return patterns;
}

void patterns_free(pattern_list *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        free(patterns->items[i].text);
    free(patterns->items);
}
