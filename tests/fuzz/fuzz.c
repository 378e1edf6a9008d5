#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/parse.h"
#include "util/files.h"
#include "util/text.h"

static struct buffer output;
static char *scratch_folder;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* No larger than it must be, so that reading past the NUL is seen. */
    char *text = xalloc(size + 1);
    memcpy(text, data, size);
    fuzz_one(text, size);
    free(text);
    return 0;
}

char *fuzz_file(const char *bytes, size_t size)
{
    static int fd;
    static char *path;
    if (!path) {
        fd = memfd_create("input", 0);
        path = xasprintf("/proc/self/fd/%d", fd);
    }
    if (ftruncate(fd, 0) != 0 || pwrite(fd, bytes, size, 0) != (ssize_t)size)
        abort();
    return path;
}

static void remove_scratch_folder(void)
{
    files_remove_tree(scratch_folder);
}

char *fuzz_scratch_path(const char *name)
{
    if (!scratch_folder) {
        scratch_folder = realpath(mkdtemp((char[]){"/tmp/tabcap-fuzz-XXXXXX"}), NULL);
        assert(scratch_folder);
        atexit(remove_scratch_folder);
    }
    return xasprintf("%s/%s", scratch_folder, name);
}

bool fuzz_outcome(bool ok, const struct error *err)
{
    assert(ok == !err->code);
    assert(ok || *err->message);
    return ok;
}

void fuzz_expect_json(struct buffer *json)
{
    cJSON *value = json_parse(json->data, json->size);
    assert(value);
    cJSON_Delete(value);
    buffer_free(json);
}

static void check_output(bool is_json)
{
    uint32_t character;
    for (size_t at = 0, length; at < output.size; at += length) {
        length = text_decode(output.data + at, output.size - at, &character);
        assert(length && (character >= ' ' || character == '\n' || character == '\t'));
    }
    if (is_json && output.size) {
        struct buffer copy = {0};
        buffer_append(&copy, output.data, output.size);
        fuzz_expect_json(&copy);
    }
}

static ssize_t collect(void *buffer, const char *bytes, size_t size)
{
    if (buffer)
        buffer_append(buffer, bytes, size);
    return (ssize_t)size;
}

static bool run_quietly(const struct invocation *call, struct error *err)
{
    FILE *real_output = stdout, *real_errors = stderr;
    buffer_truncate(&output, 0);
    stdout = fopencookie(&output, "w", (cookie_io_functions_t){.write = collect});
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = collect});
    bool ok = call->command->run(call, err);
    fclose(stdout);
    fclose(stderr);
    stdout = real_output;
    stderr = real_errors;
    return ok;
}

bool fuzz_command(char **words)
{
    struct error err = {0};
    struct invocation call = {0};
    if (!parse_command_line(words, &call, &err))
        abort();
    bool ok = fuzz_outcome(run_quietly(&call, &err), &err);
    assert(ok || err.code == ERROR_INPUT || err.code == ERROR_USAGE);
    const bool *is_json = invocation_field(&call, "json");
    check_output(is_json && *is_json);
    invocation_free(&call);
    return ok;
}
