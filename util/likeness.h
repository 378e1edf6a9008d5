/* Whether a text, such as a URL, a request's body or an error message, is one that was recorded
 * earlier. They are compared word by word. Any thread. */
#pragma once

#include "util/buffer.h"

enum likeness {
    UNLIKE,
    ALIKE,      /* but for words that are new each time: times, random ids, hashes */
    SAME_WORDS, /* but for recorded words that were masked, and a form's boundary */
};

enum likeness likeness_of(const char *recorded, size_t recorded_size, const char *now,
                          size_t now_size);

/* Appends `text` with # for each word that may differ, so that alike texts mostly give the same. */
void likeness_append_shape(struct buffer *out, const char *text);
