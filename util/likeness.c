#include "util/likeness.h"

#include <ctype.h>
#include <string.h>

/* Shorter numbers are more likely a page, a count or a row's id. */
#define SHORTEST_CHANGING_WORD 8

struct word {
    const char *start;
    size_t size;
};

static struct word word_at(const char *at, const char *end)
{
    struct word word = {at};
    while (at + word.size < end && !strchr("/?&=\",;{}()\\ \t\r\n", at[word.size]))
        word.size++;
    return word;
}

static bool has_part(struct word word, const char *part)
{
    return memmem(word.start, word.size, part, strlen(part));
}

static bool stands_for_any(struct word word)
{
    return has_part(word, "[redacted") || has_part(word, "%5Bredacted") ||
           has_part(word, "FormBoundary");
}

static bool changes(struct word word)
{
    bool has_digit = false;
    for (size_t i = 0; i < word.size; i++)
        has_digit |= isdigit((unsigned char)word.start[i]) != 0;
    return has_digit && word.size >= SHORTEST_CHANGING_WORD;
}

enum likeness likeness_of(const char *recorded, size_t recorded_size, const char *now,
                          size_t now_size)
{
    const char *recorded_end = recorded + recorded_size;
    const char *now_end = now + now_size;
    enum likeness likeness = SAME_WORDS;
    for (;; recorded++, now++) {
        struct word was = word_at(recorded, recorded_end);
        struct word is = word_at(now, now_end);
        if ((was.size != is.size || memcmp(recorded, now, was.size) != 0) && !stands_for_any(was)) {
            if (!changes(was) || !changes(is))
                return UNLIKE;
            likeness = ALIKE;
        }
        recorded += was.size;
        now += is.size;
        if (recorded == recorded_end || now == now_end)
            return recorded == recorded_end && now == now_end ? likeness : UNLIKE;
        if (*recorded != *now)
            return UNLIKE;
    }
}

void likeness_append_shape(struct buffer *out, const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        struct word word = word_at(text, end);
        if (changes(word) || stands_for_any(word))
            buffer_putc(out, '#');
        else
            buffer_append(out, text, word.size);
        text += word.size;
        if (text < end)
            buffer_putc(out, *text++);
    }
}
