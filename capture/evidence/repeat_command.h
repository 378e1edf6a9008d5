/* The command that repeats a run. It is made from the options, not copied from a command line, so
 * it also stands for variables, a session or a call of the library. Start one as {0}. */
#pragma once

#include "capture/sources/source.h"

struct repeat_command {
    struct string_list words;
    /* Those that have to be set: they hold secrets, or stand for options that do. */
    struct string_list variables;
};

/* Makes it anew. `page` is NULL if the page's options are unknown. */
void repeat_command_make(struct repeat_command *command, const struct capture *capture,
                         const struct page_options *page);

/* A recording of a session has neither a script nor a duration, and a command needs one. */
void repeat_command_set_length(struct repeat_command *command, const struct capture *capture,
                               int64_t length_us);

/* The command of a manifest, quoted to be pasted into a shell. The caller frees it. */
char *repeat_command_for_shell(const cJSON *manifest);

void repeat_command_free(struct repeat_command *command);
