/* The command that repeats a run. It is made from the options, not copied from a command line, so
 * it also stands for variables, a session or a call of the library. */
#pragma once

#include "capture/sources/source.h"

/* Appends its words. `page` is NULL if the page's options are unknown. */
void repeat_command(const struct capture *capture, const struct page_options *page,
                    struct string_list *words);
