/* Follows a page's requests: logs those that fail, and knows the URLs of the modules that it has
 * loaded. Any thread may ask. */
#pragma once

#include "capture/page/logs.h"

struct requests;

struct requests *requests_new(struct cdp *cdp, struct logs *logs);

/* The URL under which the page has a module, which a dev server may have given a `?t=` after an
 * edit; NULL if it has no other than `url`. The caller frees it. */
char *requests_module_url(struct requests *requests, const char *url);

/* Accepts NULL. */
void requests_free(struct requests *requests);
