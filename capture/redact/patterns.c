#include "capture/redact/patterns.h"

#include <ctype.h>
#include <string.h>

#include "util/base64.h"
#include "util/json_write.h"

#define WORD_BYTES 4
#define WORD_WITH_DIGIT_BYTES 6
#define UNMISTAKABLE_BYTES 20

static void add(pattern_list *patterns, struct pattern pattern, const char *text, size_t size)
{
    pattern.text = xstrndup(text, size);
    pattern.size = size;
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

static void add_beside_name(pattern_list *patterns, struct secret secret)
{
    static const char *const separators[] = {"=", "\":\"", "\": \"", "\":", "\": ", "\"\r\n\r\n"};
    for (size_t i = 0; *secret.name && i < COUNT_OF(separators); i++) {
        char *text = xasprintf("%s%s%s", secret.name, separators[i], secret.value);
        size_t size = strlen(text);
        add(patterns, (struct pattern){.form = FORM_WORD, .name_size = size - strlen(secret.value)},
            text, size);
        free(text);
    }
}

static void add_secret(pattern_list *patterns, struct secret secret)
{
    size_t size = strlen(secret.value);
    bool has_digit = strpbrk(secret.value, "0123456789");
    bool is_long = size >= PATTERN_LONG_BYTES;
    if (!is_long && !(size >= WORD_BYTES && secret.certainty == SECRET_CERTAIN) &&
        !(size >= WORD_WITH_DIGIT_BYTES && has_digit)) {
        add_beside_name(patterns, secret);
        return;
    }
    struct pattern pattern = {
        .form = is_long ? FORM_ANYWHERE : FORM_WORD,
        .unmistakable = size >= UNMISTAKABLE_BYTES || (is_long && has_digit),
    };
    add(patterns, pattern, secret.value, size);
    add_base64(patterns, pattern, secret.value);
    add_escaped_base64(patterns, pattern, secret.value);
}

static int compare(const void *left, const void *right)
{
    return strcmp(((const struct pattern *)left)->text, ((const struct pattern *)right)->text);
}

pattern_list patterns_make(const struct secrets *secrets)
{
    pattern_list patterns = {0};
    for (size_t i = 0; i < secrets_count(secrets); i++)
        add_secret(&patterns, secrets_get(secrets, i));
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
