/* The options of a page, which last as long as it is open, and those of one run in it. The tables
 * in options.c say what each one means. */
#pragma once

#include "encode/video.h"
#include "util/option.h"

/* A tab of another program, such as a Playwright page. The engine treats it as an attached one. */
struct external_tab {
    int browser_fd; /* a pipe to its browser, which the engine closes */
    const char *tab_id;
    bool blank;        /* it is for the engine to serve the app, and load it there */
    struct cdp *owner; /* otherwise, it has scripts compiled by the tab's own server */
};

/* What "tabcap replay" knows of a HAR beyond its entries. */
struct replayed_bundle {
    const char *origin; /* at which the app was recorded */
    bool has_app;       /* --root or --url serves its files in place of that origin */
};

enum device_name {
    DEVICE_NONE,
    DEVICE_PHONE,
    DEVICE_TABLET,
    DEVICE_DESKTOP,
    DEVICE_IPHONE_SE,
    DEVICE_IPHONE_15,
    DEVICE_IPAD,
    DEVICE_PIXEL_7,
    DEVICE_GALAXY_S24,
    DEVICE_MOTO_G_POWER,
};

enum network_profile {
    NETWORK_ONLINE,
    NETWORK_OFFLINE,
    NETWORK_3G,
    NETWORK_SLOW_4G,
    NETWORK_FAST_4G,
};

enum color_scheme {
    COLOR_SCHEME_SYSTEM,
    COLOR_SCHEME_LIGHT,
    COLOR_SCHEME_DARK,
};

enum clock_kind {
    CLOCK_KIND_REAL,
    CLOCK_KIND_VIRTUAL,
};

struct page_options {
    char *root;
    char *config;
    char *url;
    char *path;

    /* The conditions, which "tabcap emulate" changes while the page is open. */
    enum device_name device;
    struct dimensions viewport;
    double device_scale_factor;
    bool touch;
    bool viewport_given, device_scale_factor_given, touch_given; /* or else a device sets them */
    double cpu_throttle;
    enum network_profile network;
    enum color_scheme color_scheme;
    bool reduced_motion;
    char *locale;
    char *timezone;
    char *geolocation;
    struct string_list grants;
    struct string_list headers; /* may hold secrets */

    char *routes;
    char *replay_har;
    const struct replayed_bundle *replayed_bundle; /* whose HAR that is; no option sets this */
    struct string_list init_scripts;
    enum clock_kind clock;
    int seed;
    bool seed_given;
    bool headed;
    bool gpu;
    char *browser_path;
    struct string_list browser_args;
    char *browser_ws_endpoint; /* may hold a secret, as may the headers */
    struct string_list browser_headers;
    char *browser_expose_network;
    char *attach; /* "" for any tab */
    char *storage_state;
    char *save_storage_state;
    char *http_credentials; /* a secret */
    bool ignore_https_errors;
    char *download_dir;
    const struct external_tab *external_tab; /* no option sets this; `attach` goes with it */
};

struct run_options {
    int64_t duration_us;
    char *record;
    int record_fps;
    double record_scale;
    bool record_scale_given;
    bool record_audio;
    bool record_audio_given;
    enum video_quality record_quality;
    char *screenshot;
    char *cpu_profile;
    char *performance_trace;
    char *heap_snapshot;
    int64_t heap_min_retained_bytes;
    bool heap_workers;
    bool find_leaks;
    int leak_repetitions;
    int leak_extra_repetitions;
    bool capture_load;
    char *evidence;
    bool evidence_sources;
    struct string_list evidence_without;
    int64_t keep_last_us;
    bool record_cursor;
    bool record_keys;
    struct string_list masks;
};

/* Options that mean something both to opening a page and to a run. */
struct shared_options {
    int64_t timeout_us;
    char *network_trace;
    char *coverage;
    bool redact;
    struct string_list secret_env;
    /* The values of those variables, if they are not this process's. Read as captures open. */
    const cJSON *environment;
};

extern const struct option_group page_option_group;
/* The rows of the page's group that are conditions, for the same struct. */
extern const struct option_group condition_option_group;
extern const struct option_group run_option_group;
extern const struct option_group shared_option_group;
