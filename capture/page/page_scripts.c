#include "capture/page/page_scripts.h"

#include <string.h>

#include "util/embed.h"
#include "util/platform.h"
#include "util/text.h"

EMBED(scroll_guard_source, "capture/page/scroll_guard.js");
EMBED(webgpu_canvas_source, "capture/page/webgpu_canvas.js");

/* We know only our own browser's machine, and a user who chooses how it draws knows better. */
static bool cannot_show_webgpu(const struct page_options *options)
{
    for (size_t i = 0; i < options->browser_args.count; i++) {
        if (strstr(options->browser_args.items[i], "--use-vulkan"))
            return false;
    }
    return options->gpu && !options->browser_ws_endpoint && !options->external_tab &&
           !platform_has_gpu();
}

static void add_to_documents(const struct cdp_session *session, const char *source)
{
    cdp_send(session, "Page.addScriptToEvaluateOnNewDocument", "{source:%s,runImmediately:true}",
             source);
}

void page_scripts_add(const struct cdp_session *session, const char *type,
                      const struct page_options *options)
{
    bool has_documents = text_equals(type, "page") || text_equals(type, "iframe");
    if (has_documents)
        add_to_documents(session, scroll_guard_source);
    if (has_documents && cannot_show_webgpu(options))
        add_to_documents(session, webgpu_canvas_source);
    else if (text_equals(type, "worker") && cannot_show_webgpu(options))
        cdp_send(session, "Runtime.evaluate", "{expression:%s}", webgpu_canvas_source);
}
