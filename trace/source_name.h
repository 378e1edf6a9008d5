/* Reads a function's name out of JavaScript or TypeScript source. Minifiers rename functions, and
 * their maps seldom hold the old name at the place that V8 reports. */
#pragma once

#include <stddef.h>

/* `offset` is a byte of `source` at the head of a function: at a keyword before its name, at the
 * name, or at its parameters. Returns the name, which the caller frees, or NULL if it has none or
 * is named by a property, which minifiers keep. A constructor has the name of its class. */
char *source_function_name(const char *source, size_t offset);
