/* Scripts that run before any of the page's own, in every document and worker. */
#pragma once

#include "capture/cdp/cdp.h"
#include "util/string_list.h"

struct init_scripts;

/* Reads the files of --init-script. Needs no browser, so that a mistake is found early. */
struct init_scripts *init_scripts_open(const struct string_list *paths, struct error *err);

/* Before targets_start. */
void init_scripts_start(struct init_scripts *scripts, struct cdp *cdp);

/* Accepts NULL. */
void init_scripts_free(struct init_scripts *scripts);

/* For a handler of TARGET_ATTACHED: has the target's documents, or the worker, begin with `source`.
 * What it throws in a worker is not reported, since most such scripts are written for a window. */
void init_script_send(const struct cdp_event *attached, const char *source);
