#include "capture/net/host_rules.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "util/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-._*"

static bool is_ipv4(const char *host)
{
    return inet_pton(AF_INET, host, &(struct in_addr){0}) == 1;
}

static bool is_ipv6(const char *host)
{
    return inet_pton(AF_INET6, host, &(struct in6_addr){0}) == 1;
}

bool host_is_loopback(const char *host)
{
    return text_equals(host, "localhost") || text_ends_with(host, ".localhost") ||
           text_equals(host, "::1") || (is_ipv4(host) && text_starts_with(host, "127."));
}

/* Cuts ":PORT" off the end. Returns 0 if there is none, and -1 if it is no port. */
static int take_port(char *word)
{
    char *colon = strrchr(word, ':');
    if (!colon || strchr(colon, ']'))
        return 0;
    char *rest;
    long port = strtol(colon + 1, &rest, 10);
    *colon = '\0';
    return *rest || port < 1 || port > UINT16_MAX ? -1 : (int)port;
}

static bool add_rule(struct host_rules *rules, char *word)
{
    for (char *c = word; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    int port = take_port(word);
    bool loopback = text_equals(word, "<loopback>");
    bool bracketed = word[0] == '[' && text_ends_with(word, "]");
    if (bracketed)
        word[strlen(word) - 1] = '\0';
    const char *host = word + bracketed;
    bool valid = bracketed ? is_ipv6(host) : *host && !host[strspn(host, NAME_CHARACTERS)];
    if (port < 0 || !(valid || loopback))
        return false;
    /* ".test" is short for "*.test". */
    char *pattern = loopback ? NULL : xasprintf("%s%s", *host == '.' ? "*" : "", host);
    VECTOR_PUSH(&rules->all, (struct host_rule){pattern, port});
    return true;
}

bool host_rules_parse(struct host_rules *rules, const char *text, struct error *err)
{
    char *copy = xstrdup(text);
    char *rest = NULL;
    bool ok = true;
    for (char *word = strtok_r(copy, ", ", &rest); ok && word; word = strtok_r(NULL, ", ", &rest))
        ok = add_rule(rules, word);
    free(copy);
    return (ok && rules->all.count) ||
           error_set(err, ERROR_USAGE,
                     "--browser-expose-network must be a list of hosts such as "
                     "\"<loopback>,*.test,staging:8080\", not \"%s\"",
                     text);
}

static bool matches(const char *pattern, const char *host)
{
    if (!pattern)
        return host_is_loopback(host);
    /* A pattern for names must not let an address through: "10.*" is also "10.example.com". */
    if (is_ipv4(host) || is_ipv6(host))
        return text_equals(pattern, "*") || text_equals(pattern, host);
    return fnmatch(pattern, host, 0) == 0;
}

bool host_rules_allow(const struct host_rules *rules, const char *host, int port)
{
    for (size_t i = 0; i < rules->all.count; i++) {
        const struct host_rule *rule = &rules->all.items[i];
        if ((!rule->port || rule->port == port) && matches(rule->pattern, host))
            return true;
    }
    return false;
}

void host_rules_free(struct host_rules *rules)
{
    for (size_t i = 0; i < rules->all.count; i++)
        free(rules->all.items[i].pattern);
    free(rules->all.items);
    *rules = (struct host_rules){0};
}
