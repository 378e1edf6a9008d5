#include "capture/page/emulation.h"

#include <string.h>

#include "capture/app/app.h"
#include "capture/page/condition_options.h"
#include "capture/page/devices.h"
#include "util/json_write.h"
#include "util/text.h"

#define THROTTLE_NETWORK "Network.emulateNetworkConditionsByRule"

/* The presets of Chrome DevTools, in milliseconds and bytes a second. */
static const struct {
    double latency;
    double download;
    double upload;
    const char *connection;
} networks[] = {
    [NETWORK_ONLINE] = {0, -1, -1},
    [NETWORK_OFFLINE] = {0, 0, 0, "none"},
    [NETWORK_3G] = {2000, 50000, 50000, "cellular3g"},
    [NETWORK_SLOW_4G] = {562.5, 180000, 84375, "cellular4g"},
    [NETWORK_FAST_4G] = {165, 1012500, 168750, "cellular4g"},
};

/* Each of these writes a command's parameters, or nothing where the browser's own state will do. */

static void write_metrics(struct buffer *out, const struct emulation *emulation)
{
    const struct page_options *options = &emulation->options;
    const struct device *device = device_of(options);
    if (options->attach && !device && !options->viewport_given)
        return;
    struct dimensions size = options->viewport;
    bool is_mobile = device && device->is_mobile;
    bool is_upright = size.height >= size.width;
    json_write(out, "width:%d,height:%d,screenWidth:%d,screenHeight:%d,", size.width, size.height,
               size.width, size.height);
    json_write(out, "deviceScaleFactor:%f,mobile:%i", options->device_scale_factor, is_mobile);
    if (is_mobile)
        json_write(out, ",screenOrientation:{type:%s,angle:%d}",
                   is_upright ? "portraitPrimary" : "landscapePrimary", is_upright ? 0 : 90);
}

static void write_touch(struct buffer *out, const struct emulation *emulation)
{
    if (emulation->options.touch)
        json_write(out, "enabled:true,maxTouchPoints:5");
}

static void write_user_agent(struct buffer *out, const struct emulation *emulation)
{
    const struct page_options *options = &emulation->options;
    const char *locale = options->locale && *options->locale ? options->locale : NULL;
    if (!options->device && !locale)
        return;
    device_write_user_agent(out, device_of(options), emulation->product);
    if (!locale)
        return;
    int language = (int)strcspn(locale, "-");
    char *list =
        locale[language] ? xasprintf("%s,%.*s", locale, language, locale) : xstrdup(locale);
    json_write(out, ",acceptLanguage:%s", list);
    free(list);
}

static void write_locale(struct buffer *out, const struct emulation *emulation)
{
    if (emulation->options.locale && *emulation->options.locale)
        json_write(out, "locale:%s", emulation->options.locale);
}

static void write_timezone(struct buffer *out, const struct emulation *emulation)
{
    if (emulation->options.timezone)
        json_write(out, "timezoneId:%s", emulation->options.timezone);
}

static void write_media(struct buffer *out, const struct emulation *emulation)
{
    static const char *const schemes[] = {
        [COLOR_SCHEME_SYSTEM] = "", [COLOR_SCHEME_LIGHT] = "light", [COLOR_SCHEME_DARK] = "dark"};
    const struct page_options *options = &emulation->options;
    if (options->color_scheme || options->reduced_motion)
        json_write(out,
                   "features:[{name:'prefers-color-scheme',value:%s},"
                   "{name:'prefers-reduced-motion',value:%s}]",
                   schemes[options->color_scheme], options->reduced_motion ? "reduce" : "");
}

static void write_position(struct buffer *out, const struct emulation *emulation)
{
    struct position position;
    if (conditions_read_position(emulation->options.geolocation, &position, NULL))
        json_write(out, "latitude:%f,longitude:%f,accuracy:%f", position.latitude,
                   position.longitude, position.accuracy_m);
}

static void write_cpu(struct buffer *out, const struct emulation *emulation)
{
    if (emulation->options.cpu_throttle > 1)
        json_write(out, "rate:%f", emulation->options.cpu_throttle);
}

static void write_speed(struct buffer *out, enum network_profile network)
{
    json_write(out, "offline:%i,latency:%f,downloadThroughput:%f,uploadThroughput:%f",
               network == NETWORK_OFFLINE, networks[network].latency, networks[network].download,
               networks[network].upload);
    if (networks[network].connection)
        json_write(out, ",connectionType:%s", networks[network].connection);
}

static void write_network_rules(struct buffer *out, const struct emulation *emulation)
{
    /* A run's script and the module that it imports from us are no part of the page's traffic. */
    static const char *const ours[] = {
        "*://*:*/*" SCRIPT_URL_MARK "*",
        "*://*:*/*\\?*" SCRIPT_URL_MARK "*",
        "*://*:*" APP_RESERVED_PATH "*",
        "*://*:*/*__x00__tabcap",
    };
    enum network_profile network = emulation->options.network;
    if (network == NETWORK_ONLINE)
        return;
    json_write(out, "emulateOfflineServiceWorker:%i,matchedNetworkConditions:[",
               network == NETWORK_OFFLINE);
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        json_write(out, "{urlPattern:%s,", ours[i]);
        write_speed(out, NETWORK_ONLINE);
        json_write(out, "},");
    }
    json_write(out, "{urlPattern:'',");
    write_speed(out, network);
    json_write(out, "}]");
}

static void write_network_state(struct buffer *out, const struct emulation *emulation)
{
    if (emulation->options.network != NETWORK_ONLINE)
        write_speed(out, emulation->options.network);
}

enum reach {
    WINDOWS,
    DOCUMENTS, /* windows, and the frames of other sites */
    ALL,       /* workers too */
};

static const struct command {
    const char *method;
    enum reach reach;
    void (*write)(struct buffer *out, const struct emulation *emulation);
    const char *undoing;        /* the parameters that end its effect */
    const char *undoing_method; /* NULL for the same */
} commands[] = {
    {"Emulation.setDeviceMetricsOverride", WINDOWS, write_metrics, "{}",
     "Emulation.clearDeviceMetricsOverride"},
    {"Emulation.setTouchEmulationEnabled", DOCUMENTS, write_touch, "{\"enabled\":false}"},
    {"Network.setUserAgentOverride", ALL, write_user_agent, "{\"userAgent\":\"\"}"},
    {"Emulation.setLocaleOverride", ALL, write_locale, "{}"},
    {"Emulation.setTimezoneOverride", ALL, write_timezone, "{\"timezoneId\":\"\"}"},
    {"Emulation.setEmulatedMedia", DOCUMENTS, write_media, "{\"features\":[]}"},
    {"Emulation.setGeolocationOverride", WINDOWS, write_position, "{}",
     "Emulation.clearGeolocationOverride"},
    {"Emulation.setCPUThrottlingRate", DOCUMENTS, write_cpu, "{\"rate\":1}"},
    {THROTTLE_NETWORK, ALL, write_network_rules, "{\"matchedNetworkConditions\":[]}"},
    {"Network.overrideNetworkState", ALL, write_network_state,
     "{\"offline\":false,\"latency\":0,\"downloadThroughput\":-1,\"uploadThroughput\":-1}"},
};

static bool reaches(const struct command *command, const char *type)
{
    if (text_equals(type, "page"))
        return true;
    return text_equals(type, "iframe") ? command->reach != WINDOWS
                                       : command->reach == ALL && text_ends_with(type, "worker");
}

bool emulation_send(const struct emulation *after, const struct emulation *before,
                    const struct cdp_session *session, const char *type)
{
    bool has_sent = false;
    for (const struct command *command = commands; command < commands + COUNT_OF(commands);
         command++) {
        if (!reaches(command, type))
            continue;
        struct buffer had = {0};
        struct buffer wanted = {0};
        if (before)
            command->write(&had, before);
        command->write(&wanted, after);
        bool differs = !text_equals(buffer_text(&had), buffer_text(&wanted));
        if (differs && wanted.size)
            cdp_send(session, command->method, "{%p}", wanted.data);
        else if (differs)
            cdp_send(session, command->undoing_method ?: command->method, "%p", command->undoing);
        has_sent |= differs;
        buffer_free(&wanted);
        buffer_free(&had);
    }
    return has_sent;
}

bool emulation_try_network(enum network_profile network, const struct cdp_session *session,
                           struct wait wait, struct error *err)
{
    struct buffer params = {0};
    write_network_rules(&params, &(struct emulation){.options.network = network});
    bool ok = cdp_call(session, wait, NULL, err, THROTTLE_NETWORK, "{%p}", buffer_text(&params));
    buffer_free(&params);
    return ok;
}
