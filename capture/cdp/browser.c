#include "capture/cdp/browser.h"

#include <string.h>
#include <unistd.h>

#include "capture/cdp/browser_program.h"
#include "capture/cdp/closed_network.h"
#include "capture/cdp/playwright.h"
#include "capture/cdp/remote.h"
#include "util/files.h"
#include "util/platform.h"
#include "util/process.h"
#include "util/text.h"

struct browser {
    struct process process;
    struct cdp *cdp;
    char *log_path;
    char *remote_name;
    char *version;
};

static const char *const fixed_flags[] = {
    "--remote-debugging-pipe",
    /* Nothing calls home, and nothing asks questions. */
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-domain-reliability",
    "--disable-client-side-phishing-detection",
    "--disable-default-apps",
    "--disable-component-extensions-with-background-pages",
    "--disable-field-trial-config",
    "--disable-search-engine-choice-screen",
    "--metrics-recording-only",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    /* These two services have no switch to turn them off. Chromium refuses to connect to port 9. */
    "--gaia-url=http://127.0.0.1:9/",
    "--component-updater=url-source=http://127.0.0.1:9/",
    /* The page runs at full speed whether or not anyone looks at it. */
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    "--disable-popup-blocking",
    "--disable-back-forward-cache",
    "--allow-pre-commit-input",
    "--autoplay-policy=no-user-gesture-required",
    "--force-color-profile=srgb",
    /* Development servers sign their own certificates. */
    "--allow-insecure-localhost",
    /* WebGL on a machine without a GPU. Forcing SwiftShader for all drawing would halve the frame
     * rate. */
    "--enable-unsafe-swiftshader",
};

static const char *const virtual_clock_flags[] = {
    /* A frame begins as soon as it is asked for. */
    "--disable-frame-rate-limit",
    /* These would go on in real time: scrolling by a key or the wheel, and showing a large image
     * some frames after its place. */
    "--disable-smooth-scrolling",
    "--disable-checker-imaging",
};

static const char disabled_features[] =
    /* Services that call home, or change what the page gets. */
    "Translate,MediaRouter,DialMediaRouteProvider,OptimizationHints,HttpsUpgrades,"
    "AutofillServerCommunication,NetworkTimeServiceQuerying,PaintHolding,LensOverlay,"
    "GlobalMediaControls,"
    /* Renderers for the browser's own bars, and a spare one: a quarter of the time to start. */
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess";

/* The page has a mouse, ours, also on a machine that has none. */
static const char mouse_settings[] =
    "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";

static void add(struct string_list *argv, const char *flag)
{
    VECTOR_PUSH(argv, xstrdup(flag));
}

/* Chromium heeds only the last use of a flag that takes a list, so the user's list joins ours. */
static void add_user_flags(struct string_list *argv, const struct string_list *flags)
{
    struct {
        const char *flag;
        const char *ours;
        struct buffer theirs;
    } lists[] = {{"--disable-features=", disabled_features}, {"--blink-settings=", mouse_settings}};
    for (size_t i = 0; i < flags->count; i++) {
        size_t list = 0;
        while (list < COUNT_OF(lists) && !text_starts_with(flags->items[i], lists[list].flag))
            list++;
        if (list < COUNT_OF(lists))
            buffer_printf(&lists[list].theirs, ",%s", flags->items[i] + strlen(lists[list].flag));
        else
            add(argv, flags->items[i]);
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VECTOR_PUSH(
            argv, xasprintf("%s%s%s", lists[i].flag, lists[i].ours, buffer_text(&lists[i].theirs)));
        buffer_free(&lists[i].theirs);
    }
}

static void add_flags(struct string_list *argv, const struct page_options *options,
                      const char *folder)
{
    for (size_t i = 0; i < COUNT_OF(fixed_flags); i++)
        add(argv, fixed_flags[i]);
    VECTOR_PUSH(argv, xasprintf("--user-data-dir=%s/profile", folder));
    VECTOR_PUSH(argv, xasprintf("--window-size=%d,%d", options->viewport.width,
                                options->viewport.height + 144));
    if (!options->headed) {
        add(argv, "--headless");
        add(argv, "--hide-scrollbars");
    }
    add(argv, options->gpu ? "--enable-unsafe-webgpu" : "--disable-gpu");
    /* Headless Chromium leaves a GPU alone unless asked, and is slow if asked where there is none.
     */
    if (options->gpu && platform_has_gpu()) {
        add(argv, "--enable-gpu");
        add(argv, "--ignore-gpu-blocklist");
    }
    for (size_t i = 0; options->clock == CLOCK_KIND_VIRTUAL && i < COUNT_OF(virtual_clock_flags);
         i++)
        add(argv, virtual_clock_flags[i]);
    if (options->ignore_https_errors)
        add(argv, "--ignore-certificate-errors");
    if (geteuid() == 0)
        add(argv, "--no-sandbox");
    add_user_flags(argv, &options->browser_args);
    add(argv, "about:blank");
}

static bool start(struct browser *browser, const struct string_list *argv, const char *folder,
                  bool is_closed, struct error *err)
{
    int peer_fd;
    struct transport *pipe = pipe_transport_new(&peer_fd, err);
    if (!pipe)
        return false;
    browser->cdp = cdp_new_take(pipe, "the browser");
    char *temporary = xasprintf("TMPDIR=%s", folder);
    char *dumps = xasprintf("BREAKPAD_DUMP_LOCATION=%s", folder);
    char *path = is_closed ? closed_network_hide_programs(folder) : NULL;
    struct process_config config = {
        .argv = (const char *const *)argv->items,
        .environment = (const char *[]){temporary, dumps, path, NULL},
        .log_path = browser->log_path,
        .channel_fd = peer_fd,
    };
    bool ok = process_start(&browser->process, &config, err);
    close(peer_fd);
    free(path);
    free(dumps);
    free(temporary);
    return ok;
}

struct browser *browser_launch(const struct page_options *options, const char *folder,
                               struct error *err)
{
    char *program = browser_find_program(options->browser_path, err);
    if (!program)
        return NULL;
    struct string_list argv = {0};
    VECTOR_PUSH(&argv, program);
    add_flags(&argv, options, folder);
    VECTOR_PUSH(&argv, NULL);

    struct browser *browser = xalloc(sizeof *browser);
    browser->log_path = xasprintf("%s/browser.log", folder);
    if (!start(browser, &argv, folder, options->replay_har, err)) {
        browser_free(browser);
        browser = NULL;
    }
    string_list_free(&argv);
    return browser;
}

bool browser_await(struct browser *browser, struct wait wait, struct error *err)
{
    struct cdp_session root = cdp_session(browser->cdp, "");
    struct error failure = {0};
    cJSON *result;
    if (cdp_call(&root, wait, &result, &failure, "Browser.getVersion", "{}")) {
        browser->version = xstrdup(json_string(result, "product", "unknown"));
        cJSON_Delete(result);
        return true;
    }
    struct buffer last_words = {0};
    if (failure.code != ERROR_CANCELLED && browser->log_path)
        process_append_log(&last_words, browser->log_path);
    bool lacks_sandbox = strstr(buffer_text(&last_words), "No usable sandbox");
    error_set(err, failure.code, "starting the browser: %s%s%s", failure.message,
              lacks_sandbox ? " (\"tabcap doctor\" says how to give it a sandbox)" : "",
              buffer_text(&last_words));
    buffer_free(&last_words);
    return false;
}

static bool connect_external(struct browser *browser, const struct external_tab *tab,
                             struct wait wait, struct error *err)
{
    struct transport *pipe = pipe_transport_new_take(tab->browser_fd, err);
    browser->cdp = pipe ? cdp_new_take(pipe, "the page or its browser") : NULL;
    return pipe && browser_await(browser, wait, err);
}

static bool connect_playwright(struct browser *browser, const struct page_options *options,
                               const char *folder, struct wait wait, struct error *err)
{
    int peer_fd;
    struct transport *pipe = pipe_transport_new(&peer_fd, err);
    if (!pipe)
        return false;
    browser->cdp = cdp_new_take(pipe, "the bridge to the Playwright server");
    browser->log_path = xasprintf("%s/browser.log", folder);
    bool ok = playwright_start(&browser->process, options, folder, browser->log_path, peer_fd, err);
    close(peer_fd);
    return ok && browser_await(browser, wait, err);
}

static bool connect_endpoint(struct browser *browser, const struct page_options *options,
                             const char *folder, struct wait wait, struct error *err)
{
    struct error failure = {0};
    bool playwright = false;
    browser->cdp = remote_connect(options, wait, &browser->remote_name, &browser->version,
                                  &playwright, &failure);
    return playwright ? connect_playwright(browser, options, folder, wait, err)
                      : error_forward(err, &failure);
}

struct browser *browser_connect(const struct page_options *options, const char *folder,
                                struct wait wait, struct error *err)
{
    struct browser *browser = xalloc(sizeof *browser);
    if (options->external_tab ? connect_external(browser, options->external_tab, wait, err)
                              : connect_endpoint(browser, options, folder, wait, err))
        return browser;
    browser_free(browser);
    return NULL;
}

struct cdp *browser_cdp(const struct browser *browser)
{
    return browser->cdp;
}

const char *browser_version(const struct browser *browser)
{
    return browser->version;
}

void browser_free(struct browser *browser)
{
    if (!browser)
        return;
    /* The profile is thrown away, so there is nothing to shut down for. */
    process_end(&browser->process, wait_for(0));
    cdp_free(browser->cdp);
    free(browser->remote_name);
    free(browser->version);
    free(browser->log_path);
    free(browser);
}
