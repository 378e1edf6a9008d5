/* Private to heap/: the state of reading one file. A fault in the file fails the JSON reader, so
 * the readers of its sections return nothing. */
#pragma once

#include "heap/analysis.h"

enum {
    MAX_FIELDS = 64,
    MAX_TYPES = 256,
};

#define MAX_SIZE_BYTES (INT64_C(1) << 53)

/* Where the fields that we use lie in one of V8's rows of numbers; -1 if absent. */
struct row_layout {
    int width;
    int at[6];
};

struct type_map {
    int count;
    uint8_t ours[MAX_TYPES];
};

struct raw_layout {
    struct row_layout node, edge, location;
    struct type_map node_types, edge_types;
    int64_t node_count, edge_count; /* as declared, or -1 */
    int64_t root_index;
};

struct script {
    uint32_t node;    /* the script itself, or HEAP_NONE */
    uint32_t closure; /* a function in it, or HEAP_NONE */
    uint32_t name;
};

struct loader {
    struct heap *heap;
    struct json_reader *reader;
    struct error *err; /* for failures that are not the file's */
    size_t node_capacity, edge_capacity;
    struct intern location_keys;
    struct intern script_ids;
    VECTOR(struct script) scripts; /* beside `script_ids` */

    struct raw_layout raw;

    struct intern names;   /* a decoded file's strings so far */
    bool states_are_final; /* the file says which nodes are detached, after spreading */
};

/* Make room for `extra` more; on failure they also stop the reader. */
bool loader_reserve_nodes(struct loader *loader, size_t extra);
bool loader_reserve_edges(struct loader *loader, size_t extra);

/* Numbers a type by its name. */
uint8_t loader_type(struct loader *loader, struct intern *types, struct json_text name);

struct script *loader_script(struct loader *loader, uint32_t script_id);
uint32_t loader_location(struct loader *loader, struct heap_location location);

/* Gives each location the name of its script. */
bool loader_name_scripts(struct loader *loader);

void raw_read_header(struct loader *loader);
void raw_read_nodes(struct loader *loader);
void raw_read_edges(struct loader *loader);
void raw_read_locations(struct loader *loader);
void raw_read_strings(struct loader *loader);
bool raw_finish(struct loader *loader);

void decoded_read_version(struct loader *loader);
void decoded_read_summary(struct loader *loader);
void decoded_read_nodes(struct loader *loader);
void decoded_read_edges(struct loader *loader);
void decoded_read_scripts(struct loader *loader);
bool decoded_finish(struct loader *loader);
