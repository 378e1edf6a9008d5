#include "capture/app/script.h"

#include <string.h>
#include <unistd.h>

#include "util/files.h"
#include "util/mem.h"
#include "util/text.h"

static bool looks_like_file(const char *argument)
{
    static const char *const extensions[] = {".js", ".jsx", ".mjs", ".cjs",
                                             ".ts", ".tsx", ".mts", ".json"};
    if (strpbrk(argument, "\n;(){}='\"`") || strstr(argument, "// "))
        return false;
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (text_has_extension(argument, extensions[i]))
            return true;
    }
    return text_starts_with(argument, "./") || text_starts_with(argument, "../");
}

static bool read_code(const char *path, struct user_script *script, struct error *err)
{
    struct buffer code = {0};
    bool ok = files_read_text(path, SCRIPT_LIMIT_BYTES, &code, err);
    if (ok)
        user_script_inline(buffer_text(&code), script);
    buffer_free(&code);
    return ok;
}

static bool read_file(const char *path, struct user_script *script, struct error *err)
{
    if (!read_code(path, script, err))
        return false;
    xstrset(&script->name, path);
    /* A pipe, such as a shell's <(...), has no place of its own. */
    script->path = files_is_regular(path) ? realpath(path, NULL) : NULL;
    if (script->path) {
        free(script->folder);
        script->folder = xstrndup(script->path, strrchr(script->path, '/') - script->path);
    }
    return true;
}

bool user_script_find(const char *argument, struct user_script *script, struct error *err)
{
    static const char *const prefixes[] = {"", "tabcap/", "vitexec/"};
    if (text_equals(argument, "-"))
        return read_code(argument, script, err);
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        char *path = xasprintf("%s%s", prefixes[i], argument);
        bool exists = access(path, F_OK) == 0 && !files_is_folder(path);
        bool ok = exists && read_file(path, script, err);
        free(path);
        if (exists)
            return ok;
    }
    if (looks_like_file(argument))
        return error_set(err, ERROR_USAGE, "no script file %s here, in ./tabcap or in ./vitexec",
                         argument);
    user_script_inline(argument, script);
    return true;
}

void user_script_inline(const char *code, struct user_script *script)
{
    char *here = getcwd(NULL, 0);
    *script = (struct user_script){xstrdup(code), xstrdup("<script>"),
                                   .folder = here ? here : xstrdup("/")};
}

void user_script_free(struct user_script *script)
{
    free(script->code);
    free(script->name);
    free(script->path);
    free(script->folder);
    *script = (struct user_script){0};
}
