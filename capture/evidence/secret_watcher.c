/* The secrets that only a live page shows: the HAR is written without its credentials. */
#include <string.h>

#include "capture/evidence/event_collector.h"
#include "util/text.h"

#define COOKIES_WAIT_US (2 * SECOND_US)

/* While "open-sesame" is typed the field holds "open" too, which is no reason to mask that word. */
void event_collector_take_password(struct event_collector *collector, const char *name,
                                   const char *value)
{
    const char *last = collector->password.value;
    if (text_equals(value, last))
        return;
    if (last && text_starts_with(value, last))
        secrets_add(&collector->secrets, (struct secret){"", last, SECRET_LIKELY});
    else if (last)
        secrets_add(&collector->secrets,
                    (struct secret){collector->password.name, last, SECRET_CERTAIN});
    xstrset(&collector->password.name, name);
    xstrset(&collector->password.value, value);
}

void event_collector_on_headers(void *context, const struct cdp_event *event)
{
    static const char *const places[] = {"headers", "request.headers", "response.headers",
                                         "redirectResponse.headers"};
    struct event_collector *collector = context;
    /* The HAR has this too, but may fail to be saved. */
    const char *url = json_string(event->params, "request.url", "");
    secrets_find_in_text(&collector->secrets, url, strlen(url));
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const cJSON *headers = json_get(event->params, places[i]);
        const cJSON *header;
        cJSON_ArrayForEach (header, headers) {
            if (header->string && cJSON_IsString(header))
                secrets_find_in_header(&collector->secrets, header->string, header->valuestring);
        }
    }
}

/* For those that a script has set and no request has carried. */
void event_collector_read_cookies(struct event_collector *collector)
{
    struct cdp_session window = page_session(collector->page);
    cJSON *result;
    cdp_call(&window, wait_for(COOKIES_WAIT_US), &result, NULL, "Network.getCookies", "{}");
    const cJSON *cookies = json_get(result, "cookies");
    const cJSON *cookie;
    cJSON_ArrayForEach (cookie, cookies)
        secrets_add_cookie(&collector->secrets, json_string(cookie, "name", ""),
                           json_string(cookie, "value", ""));
    cJSON_Delete(result);
}
