#include "capture/evidence/zip.h"

#include <string.h>
#include <zip.h>

#include "util/mem.h"
#include "util/shared_library.h"
#include "util/text.h"

#define PIECE_BYTES (64 * 1024)
#define DEFLATE_LEVEL 6

/* clang-format off */
#define ZIP_FUNCTIONS(X)                                                                      \
    X(zip_open) X(zip_close) X(zip_discard) X(zip_strerror) X(zip_set_archive_comment)        \
    X(zip_error_init_with_code) X(zip_error_strerror) X(zip_error_fini)                       \
    X(zip_source_file) X(zip_source_free) X(zip_file_add) X(zip_set_file_compression)         \
    X(zip_file_set_external_attributes) X(zip_get_num_entries) X(zip_get_name)                \
    X(zip_fopen) X(zip_fread) X(zip_fclose) X(zip_file_strerror)
/* clang-format on */

static struct {
    ZIP_FUNCTIONS(SHARED_FUNCTION)
} lib;

static void bind_functions(struct shared_library *library)
{
#define FIND(name) lib.name = shared_library_find(library, #name);
    ZIP_FUNCTIONS(FIND)
#undef FIND
}

static struct shared_library libzip = {
    /* The Makefile takes the name from the library that we were compiled against. */
    .files = {LIBZIP_SONAME},
    .need = "a zip file needs libzip",
    .bind = bind_functions,
};

bool zip_load_library(struct error *err)
{
    return shared_library_load(&libzip, err);
}

static zip_t *open_archive(const char *path, int flags, enum error_code kind, struct error *err)
{
    if (!zip_load_library(err))
        return NULL;
    int code;
    zip_t *archive = lib.zip_open(path, flags, &code);
    if (!archive) {
        zip_error_t error;
        lib.zip_error_init_with_code(&error, code);
        error_record(err, kind, 0, "%s", lib.zip_error_strerror(&error));
        lib.zip_error_fini(&error);
    }
    return archive;
}

/* Writing */

static bool is_compressed(const char *name)
{
    return text_has_extension(name, ".gz") || text_has_extension(name, ".png") ||
           text_has_extension(name, ".mp4") || text_has_extension(name, ".webm");
}

static bool add_file(zip_t *archive, const char *folder, const char *name)
{
    char *path = xasprintf("%s/%s", folder, name);
    zip_source_t *source = lib.zip_source_file(archive, path, 0, 0);
    free(path);
    zip_int64_t index = source ? lib.zip_file_add(archive, name, source, ZIP_FL_ENC_GUESS) : -1;
    if (index < 0) {
        lib.zip_source_free(source);
        return false;
    }
    int method = is_compressed(name) ? ZIP_CM_STORE : ZIP_CM_DEFLATE;
    return lib.zip_set_file_compression(archive, index, method, DEFLATE_LEVEL) == 0 &&
           lib.zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX,
                                                0100644U << 16) == 0;
}

bool zip_write_files(const char *path, const char *folder, const struct string_list *names,
                     const char *comment, struct error *err)
{
    zip_t *archive = open_archive(path, ZIP_CREATE | ZIP_EXCL, ERROR_SYSTEM, err);
    if (!archive)
        return false;
    bool ok = lib.zip_set_archive_comment(archive, comment, strlen(comment)) == 0;
    for (size_t i = 0; ok && i < names->count; i++)
        ok = add_file(archive, folder, names->items[i]);
    if (ok && lib.zip_close(archive) == 0)
        return true;
    error_record(err, ERROR_SYSTEM, 0, "cannot write a zip file: %s", lib.zip_strerror(archive));
    lib.zip_discard(archive);
    return false;
}

/* Reading */

struct zip_reader {
    zip_t *archive;
};

struct zip_reader *zip_reader_open(const char *path, struct error *err)
{
    zip_t *archive = open_archive(path, ZIP_RDONLY, ERROR_INPUT, err);
    if (!archive)
        return NULL;
    struct zip_reader *reader = xalloc(sizeof *reader);
    reader->archive = archive;
    return reader;
}

void zip_reader_list(const struct zip_reader *reader, struct string_list *names)
{
    for (zip_int64_t i = 0; i < lib.zip_get_num_entries(reader->archive, 0); i++) {
        const char *path = lib.zip_get_name(reader->archive, i, 0);
        if (path && *basename(path))
            VECTOR_PUSH(names, xstrdup(basename(path)));
    }
}

bool zip_reader_copy(const struct zip_reader *reader, const char *name, int64_t limit_bytes,
                     struct outfile *out, struct error *err)
{
    zip_file_t *file = lib.zip_fopen(reader->archive, name, ZIP_FL_NODIR);
    if (!file)
        return error_set(err, ERROR_INPUT, "%s: %s", name, lib.zip_strerror(reader->archive));
    char piece[PIECE_BYTES];
    bool ok = true;
    int64_t total = 0;
    for (zip_int64_t size; ok && (size = lib.zip_fread(file, piece, sizeof piece)) != 0;) {
        if (size < 0)
            ok = error_set(err, ERROR_INPUT, "%s: %s", name, lib.zip_file_strerror(file));
        else if ((total += size) > limit_bytes)
            ok = error_set(err, ERROR_INPUT, "%s is larger than %s", name,
                           text_bytes((double)limit_bytes).text);
        else
            ok = outfile_write(out, piece, size, err);
    }
    lib.zip_fclose(file);
    return ok;
}

void zip_reader_free(struct zip_reader *reader)
{
    if (reader)
        lib.zip_discard(reader->archive);
    free(reader);
}
