/* What the fuzz targets share. A target is a NAME_fuzz.c with seeds in seeds/NAME. Sanitizers find
 * the faults of memory; a target asserts what else must hold for any input. */
#pragma once

#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "util/json.h"
#include "util/mem.h"

/* Each target defines this. A NUL follows `text`, which it may change. */
void fuzz_one(char *text, size_t size);

/* The path of a file that holds these bytes until the next call. */
char *fuzz_file(const char *bytes, size_t size);

/* The path of `name` in a folder that is removed at the end. The caller frees it. */
char *fuzz_scratch_path(const char *name);

/* Runs a command line, and asserts that it prints only what a terminal displays, or with --json one
 * JSON value, or else fails with a message. Returns whether it succeeded. */
#define FUZZ_COMMAND(...) fuzz_command((char *[]){__VA_ARGS__, NULL})
bool fuzz_command(char **words);

/* Asserts that `err` names a cause if, and only if, `ok` is false. Returns `ok`. */
bool fuzz_outcome(bool ok, const struct error *err);

/* Asserts that `json` holds one value, and frees it. */
void fuzz_expect_json(struct buffer *json);

/* libFuzzer's interface. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
