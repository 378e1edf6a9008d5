/* A file of cookies and local storage, as Playwright's storageState() writes it. Start one as {0}.
 */
#pragma once

#include "util/intern.h"
#include "util/json.h"
#include "util/mem.h"

struct stored_origin {
    char *origin;
    /* JSON text: [{name, value}]. Only the page parses it, as cJSON would change some strings. */
    char *items;
};

struct storage_file {
    cJSON *cookies; /* an array, or NULL */
    VECTOR(struct stored_origin) origins;
    struct intern skipped_parts; /* the names of other members, such as "indexedDB" */
};

bool storage_file_read(struct storage_file *file, const char *path, struct error *err);
void storage_file_free(struct storage_file *file);

/* Appends a file's cookie as the protocol takes it. A `domain` stands in for its own. */
void storage_cookie_to_protocol(struct buffer *out, const cJSON *cookie, const char *domain);

/* Appends the protocol's cookie as a file has it, under `domain`. */
void storage_cookie_from_protocol(struct buffer *out, const cJSON *cookie, const char *domain);
