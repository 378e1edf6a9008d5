/* A page's windows: its first, and the pop-ups and tabs that were opened from it. Any thread. */
#pragma once

#include "capture/engine/page.h"

struct window {
    struct target target;
    char *title;
    char *url;
};

/* Oldest first. */
struct windows {
    struct window *items;
    size_t count;
    size_t capacity;
};

struct windows windows_list(const struct page *page, struct wait wait);
void windows_free(struct windows *windows);

/* Appends a line to `text`, and an item to the array that `json` ends in. */
void windows_describe(const struct windows *windows, size_t index, bool selected,
                      struct buffer *text, struct buffer *json);

/* Makes it the window that commands, runs and the recording go to. Fails if it has closed. */
bool windows_select(struct page *page, const struct target *window, struct wait wait,
                    struct error *err);

/* The same for an index or an id, as windows_describe gives them. */
bool windows_select_tab(struct page *page, const char *tab, struct wait wait, struct error *err);
