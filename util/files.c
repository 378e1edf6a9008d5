#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/mem.h"
#include "util/pipes.h"
#include "util/text.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define CHUNK_BYTES 65536

const char *files_input_name(const char *path)
{
    return text_equals(path, "-") ? "standard input" : path;
}

const char *files_foreign_format(const char *bytes, size_t size)
{
    if (size >= 4 && memcmp(bytes, "PK\3\4", 4) == 0)
        return "it is a zip archive: unzip it, and name the file inside";
    bool marked = size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2));
    bool unmarked =
        size >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3];
    return marked || unmarked ? "it is UTF-16 text, as Windows PowerShell writes: save it as UTF-8"
                              : NULL;
}

static bool read_all(int fd, const char *name, size_t limit_bytes, struct buffer *content,
                     struct error *err)
{
    struct stat status;
    bool is_regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    bool too_large = is_regular && (size_t)status.st_size > limit_bytes;
    while (!too_large) {
        if (!is_regular && !pipes_await_bytes(fd, err))
            return error_context(err, "reading %s", name);
        ssize_t size = read(fd, buffer_reserve(content, CHUNK_BYTES), CHUNK_BYTES);
        if (size == 0)
            return true;
        if (size < 0 && errno != EAGAIN && errno != EINTR)
            return error_errno(err, ERROR_USAGE, errno, "cannot read %s", name);
        buffer_commit(content, size > 0 ? size : 0);
        too_large = content->size > limit_bytes;
    }
    return error_set(err, ERROR_INPUT, "%s is larger than the limit of %s", name,
                     text_bytes(limit_bytes).text);
}

bool files_read(const char *path, size_t limit_bytes, struct buffer *out, struct error *err)
{
    bool standard_input = text_equals(path, "-");
    const char *name = files_input_name(path);
    /* Opening a named pipe would otherwise wait for its writer, with no deadline. */
    int fd = standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, ERROR_USAGE, errno, "cannot read %s", name);
    struct buffer content = {0};
    bool ok = read_all(fd, name, limit_bytes, &content, err);
    size_t skipped = content.size >= 3 && text_starts_with(content.data, BYTE_ORDER_MARK) ? 3 : 0;
    if (ok)
        buffer_append(out, content.size ? content.data + skipped : "", content.size - skipped);
    buffer_free(&content);
    if (!standard_input)
        close(fd);
    return ok;
}

bool files_read_text(const char *path, size_t limit_bytes, struct buffer *out, struct error *err)
{
    size_t at = out->size;
    if (!files_read(path, limit_bytes, out, err))
        return false;
    const char *foreign = files_foreign_format(buffer_text(out) + at, out->size - at);
    if (foreign)
        return error_set(err, ERROR_INPUT, "cannot read %s: %s", files_input_name(path), foreign);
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

int files_open_nameless(const char *neighbour_path)
{
    char *name = xasprintf("%s.XXXXXX", neighbour_path);
    int fd = mkostemp(name, O_CLOEXEC);
    if (fd >= 0)
        unlink(name);
    free(name);
    return fd;
}
