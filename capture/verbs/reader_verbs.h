/* What the verbs that read a page share: their options, and the way that their output ends. */
#pragma once

#include "capture/verbs/element.h"
#include "capture/verbs/verb.h"

/* Each verb's rows in reader_verbs.c say which of these it has, and what they mean. */
struct reader_options {
    char *out;
    int max_lines;
    struct element_query target;
    char *scope;
    bool interactive;
    bool all;
    int depth;
    struct string_list levels;
    char *grep;
    char *method;
    char *resource;
    bool failed;
    int limit;
    bool clear;
    bool full_page;
    int max_width;
};

/* Writes `text` to --out, or else makes it the call's text, cut with a count of the rest. With a
 * `member`, what was printed is also that member of the JSON. */
bool reader_deliver(struct verb_call *call, const struct buffer *text, const char *member,
                    struct error *err);

bool read_console(struct verb_call *call, struct error *err);
bool read_errors(struct verb_call *call, struct error *err);
bool read_network(struct verb_call *call, struct error *err);
bool read_expression(struct verb_call *call, struct error *err);
bool read_pixels(struct verb_call *call, struct error *err);
