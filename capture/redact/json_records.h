/* Cuts JSON of any size into records, as it arrives, and loses no byte of it. A record is an object
 * in an array, such as a HAR's entry or a trace's event, or else a string outside of those. Nothing
 * is checked. One thread at a time. */
#pragma once

#include <stdint.h>

#include "capture/redact/span.h"
#include "util/buffer.h"
#include "util/mem.h"

#define JSON_NO_ITEM UINT32_MAX

/* A value in a record. A container comes before what is in it. */
struct json_item {
    struct span key;  /* as written, inside its quotes; empty in an array */
    struct span text; /* as written, with its quotes or brackets */
    uint32_t parent;
    uint32_t end;   /* the index after all that is in it */
    uint32_t index; /* its place among its parent's */
    uint32_t child_count;
};

struct json_record {
    VECTOR(struct json_item) items;
    const char *key; /* of the record, or of the array that it is in */
    size_t index;    /* in that array; SIZE_MAX if it is in none */
    bool is_key;     /* the record is a string that is a member's name */
};

struct json_records {
    void (*on_record)(void *context, const struct json_record *record);
    void (*on_between)(void *context, struct span bytes); /* may be NULL */
    void *context;
    bool is_lines;               /* each object at the top is a record too */
    size_t longest_string_bytes; /* unless 0, a longer string may lose what follows its start */

    struct buffer input; /* append to this; what stays is an unfinished record */
    struct json_record record;
    struct buffer brackets; /* the open ones */
    struct buffer key;
    bool after_colon;
    size_t next_index;
    struct {
        size_t offset, depth, string_offset;
        bool in_string;
    } unfinished;
};

/* Hands on all of the input but an unfinished record. */
void json_records_drain(struct json_records *records);

void json_records_free(struct json_records *records);

/* The member of an object that has this key, or NULL. Only the first few dozen are looked at. */
const struct json_item *json_item_member(const struct json_record *record, uint32_t object,
                                         const char *key);

/* Appends such as "entries[3].request.url". */
void json_item_path(const struct json_record *record, uint32_t item, struct buffer *out);
