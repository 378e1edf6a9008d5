#include "capture/page/routes_file.h"

#include <string.h>

#include "util/files.h"
#include "util/text.h"

#define LIMIT_BYTES ((size_t)64 << 20)

static bool read_member(struct option_values *values, const cJSON *member, struct error *err)
{
    const struct option *row = option_find(values->group, member->string);
    if (row)
        return option_set_json(values, row, member, member->string, err);
    if (text_equals(member->string, "type"))
        return text_equals(cJSON_GetStringValue(member), "route") ||
               error_set(err, ERROR_USAGE, "its type can only be \"route\"");
    return text_equals(member->string, "url") ||
           error_set(err, ERROR_USAGE,
                     "a route has no \"%s\", only url, status, body, file, header, delay, abort, "
                     "method and times",
                     member->string);
}

static struct route *read_route(const cJSON *json, const char *folder, struct error *err)
{
    const char *url = json_string(json, "url", NULL);
    bool ok =
        url || error_set(err, ERROR_USAGE,
                         "a route is an object such as {\"url\": \"/api/*\", \"status\": 503}");
    struct option_values values;
    option_values_init(&values, &route_option_group);
    for (const cJSON *member = json->child; ok && member; member = member->next)
        ok = read_member(&values, member, err);
    struct route *route = ok ? route_new(url, values.fields, folder, err) : NULL;
    option_values_free(&values);
    return route;
}

static bool read_routes(struct route_list *list, const cJSON *json, const char *folder,
                        struct error *err)
{
    if (!cJSON_IsArray(json))
        return error_set(err, ERROR_USAGE, "%s",
                         json_get(json, "log") ? "it is a HAR: use --replay-har"
                                               : "it must be a JSON array of routes");
    const cJSON *item;
    cJSON_ArrayForEach (item, json) {
        struct route *route = read_route(item, folder, err);
        if (!route)
            return error_context(err, "route %zu", list->count + 1);
        VECTOR_PUSH(list, route);
    }
    return true;
}

bool routes_file_read(struct route_list *list, const char *path, struct error *err)
{
    const char *slash = strrchr(path, '/');
    char *folder = slash ? xstrndup(path, (size_t)(slash - path)) : NULL;
    struct buffer text = {0};
    cJSON *json = NULL;
    bool ok = files_read_text(path, LIMIT_BYTES, &text, err);
    if (ok) {
        buffer_putc(&text, '\n');
        json = json_parse(text.data, text.size);
        ok = ((json || json_check_syntax(text.data, text.size, err)) &&
              read_routes(list, json, folder, err)) ||
             error_context(err, "--routes %s", files_input_name(path));
    }
    cJSON_Delete(json);
    buffer_free(&text);
    free(folder);
    return ok;
}
