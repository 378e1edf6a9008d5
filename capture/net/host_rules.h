/* The rules of --browser-expose-network, in Playwright's syntax: a list such as
 * "<loopback>,*.test,staging:8080". Start them as {0}. Once parsed, any thread may ask. */
#pragma once

#include "util/mem.h"

struct host_rule {
    char *pattern; /* in lower case, where * is any text; NULL for <loopback> */
    int port;      /* 0 for any */
};

struct host_rules {
    VECTOR(struct host_rule) all;
};

bool host_rules_parse(struct host_rules *rules, const char *text, struct error *err);

/* `host` is in lower case, and has no brackets. */
bool host_rules_allow(const struct host_rules *rules, const char *host, int port);

/* Whether `host` is localhost, a name below it, or a loopback address. */
bool host_is_loopback(const char *host);

void host_rules_free(struct host_rules *rules);
