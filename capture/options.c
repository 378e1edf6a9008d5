#include "capture/options.h"

#include "capture/condition_rows.h"
#include "heap/leaks.h"

#define RUN(field) offsetof(struct run_options, field)
#define SHARED(field) offsetof(struct shared_options, field)

static const struct option page_rows[] = {
    {"root", OPTION_PATH, PAGE(root), "DIR",
     "the app: a Vite project, or any folder of files (default: here)", .rival = "url"},
    {"config", OPTION_PATH, PAGE(config), "FILE", "the Vite config to use"},
    {"url", OPTION_TEXT, PAGE(url), "URL", "a running site, instead of --root", .rival = "root"},
    {"path", OPTION_TEXT, PAGE(path), "PATH", "the route to open, such as /scene"},
    CONDITION_ROWS,
    {"routes", OPTION_PATH, PAGE(routes), "FILE",
     "mock requests from the first one on: a JSON list of what \"tabcap route\" takes"},
    {"replay-har", OPTION_PATH, PAGE(replay_har), "FILE",
     "answer every request from this HAR, and let none go out"},
    {"init-script", OPTION_LIST, PAGE(init_scripts), "FILE",
     "JavaScript to run before the page's own, in every frame and worker; repeatable"},
    {"headed", OPTION_FLAG, PAGE(headed), .help = "show the browser's window"},
    {"gpu", OPTION_FLAG, PAGE(gpu), .help = "use the GPU, if there is one", "on"},
    {"browser-path", OPTION_PATH, PAGE(browser_path), "FILE",
     "the Chromium or Chrome to start (default: from PATH)"},
    {"browser-arg", OPTION_LIST, PAGE(browser_args), "ARG", "a flag for the browser; repeatable"},
    {"browser-ws-endpoint", OPTION_TEXT, PAGE(browser_ws_endpoint), "URL",
     "use a running browser, by its CDP endpoint: ws://, wss:// or http://host:port"},
    {"browser-header", OPTION_LIST, PAGE(browser_headers), "HEADER",
     "\"Name: value\" to send to that endpoint; repeatable"},
    {"browser-expose-network", OPTION_TEXT, PAGE(browser_expose_network), "RULES",
     "the hosts that this machine fetches for that browser, such as '<loopback>'"},
    {"attach", OPTION_TEXT, PAGE(attach), "TEXT",
     "use a tab of that browser as it is: the one with TEXT in its URL or title",
     .value_optional = true},
    {"storage-state", OPTION_PATH, PAGE(storage_state), "FILE",
     "start with these cookies and local storage, in Playwright's format"},
    {"save-storage-state", OPTION_PATH, PAGE(save_storage_state), "FILE",
     "save cookies and local storage when the page closes"},
    {"http-credentials", OPTION_TEXT, PAGE(http_credentials), "USER:PASSWORD",
     "the answer when the page's own origin asks for a password"},
    {"ignore-https-errors", OPTION_FLAG, PAGE(ignore_https_errors),
     .help = "accept any certificate, not only on loopback"},
    {"download-dir", OPTION_PATH, PAGE(download_dir), "DIR",
     "keep downloads here (default: in the cache folder, for a week)"},
    {0},
};

static const struct option condition_rows[] = {CONDITION_ROWS, {0}};

static const struct option run_rows[] = {
    {"duration", OPTION_SECONDS, RUN(duration_us), "SECONDS",
     "last at least this long; the script is then optional"},
    {"evidence", OPTION_PATH, RUN(evidence), "DIR",
     "save a redacted bundle with a report, in a folder or a .zip file"},
    {"evidence-sources", OPTION_FLAG, RUN(evidence_sources),
     .help = "keep the original source of source maps in a bundle"},
    {"record", OPTION_PATH, RUN(record), "FILE", "record a video with the tab's sound"},
    {"record-fps", OPTION_INTEGER, RUN(record_fps), "N", "the video's frame rate", "60", .min = 1,
     .max = 240},
    {"record-scale", OPTION_NUMBER, RUN(record_scale), "N",
     "the video's pixels to a CSS pixel; with --device, that device's, up to 2", "1", .min = 0.25,
     .max = 4, .given_offset = RUN(record_scale_given)},
    {"record-audio", OPTION_FLAG, RUN(record_audio),
     .help = "include the sound; in a browser that tabcap did not start, only if this is given",
     "on", .given_offset = RUN(record_audio_given)},
    {"record-quality", OPTION_CHOICE, RUN(record_quality), "LEVEL", "the picture's quality",
     "medium", .choices = (const char *const[]){"low", "medium", "high", "lossless", NULL}},
    {"record-cursor", OPTION_FLAG, RUN(record_cursor),
     .help = "draw the pointer, clicks and keys into the video, as a bundle does"},
    {"record-keys", OPTION_FLAG, RUN(record_keys), .help = "draw the keys along with the pointer",
     "on"},
    {"mask", OPTION_LIST, RUN(masks), "SELECTOR",
     "cover these elements in the video and screenshots; repeatable"},
    {"screenshot", OPTION_PATH, RUN(screenshot), "FILE",
     "save the full page as a PNG after the script"},
    {"cpu-profile", OPTION_PATH, RUN(cpu_profile), "FILE", "save V8's CPU profile"},
    {"performance-trace", OPTION_PATH, RUN(performance_trace), "FILE",
     "save a performance trace, gzipped if the name ends in .gz"},
    {"heap-snapshot", OPTION_PATH, RUN(heap_snapshot), "FILE",
     "save the heap after the script: decoded for jq, or raw if the name ends in .heapsnapshot"},
    {"heap-min-retained", OPTION_BYTES, RUN(heap_min_retained_bytes), "SIZE",
     "leave nodes that retain less out of a decoded heap"},
    {"heap-workers", OPTION_FLAG, RUN(heap_workers),
     .help = "also save the heaps of workers and of other sites' frames, beside --heap-snapshot"},
    {"find-leaks", OPTION_FLAG, RUN(find_leaks),
     .help = "repeat the script and report what grows every time; exits 1 on a leak"},
    {"leak-repetitions", OPTION_INTEGER, RUN(leak_repetitions), "N",
     "how often --find-leaks repeats the script after its warm-up", "7", .min = LEAK_MIN_SNAPSHOTS,
     .max = LEAK_MAX_SNAPSHOTS},
    {"leak-extra-repetitions", OPTION_INTEGER, RUN(leak_extra_repetitions), "N",
     "the most further repetitions in which --find-leaks lets a cache fill", "160", .max = 100000},
    {"capture-load", OPTION_FLAG, RUN(capture_load),
     .help = "start capturing before the page loads, not after"},
    {0},
};

static const struct option shared_rows[] = {
    {"timeout", OPTION_SECONDS, SHARED(timeout_us), "SECONDS",
     "the most that loading and the script may take", "600"},
    {"network-trace", OPTION_PATH, SHARED(network_trace), "FILE",
     "save the page's requests as a HAR"},
    {"coverage", OPTION_PATH, SHARED(coverage), "FILE",
     "save which JavaScript and CSS the page used, from its load on"},
    {"redact", OPTION_FLAG, SHARED(redact), .help = "mask secrets in a bundle or a HAR", "on"},
    {"secret-env", OPTION_LIST, SHARED(secret_env), "NAME",
     "a variable whose value is a secret too; repeatable"},
    {0},
};

const struct option_group page_option_group = {"Page", page_rows, sizeof(struct page_options),
                                               true};
const struct option_group condition_option_group = {"Conditions", condition_rows,
                                                    sizeof(struct page_options)};
const struct option_group run_option_group = {"Run", run_rows, sizeof(struct run_options), true};
const struct option_group shared_option_group = {"Run", shared_rows, sizeof(struct shared_options),
                                                 true};
