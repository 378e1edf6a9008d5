/* A page's windows: its first, and the pop-ups and tabs that were opened from it. Any thread. */
#pragma once

#include "capture/page/page.h"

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

/* Appends a line to `text`, and an item to `list`. */
void windows_describe(const struct windows *windows, size_t index, bool selected,
                      struct buffer *text, cJSON *list);

bool windows_is_open(const struct page *page, const struct cdp_session *window);

/* Finds a window by an index or an id, as windows_describe gives them. */
bool windows_find(const struct page *page, const char *tab, struct wait wait, struct target *window,
                  struct error *err);
