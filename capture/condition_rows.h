/* The rows that the page's options and "tabcap emulate" share. Both fill a struct page_options. */
#pragma once

#include "capture/options.h"

#define PAGE(field) offsetof(struct page_options, field)
#define CHOICES(...)                 \
    .choices = (const char *const[]) \
    {                                \
        __VA_ARGS__, NULL            \
    }

/* clang-format off */
#define CONDITION_ROWS                                                                             \
    {"device", OPTION_CHOICE, PAGE(device), "NAME",                                                \
     "emulate its size, scale, touch screen and user agent",                                       \
     CHOICES("none", "phone", "tablet", "desktop", "iphone-se", "iphone-15", "ipad", "pixel-7",    \
             "galaxy-s24", "moto-g-power")},                                                       \
    {"viewport", OPTION_DIMENSIONS, PAGE(viewport), "WxH", "the page's size in CSS pixels",        \
     "1280x720", .min = 16, .max = 8192, .given_offset = PAGE(viewport_given)},                    \
    {"device-scale-factor", OPTION_NUMBER, PAGE(device_scale_factor), "N",                         \
     "device pixels to a CSS pixel", "1", .min = 0.25, .max = 8,                                   \
     .given_offset = PAGE(device_scale_factor_given)},                                             \
    {"touch", OPTION_FLAG, PAGE(touch), .help = "give the page a touch screen",                    \
     .given_offset = PAGE(touch_given)},                                                           \
    {"cpu-throttle", OPTION_NUMBER, PAGE(cpu_throttle), "N",                                       \
     "make the page's main threads N times slower", "1", .min = 1, .max = 100},                    \
    {"network", OPTION_CHOICE, PAGE(network), "SPEED", "slow the network down, or cut it off",     \
     CHOICES("online", "offline", "3g", "slow-4g", "fast-4g")},                                    \
    {"color-scheme", OPTION_CHOICE, PAGE(color_scheme), "SCHEME", "what the user prefers",         \
     CHOICES("system", "light", "dark")},                                                          \
    {"reduced-motion", OPTION_FLAG, PAGE(reduced_motion), .help = "the user prefers less motion"}, \
    {"locale", OPTION_TEXT, PAGE(locale), "TAG", "the user's language and formats, such as de-DE"},\
    {"timezone", OPTION_TEXT, PAGE(timezone), "ZONE", "the time zone, such as Asia/Tokyo"},        \
    {"geolocation", OPTION_TEXT, PAGE(geolocation), "LAT,LON",                                     \
     "the user's position in degrees, which the page may then read"},                              \
    {"grant", OPTION_LIST, PAGE(grants), "PERMISSION",                                             \
     "allow this without asking, such as notifications or clipboard-read; repeatable"},            \
    {"header", OPTION_LIST, PAGE(headers), "HEADER",                                               \
     "\"Name: value\" to send to the page's own origin, and no other; repeatable"}
/* clang-format on */
