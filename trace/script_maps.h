/* The source maps of a page's scripts: turns V8's call frames into places in the original files.
 * A map is parsed when a frame first needs it. One thread at a time.
 *
 * Saved, the maps are an array of {url, sourceMapUrl?, sourceMap}, as in the traces that DevTools
 * saves, with our own optional scriptId, startLine, startColumn and base. A trace holds the array
 * at metadata.sourceMaps, and a .cpuprofile at tabcap.sourceMaps. */
#pragma once

#include "trace/source_map.h"

#define SCRIPT_MAPS_SCHEMA_VERSION 1

struct script_maps;

/* As Debugger.scriptParsed describes it. */
struct script {
    const char *url;
    const char *id;               /* may be NULL */
    const char *source_map_url;   /* relative, absolute or data:; may be NULL */
    int start_line, start_column; /* of an inline script in its document */
};

/* As Runtime.CallFrame describes it. */
struct call_frame {
    const char *function_name; /* may be NULL */
    const char *url;
    const char *script_id; /* may be NULL */
    int line, column;      /* from 0; negative if unknown */
};

/* Its strings are never NULL, and live as long as the collection. */
struct original_frame {
    const char *function_name; /* "" for an anonymous function */
    const char *file;          /* "" for the browser's own code */
    int line, column;          /* from 1; 0 if unknown */
    enum code_owner owner;
    bool mapped; /* false: the place is the served script's */
};

/* Appends "name file:line", less what is unknown. */
void original_frame_label(struct buffer *out, const struct original_frame *frame);

struct script_maps *script_maps_new(void);
void script_maps_free(struct script_maps *maps);

/* The path that the app is served under, such as "/shop/", which is no part of file names. */
void script_maps_set_base(struct script_maps *maps, const char *base);

/* A folder to search for the map of any script that has none yet: for /assets/app.js, the files
 * assets/app.js.map and app.js.map. */
void script_maps_set_folder(struct script_maps *maps, const char *folder);

/* Copies the map's text. With a NULL `text`, the script's data: URL holds the map. */
void script_maps_add(struct script_maps *maps, const struct script *script, const char *text,
                     size_t size);

/* Whether a map was added for this script. `id` may be NULL. */
bool script_maps_has(const struct script_maps *maps, const char *url, const char *id);

/* The map of a script that is a whole file, or NULL. It lives as long as the collection. */
const struct source_map *script_maps_find(struct script_maps *maps, const char *url);

/* For a frame of a stack trace, whose place is a statement. The function keeps V8's name. */
struct original_frame script_maps_resolve(struct script_maps *maps, const struct call_frame *frame);

/* For a frame of a profile, whose place is the head of its function, which gets its original name.
 */
struct original_frame script_maps_resolve_function(struct script_maps *maps,
                                                   const struct call_frame *frame);

/* For the start of an identifier, whose original name the result has if the map gives one. */
struct original_frame script_maps_resolve_identifier(struct script_maps *maps,
                                                     const struct call_frame *frame);

/* Why the first unusable map was passed over, or NULL. */
const char *script_maps_problem(const struct script_maps *maps);

/* Appends the array: the value of a trace's metadata.sourceMaps. */
void script_maps_write(const struct script_maps *maps, struct buffer *out);

/* Where in a trace the rundown of its scripts goes. */
struct rundown_place {
    double pid, tid, at_us;
    const char *frame_id;
    unsigned long long isolate_id; /* of the scripts that have an id */
};

/* DevTools looks for a script's map only if trace events say that the script has one, and belongs
 * to a frame. Appends those events, each after a comma, and returns their number. */
size_t script_maps_write_rundown(const struct script_maps *maps, const struct rundown_place *place,
                                 struct buffer *out);

/* Appends the member `"tabcap":{"schemaVersion":1,"sourceMaps":[...]}` of a .cpuprofile. */
void script_maps_write_profile_member(const struct script_maps *maps, struct buffer *out);

/* Adds one item of a saved array. */
void script_maps_read_item(struct script_maps *maps, const cJSON *item);
