/* The keys of a US keyboard, by Playwright's names. Pure. */
#pragma once

#include <stddef.h>

#include "util/error.h"

enum modifier {
    MODIFIER_ALT = 1,
    MODIFIER_CONTROL = 2,
    MODIFIER_META = 4,
    MODIFIER_SHIFT = 8,
};

struct key {
    char code[24];  /* "KeyW"; "" for a character that no key has */
    char plain[24]; /* KeyboardEvent.key: "w" */
    char shifted[24];
    int number; /* KeyboardEvent.keyCode */
    int location;
    int modifier;     /* the one that this key is, if any */
    bool needs_shift; /* it was named by its shifted character */
};

/* `name` is a code ("KeyW"), a key ("Enter", "Shift") or any one character. */
bool key_find(const char *name, size_t length, struct key *key, struct error *err);

/* What pressing a key means while `held` modifiers are down. The strings point into `key`. */
struct keystroke {
    const char *key;
    const char *text; /* "" if it types nothing */
    int modifiers;
};

struct keystroke key_stroke(const struct key *key, int held);
