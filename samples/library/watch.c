/* Plays a script on one thread and watches the page from another, all on video:
 *
 *     cc watch.c -pthread $(pkg-config --cflags --libs tabcap) -o watch
 *     ./watch ../game ../game/play.js game.mp4
 */
#include <pthread.h>
#include <stdio.h>
#include <tabcap.h>

#define WATCHER                                              \
    "for (let second = 0; ; second++) {"                     \
    "  console.log(second, 's:', document.title);"           \
    "  await new Promise((done) => setTimeout(done, 1000));" \
    "}"

struct watcher {
    tabcap_page *page;
    tabcap_token *token;
};

static void print_line(void *who, tabcap_log_kind kind, const char *line)
{
    printf("%-7s %s\n", kind == TABCAP_LOG_NOTE ? "tabcap" : (const char *)who, line);
}

static tabcap_options *options_for(const char *who)
{
    tabcap_options *options = tabcap_options_new();
    tabcap_options_set_log(options, print_line, (void *)who);
    return options;
}

static void *watch(void *context)
{
    const struct watcher *watcher = context;
    tabcap_options *options = options_for("watcher");
    tabcap_options_set_token(options, watcher->token);
    tabcap_error error;
    tabcap_run(watcher->page, WATCHER, options, NULL, &error);
    if (error.status != TABCAP_ERROR_CANCELLED)
        fprintf(stderr, "the watcher failed: %s\n", error.message);
    tabcap_options_free(options);
    return NULL;
}

static bool play(tabcap_page *page, const char *script, tabcap_error *error)
{
    struct watcher watcher = {page, tabcap_token_new()};
    pthread_t thread;
    bool watching = pthread_create(&thread, NULL, watch, &watcher) == 0;

    tabcap_options *options = options_for("player");
    bool ok = tabcap_run_file(page, script, options, NULL, error);
    tabcap_options_free(options);

    tabcap_token_cancel(watcher.token);
    if (watching)
        pthread_join(thread, NULL);
    tabcap_token_free(watcher.token);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s APP_FOLDER SCRIPT VIDEO\n", argv[0]);
        return 2;
    }
    tabcap_error error;
    tabcap_options *options = options_for("page");
    tabcap_page *page =
        tabcap_options_set(options, "root", argv[1], &error) ? tabcap_open(options, &error) : NULL;
    tabcap_options_free(options);

    bool ok = page && tabcap_record_start(page, argv[3], NULL, &error) &&
              play(page, argv[2], &error) && tabcap_record_stop(page, NULL, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    tabcap_close(page, NULL, NULL);
    return ok ? 0 : 1;
}
