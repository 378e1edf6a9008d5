#include "capture/page/stored_cookies.h"

#include <strings.h>
#include <time.h>

#include "capture/page/storage_file.h"
#include "util/text.h"
#include "util/url.h"

#define APP_HOST "localhost"
#define OWN_HOST "127.0.0.1"

/* In lower case or not, with no leading dot. The caller frees it. */
static char *host_of(const cJSON *cookie)
{
    struct url url = url_split(json_string(cookie, "url", ""));
    const char *domain = json_string(cookie, "domain", url.host ? url.host : "");
    char *host = xstrdup(domain + (*domain == '.'));
    url_free(&url);
    return host;
}

static bool is_for(const cJSON *cookie, const char *host)
{
    char *own = host_of(cookie);
    bool same = strcasecmp(own, host) == 0;
    free(own);
    return same;
}

/* The cookie of `list` that is for `host`, and has the name and the path of `like`. */
static const cJSON *find(const cJSON *list, const cJSON *like, const char *host)
{
    const char *name = json_string(like, "name", "");
    const char *path = json_string(like, "path", "/");
    const cJSON *cookie;
    cJSON_ArrayForEach (cookie, list) {
        if (text_equals(json_string(cookie, "name", ""), name) &&
            text_equals(json_string(cookie, "path", "/"), path) && is_for(cookie, host))
            return cookie;
    }
    return NULL;
}

static const char *value_of(const cJSON *cookie)
{
    return json_string(cookie, "value", "");
}

/* One at a time: in a list, a single bad cookie fails them all, and is not named. Storage's
 * commands would mean the browser's default context, not the window's. */
static void set_cookie(const struct cdp_session *window, const cJSON *cookie, const char *domain,
                       struct cdp_request **last)
{
    struct buffer params = {0};
    storage_cookie_to_protocol(&params, cookie, domain);
    if (*last)
        cdp_abandon(*last);
    *last = cdp_begin(window, "Network.setCookie", "%p", params.data);
    buffer_free(&params);
}

static void note_missing(const cJSON *cookie, const char *host, struct log_queue *log_queue)
{
    double expires = json_number(cookie, "expires", -1);
    const char *reason = "the browser refused it";
    if (expires >= 0 && expires <= (double)time(NULL))
        reason = "it has expired";
    else if (text_equals(json_string(cookie, "sameSite", ""), "None") &&
             !json_bool(cookie, "secure"))
        reason = "sameSite None needs secure";
    log_queue_write(log_queue, LINE_NOTE, "the cookie \"%.100s\" of %.100s is not restored: %s",
                    json_string(cookie, "name", ""), host, reason);
}

bool stored_cookies_restore(const struct stored_cookies *stored, const struct cdp_session *window,
                            struct log_queue *log_queue, struct wait wait, struct error *err)
{
    struct cdp_request *last = NULL;
    const cJSON *cookie;
    /* The copies come first, so that the file's own cookies for that host win. */
    cJSON_ArrayForEach (cookie, stored->list) {
        if (stored->for_own_server && is_for(cookie, APP_HOST))
            set_cookie(window, cookie, OWN_HOST, &last);
    }
    cJSON_ArrayForEach (cookie, stored->list)
        set_cookie(window, cookie, NULL, &last);
    if (!last)
        return true;
    cdp_await(last, wait, NULL, NULL);
    cJSON *result;
    if (!cdp_call(window, wait, &result, err, "Network.getAllCookies", "{}"))
        return false;
    cJSON_ArrayForEach (cookie, stored->list) {
        char *host = host_of(cookie);
        if (!find(json_get(result, "cookies"), cookie, host))
            note_missing(cookie, host, log_queue);
        free(host);
    }
    cJSON_Delete(result);
    return true;
}

void stored_cookies_write(const struct stored_cookies *stored, const cJSON *all,
                          const cJSON *cookie, struct buffer *out)
{
    const char *domain = json_string(cookie, "domain", "");
    const char *other_host = is_for(cookie, APP_HOST)   ? OWN_HOST
                             : is_for(cookie, OWN_HOST) ? APP_HOST
                                                        : NULL;
    const cJSON *original =
        stored->for_own_server && other_host ? find(stored->list, cookie, APP_HOST) : NULL;
    const cJSON *own_original = original ? find(stored->list, cookie, OWN_HOST) : NULL;
    bool were_same = !own_original || text_equals(value_of(own_original), value_of(original));
    /* One that the page has not changed becomes what the page made of its copy. */
    if (original && text_equals(value_of(cookie), value_of(original))) {
        const cJSON *copy = find(all, cookie, other_host);
        cookie = !copy || were_same ? copy : cookie;
    }
    if (cookie)
        storage_cookie_from_protocol(out, cookie, domain);
}
