/* tabcap peek: the summary that the npm package's peek() plugin serves on a Vite dev server. */
#include <string.h>
#include <strings.h>

#include "capture/net/http_client.h"
#include "cli/command.h"
#include "cli/print.h"
#include "util/text.h"

#define ANSWER_US (30 * SECOND_US)

struct peek_options {
    int port;
    char *tab;
    bool full;
};

static const struct option_group peek_options = {
    .title = "Dev server",
    .size = sizeof(struct peek_options),
    .rows =
        (const struct option[]){
            {"port", OPTION_INTEGER, offsetof(struct peek_options, port), "N",
             "its port on localhost", .fallback = "5173", .min = 1, .max = 65535},
            {"tab", OPTION_TEXT, offsetof(struct peek_options, tab), "ID",
             "the tab, if several are open"},
            {"full", OPTION_FLAG, offsetof(struct peek_options, full),
             .help = "all of each section, and the component tree"},
            {0},
        },
};

static bool is_tab_id(const char *text)
{
    return *text && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789")];
}

static bool fetch_summary(const struct peek_options *options, struct wait wait,
                          struct http_response *response, struct error *err)
{
    char *url = xasprintf("http://localhost:%d/__tabcap/?full=%d%s%s", options->port, options->full,
                          options->tab ? "&tab=" : "", options->tab ? options->tab : "");
    struct endpoint endpoint = {0};
    bool ok = endpoint_parse(&endpoint, url, err) && http_get(&endpoint, wait, response, err);
    endpoint_free(&endpoint);
    free(url);
    return ok || error_context(err, "no answer from a dev server at localhost:%d (see --port)",
                               options->port);
}

/* Without the plugin, Vite answers any path with the app's page. */
static bool is_from_plugin(const struct http_response *response)
{
    for (size_t i = 0; i < response->headers.count; i++) {
        if (strcasecmp(response->headers.items[i].name, "Tabcap-Peek") == 0)
            return true;
    }
    return false;
}

static bool print_summary(const struct http_response *response, int port, struct error *err)
{
    const char *text = buffer_text(&response->body);
    if (!is_from_plugin(response))
        return error_set(err, ERROR_BROWSER,
                         "the server at localhost:%d has no live endpoints: add peek() from the "
                         "npm package \"tabcap\" to the plugins in its Vite config",
                         port);
    if (response->status == 200) {
        print_text("%s", text);
        return true;
    }
    int length = (int)strlen(text);
    length -= length > 0 && text[length - 1] == '\n';
    enum error_code code = response->status == 504  ? ERROR_TIMEOUT
                           : response->status < 500 ? ERROR_USAGE
                                                    : ERROR_BROWSER;
    return error_set(err, code, "%.*s%s", length, text,
                     response->status == 409 ? "\nHere that is --tab ID." : "");
}

static bool run_peek(const struct invocation *call, struct error *err)
{
    const struct peek_options *options = invocation_options(call, &peek_options);
    if (options->tab && !is_tab_id(options->tab))
        return error_set(err, ERROR_USAGE, "--tab takes an id from the list of tabs, not \"%s\"",
                         options->tab);
    struct wait wait = {clock_now_us() + ANSWER_US, call->progress.cancel};
    struct http_response response = {0};
    bool ok = fetch_summary(options, wait, &response, err) &&
              print_summary(&response, options->port, err);
    http_response_free(&response);
    return ok;
}

const struct command peek_commands[] = {
    {"peek",
     "",
     0,
     0,
     "a summary of the tab that is open on a dev server",
     run_peek,
     {&peek_options}},
    {0},
};
