#include "capture/cdp/playwright.h"

#include <string.h>

#include "util/embed.h"
#include "util/files.h"
#include "util/json_write.h"
#include "util/outfile.h"

EMBED(playwright_host_source, "capture/cdp/playwright_host.mjs");
EMBED(playwright_bridge_source, "capture/npm/playwright_bridge.mjs");

static void write_list(struct buffer *json, const char *name, const struct string_list *list)
{
    json_write(json, ",%s:[", name);
    for (size_t i = 0; i < list->count; i++) {
        json_write_separator(json);
        json_write(json, "%s", list->items[i]);
    }
    json_write(json, "]");
}

/* A variable, since other users can read arguments, and the endpoint may hold a secret. */
static char *describe_task(const struct page_options *options)
{
    char *here = files_absolute(".");
    char *root = files_absolute(options->root ? options->root : ".");
    struct buffer task = {0};
    buffer_puts(&task, "TABCAP_BRIDGE=");
    json_write(&task, "{endpoint:%s,projects:[%s,%s],headless:%i,gpu:%i",
               options->browser_ws_endpoint, root, here, !options->headed, options->gpu);
    write_list(&task, "headers", &options->browser_headers);
    write_list(&task, "args", &options->browser_args);
    json_write(&task, "}");
    free(root);
    free(here);
    return buffer_release(&task);
}

bool playwright_start(struct process *process, const struct page_options *options,
                      const char *folder, const char *log_path, int channel_fd, struct error *err)
{
    char *node = files_find_program("node");
    if (!node)
        return error_set(err, ERROR_BROWSER,
                         "a Playwright server needs Node.js, and node is not on PATH");
    char *host = xasprintf("%s/cdp/playwright_host.mjs", folder);
    char *bridge = xasprintf("%s/npm/playwright_bridge.mjs", folder);
    char *task = describe_task(options);
    struct process_config config = {
        .argv = (const char *[]){node, host, NULL},
        .environment = (const char *[]){task, "NO_COLOR=1", NULL},
        .log_path = log_path,
        .channel_fd = channel_fd,
    };
    bool ok =
        outfile_save(host, playwright_host_source, strlen(playwright_host_source), err) &&
        outfile_save(bridge, playwright_bridge_source, strlen(playwright_bridge_source), err) &&
        process_start(process, &config, err);
    free(task);
    free(bridge);
    free(host);
    free(node);
    return ok;
}
