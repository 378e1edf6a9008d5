#include "capture/cdp/browser_program.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/files.h"
#include "util/mem.h"
#include "util/text.h"

/* Not a headless shell: under pointer lock it reports positions as movement. */
static const char *const program_names[] = {
    "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
};

/* Where the tools keep their downloads: in the folder below the first of these variables that is
 * set, under the prefix and a version. */
static const struct download_place {
    struct {
        const char *variable;
        const char *folder;
    } homes[3];
    const char *prefix;
} download_places[] = {
    {{{"PLAYWRIGHT_BROWSERS_PATH", "."},
      {"XDG_CACHE_HOME", "ms-playwright"},
      {"HOME", ".cache/ms-playwright"}},
     "chromium-"},
    {{{"PUPPETEER_CACHE_DIR", "chrome"}, {"HOME", ".cache/puppeteer/chrome"}}, "linux"},
};

static const char *const unpacked_names[] = {
    "chrome-linux64/chrome",
    "chrome-linux-arm64/chrome",
    "chrome-linux/chrome",
};

static char *download_folder(const struct download_place *place)
{
    for (size_t i = 0; i < COUNT_OF(place->homes) && place->homes[i].variable; i++) {
        const char *home = getenv(place->homes[i].variable);
        if (home && *home)
            return xasprintf("%s/%s", home, place->homes[i].folder);
    }
    return NULL;
}

static char *find_unpacked(const char *folder, const char *version)
{
    char *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(unpacked_names); i++) {
        char *path = xasprintf("%s/%s/%s", folder, version, unpacked_names[i]);
        if (files_is_regular(path) && access(path, X_OK) == 0)
            found = realpath(path, NULL);
        free(path);
    }
    return found;
}

static char *find_newest_download(const struct download_place *place)
{
    char *folder = download_folder(place);
    struct dirent **versions = NULL;
    int count = folder ? scandir(folder, &versions, NULL, versionsort) : 0;
    char *found = NULL;
    for (int i = count - 1; i >= 0; i--) {
        if (!found && text_starts_with(versions[i]->d_name, place->prefix))
            found = find_unpacked(folder, versions[i]->d_name);
        free(versions[i]);
    }
    free(versions);
    free(folder);
    return found;
}

char *browser_find_program(const char *wanted, struct error *err)
{
    char *path = NULL;
    if (wanted) {
        path = files_is_regular(wanted) ? files_absolute(wanted) : NULL;
        if (!path)
            error_set(err, ERROR_BROWSER, "--browser-path: there is no program at %s", wanted);
        return path;
    }
    for (size_t i = 0; !path && i < COUNT_OF(program_names); i++)
        path = files_find_program(program_names[i]);
    for (size_t i = 0; !path && i < COUNT_OF(download_places); i++)
        path = find_newest_download(&download_places[i]);
    if (!path)
        error_set(err, ERROR_BROWSER,
                  "no Chromium or Google Chrome on PATH, nor one from Playwright or Puppeteer: "
                  "install one (apt-get install chromium, or without root: npx playwright-core "
                  "install chromium) or give --browser-path");
    return path;
}
