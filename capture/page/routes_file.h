/* The file of --routes: a JSON array of routes, each written as the step "route" is. */
#pragma once

#include "capture/page/route.h"

struct route_list {
    struct route **items;
    size_t count;
    size_t capacity;
};

/* Appends to `list`, whose routes the caller frees, also after a failure. */
bool routes_file_read(struct route_list *list, const char *path, struct error *err);
