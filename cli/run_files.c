#include "cli/run_files.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

#include "util/mem.h"
#include "util/text.h"

const struct run_file_kind trace_files = {"trace", ".json"};
const struct run_file_kind profile_files = {"profile", ".cpuprofile"};
const struct run_file_kind coverage_files = {"coverage", ".json"};

static const char *separator_after(const char *folder)
{
    return text_ends_with(folder, "/") ? "" : "/";
}

char *run_file_path(const char *folder, const struct run_file_kind *kind, int number)
{
    return xasprintf("%s%s%s-%d%s", folder, separator_after(folder), kind->stem, number,
                     kind->extension);
}

static bool matches(const char *name, const struct run_file_kind *kind, bool numbered)
{
    char *plain =
        xstrndup(name, strlen(name) - (text_has_extension(name, ".gz") ? strlen(".gz") : 0));
    bool found = *name != '.' && text_has_extension(plain, kind->extension);
    if (found && numbered) {
        size_t stem = strlen(kind->stem);
        size_t digits = text_starts_with(plain, kind->stem) && plain[stem] == '-'
                            ? strspn(plain + stem + 1, "0123456789")
                            : 0;
        found = digits && text_equals(plain + stem + 1 + digits, kind->extension);
    }
    free(plain);
    return found;
}

bool run_files_list(const char *folder, const struct run_file_kind *kind, bool numbered,
                    struct string_list *paths, struct error *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return error_errno(err, ERROR_USAGE, errno, "cannot read %s", folder);
    for (int i = 0; i < count; i++) {
        if (matches(entries[i]->d_name, kind, numbered))
            VECTOR_PUSH(paths,
                        xasprintf("%s%s%s", folder, separator_after(folder), entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return true;
}
