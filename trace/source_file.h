/* Names the file behind a URL as a developer would open it, and says whose code it is. */
#pragma once

#include "util/buffer.h"

/* In the order in which they take the blame for a stack. */
enum code_owner {
    OWNER_APP,
    OWNER_DEPENDENCY, /* node_modules, Vite's client, an extension, or a map's ignore list */
    OWNER_TABCAP,     /* our page-side code, whose URLs start with tabcap:// */
    OWNER_BROWSER,    /* built-in functions and garbage collection: no file */
};

/* "app", "dependency", "tabcap" or "browser". */
const char *code_owner_name(enum code_owner owner);

enum code_owner source_file_owner(const char *url);

/* "src/App.tsx" for http://localhost:5173/src/App.tsx?t=1, and an absolute path for file: and /@fs
 * URLs. `base` is the path that the app is served under, or NULL. A file from another machine keeps
 * its origin, unless a source map named it (`mapped`). The caller frees the result. */
char *source_file_name(const char *url, const char *base, bool mapped);
