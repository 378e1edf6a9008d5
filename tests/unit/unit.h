/* cmocka with the headers that it needs before it, and small aids for tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "util/files.h"
#include "util/mem.h"

/* Defines a test that has no use for cmocka's state. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* Asserts what a buffer holds, and frees it for the next case. */
#define assert_drained(buffer, expected)                    \
    do {                                                    \
        assert_string_equal(buffer_text(buffer), expected); \
        assert_int_equal((buffer)->size, strlen(expected)); \
        buffer_free(buffer);                                \
    } while (0)

/* A number below `limit`. The same seed gives the same numbers on every machine. */
static inline uint32_t seeded_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1;
    return (*seed >> 32) * limit >> 32;
}

static inline void seeded_fill(uint64_t *seed, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)bytes)[i] = seeded_below(seed, 256);
}

static inline int scratch_folder_enter(void **state)
{
    char *folder = xasprintf("%s/tabcap-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static inline int scratch_folder_leave(void **state)
{
    files_remove_tree(*state);
    free(*state);
    return chdir("/");
}

/* Lists a test that runs with a new, empty working directory. */
#define test_in_scratch_folder(name) \
    cmocka_unit_test_setup_teardown(name, scratch_folder_enter, scratch_folder_leave)
