/* What a value looks like, whatever its name. Pure. */
#pragma once

#include "capture/redact/span.h"

/* Every stand-in starts like this, and goes on with "]" or "-12]". */
#define STAND_IN_START "[redacted"

/* The length of the stand-in with which `text` starts, or 0. A NUL follows the text. */
size_t stand_in_length(const char *text);

/* Stands for no value, or for one to be filled in: "undefined", "****", "${token}", a stand-in. */
bool value_is_placeholder(struct span value);

bool value_has_digit(struct span value);

/* Digits, perhaps in groups. */
bool value_is_number(struct span value);

/* A URL, or a path that starts with a word. */
bool value_is_address(struct span value);

/* A sentence, label, message or translation key, rather than one word or something made up. */
bool value_reads_as_text(struct span value);

/* Long, and no word, sentence, number, date or address: "Summer2024!". */
bool value_is_distinctive(struct span value);

/* Distinctive, and not made of words and numbers either: a machine drew it. */
bool value_looks_random(struct span value);
