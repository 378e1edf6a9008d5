/* One route: which requests it is for, and what they get. One thread at a time. */
#pragma once

#include "capture/page/interceptor.h"
#include "util/option.h"
#include "util/url_glob.h"

struct route_options {
    int status;
    char *body;
    char *file;
    struct string_list headers;
    int64_t delay_us;
    bool abort;
    char *method;
    int times;
};

extern const struct option_group route_option_group;

struct route {
    char *url; /* the glob as it was given */
    struct url_glob glob;
    char *method; /* NULL for any */
    int times;    /* 0 for no limit */
    int64_t delay_us;
    bool aborts;
    int status; /* 0 if it does not answer */
    struct string_list headers;
    struct buffer body;
    const char *content_type; /* NULL if that depends on who asks */
    uint64_t hits;
};

/* Checks the options, and reads their file. A relative path is from `folder`, unless NULL. */
struct route *route_new(const char *url, const struct route_options *options, const char *folder,
                        struct error *err);

bool route_is_for(const struct route *route, const char *method, const char *url);

/* Appends Fetch.RequestPatterns that take in at least the route's requests. */
void route_write_patterns(const struct route *route, struct buffer *list);

/* Appends the headers of its answer to `request`, as a request_answer has them. */
void route_write_headers(const struct route *route, const struct paused_request *request,
                         struct buffer *list);

/* Appends "POST /api/users -> 503, 5 B", without a line end. */
void route_describe(const struct route *route, struct buffer *text);

/* The same as an object, with its hits, for the caller to delete. */
cJSON *route_value(const struct route *route);

/* Accepts NULL. */
void route_free(struct route *route);
