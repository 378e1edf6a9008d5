#include "util/files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/mem.h"
#include "util/text.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define CHUNK_BYTES 65536

const char *files_input_name(const char *path)
{
    return text_equals(path, "-") ? "standard input" : path;
}

bool files_read(const char *path, size_t limit_bytes, struct buffer *out, struct error *err)
{
    bool standard_input = text_equals(path, "-");
    const char *name = files_input_name(path);
    FILE *stream = standard_input ? stdin : fopen(path, "rbe");
    if (!stream)
        return error_errno(err, ERROR_USAGE, errno, "cannot read %s", name);
    struct stat status;
    bool too_large = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) &&
                     (size_t)status.st_size > limit_bytes;
    struct buffer content = {0};
    while (!feof(stream) && !ferror(stream) && !too_large) {
        buffer_commit(&content,
                      fread(buffer_reserve(&content, CHUNK_BYTES), 1, CHUNK_BYTES, stream));
        too_large = content.size > limit_bytes;
    }

    bool ok = true;
    if (ferror(stream))
        ok = error_errno(err, ERROR_USAGE, errno, "cannot read %s", name);
    else if (too_large)
        ok = error_set(err, ERROR_INPUT, "%s is larger than the limit of %s", name,
                       text_bytes(limit_bytes).text);
    size_t skipped = text_starts_with(content.data, BYTE_ORDER_MARK) ? 3 : 0;
    if (ok)
        buffer_append(out, buffer_text(&content) + skipped, content.size - skipped);
    buffer_free(&content);
    if (!standard_input)
        fclose(stream);
    return ok;
}

bool files_read_text(const char *path, size_t limit_bytes, struct buffer *out, struct error *err)
{
    size_t at = out->size;
    if (!files_read(path, limit_bytes, out, err))
        return false;
    for (size_t line = 1, length; at < out->size; at += length) {
        uint32_t character;
        length = text_decode(out->data + at, out->size - at, &character);
        if (!length || !character)
            return error_set(err, ERROR_INPUT,
                             "%s is not UTF-8 text, at line %zu: save it as UTF-8",
                             files_input_name(path), line);
        line += character == '\n';
    }
    return true;
}

bool files_is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool files_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool files_make_parents(const char *path)
{
    char *folder = xstrdup(path);
    bool made = true;
    for (char *slash = folder; made && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        made = mkdir(folder, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    free(folder);
    return made;
}

char *files_absolute(const char *path)
{
    char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    char *absolute = here ? xasprintf("%s/%s", here, path) : xstrdup(path);
    free(here);
    return absolute;
}

char *files_cache_path(const char *name)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (cache && *cache == '/')
        return xasprintf("%s/tabcap/%s", cache, name);
    return home && *home == '/' ? xasprintf("%s/.cache/tabcap/%s", home, name) : NULL;
}

char *files_find_program(const char *name)
{
    const char *folders = getenv("PATH");
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        char *path = xasprintf("%.*s/%s", length, folders, name);
        if (length > 0 && files_is_regular(path) && access(path, X_OK) == 0)
            return path;
        free(path);
        folders += length + (folders[length] == ':');
    }
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status;
    (void)type;
    (void)position;
    remove(path);
    return 0;
}

void files_remove_tree(const char *path)
{
    nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
