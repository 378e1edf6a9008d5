#include "capture/page/devices.h"

#include <string.h>

#include "util/json_write.h"

struct device_system {
    const char *user_agent_start;
    const char *user_agent_end; /* after Chrome's version; NULL for Safari, which has no hints */
    const char *navigator_platform;
    const char *platform;
    const char *platform_version;
    bool is_phone;
};

#define WEBKIT " AppleWebKit/537.36 (KHTML, like Gecko)"
#define SAFARI " AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1"
/* Chrome names this system on every Android device. Only the client hints tell the real one. */
#define ANDROID "Mozilla/5.0 (Linux; Android 10; K)" WEBKIT

static const struct device_system android_phone = {
    ANDROID, "Mobile Safari/537.36", "Linux armv81", "Android", "15.0.0", .is_phone = true};
static const struct device_system android_tablet = {ANDROID, "Safari/537.36", "Linux armv81",
                                                    "Android", "15.0.0"};
static const struct device_system desktop = {"Mozilla/5.0 (X11; Linux x86_64)" WEBKIT,
                                             "Safari/537.36", "Linux x86_64", "Linux", ""};
static const struct device_system iphone = {
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X)" SAFARI, NULL, "iPhone"};
static const struct device_system ipad = {"Mozilla/5.0 (iPad; CPU OS 18_5 like Mac OS X)" SAFARI,
                                          NULL, "iPad"};

static const struct device devices[] = {
    [DEVICE_PHONE] = {{390, 844}, 3, true, &android_phone, "Phone"},
    [DEVICE_TABLET] = {{820, 1180}, 2, true, &android_tablet, "Tablet"},
    [DEVICE_DESKTOP] = {{1440, 900}, 1, false, &desktop, ""},
    [DEVICE_IPHONE_SE] = {{375, 667}, 2, true, &iphone},
    [DEVICE_IPHONE_15] = {{393, 852}, 3, true, &iphone},
    [DEVICE_IPAD] = {{820, 1180}, 2, true, &ipad},
    [DEVICE_PIXEL_7] = {{412, 915}, 2.625, true, &android_phone, "Pixel 7"},
    [DEVICE_GALAXY_S24] = {{360, 780}, 3, true, &android_phone, "SM-S921B"},
    [DEVICE_MOTO_G_POWER] = {{412, 823}, 1.75, true, &android_phone, "moto g power (2022)"},
};

const struct device *device_of(const struct page_options *options)
{
    return options->device == DEVICE_NONE ? NULL : &devices[options->device];
}

void device_fill_options(struct page_options *options)
{
    const struct device *device = device_of(options);
    if (device && !options->viewport_given)
        options->viewport = device->viewport;
    if (device && !options->device_scale_factor_given)
        options->device_scale_factor = device->scale;
    if (device && !options->touch_given)
        options->touch = device->is_mobile;
}

static void write_client_hints(struct buffer *out, const struct device *device, const char *version)
{
    const struct device_system *system = device->system;
    json_write(out, ",userAgentMetadata:{brands:[{brand:'Chromium',version:%.*s}],",
               (int)strcspn(version, "."), version);
    json_write(out, "fullVersionList:[{brand:'Chromium',version:%s}],fullVersion:%s,", version,
               version);
    json_write(out, "platform:%s,platformVersion:%s,architecture:%s,model:%s,mobile:%i}",
               system->platform, system->platform_version, device->is_mobile ? "" : "x86",
               device->model, system->is_phone);
}

void device_write_user_agent(struct buffer *out, const struct device *device, const char *product)
{
    if (!device) {
        json_write(out, "userAgent:''");
        return;
    }
    const struct device_system *system = device->system;
    const char *version = strchr(product, '/') ? strchr(product, '/') + 1 : "0.0.0.0";
    char *user_agent = system->user_agent_end
                           ? xasprintf("%s Chrome/%.*s.0.0.0 %s", system->user_agent_start,
                                       (int)strcspn(version, "."), version, system->user_agent_end)
                           : xstrdup(system->user_agent_start);
    json_write(out, "userAgent:%s,platform:%s", user_agent, system->navigator_platform);
    if (system->user_agent_end)
        write_client_hints(out, device, version);
    free(user_agent);
}
