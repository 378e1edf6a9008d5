/* What each node is to a person who reads a path: something of theirs, or machinery. */
#pragma once

#include "heap/heap.h"

enum role {
    ROLE_VALUE,    /* a JavaScript value or a DOM node */
    ROLE_PLATFORM, /* another browser object that a script can hold: a listener, a Blob */
    ROLE_MODULE,   /* holds a module's top-level variables */
    ROLE_SCRIPTS,  /* holds the top-level variables of classic scripts */
    ROLE_RECORD,   /* what the browser keeps on its own account, such as performance entries */
    ROLE_PLUMBING, /* a backing store, a scope, a C++ container: passed through in silence */
    ROLE_ENGINE,   /* code, shapes and caches, which hold nothing for the app */
    ROLE_NATIVE_CONTEXT, /* the engine's side of a global object */
    ROLE_ROOT,
};

/* Stores each node's role in a new array, which the caller frees. */
bool roles_find(const struct heap *heap, uint8_t **roles, struct error *err);

/* The function that is a module's body, and its scope; HEAP_NONE if the engine has let them go. */
uint32_t module_function(const struct heap *heap, uint32_t module);
uint32_t module_scope(const struct heap *heap, uint32_t module);
