#include "capture/page/route.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "capture/app/static_files.h"
#include "capture/net/http_header.h"
#include "capture/page/cors.h"
#include "util/files.h"
#include "util/json_value.h"
#include "util/json_write.h"
#include "util/text.h"

/* As base64 it must fit into one message of the protocol, which Chromium limits to 100 MiB. */
#define BODY_LIMIT_BYTES ((size_t)64 << 20)
#define FIELD(name) offsetof(struct route_options, name)

const struct option_group route_option_group = {
    .title = "Route",
    .size = sizeof(struct route_options),
    .rows =
        (const struct option[]){
            {"status", OPTION_INTEGER, FIELD(status), "N", "answer with this status (default: 200)",
             .min = 200, .max = 599},
            {"body", OPTION_TEXT, FIELD(body), "TEXT", "answer with this text", .takes_json = true},
            {"file", OPTION_PATH, FIELD(file), "FILE", "answer with this file"},
            {"header", OPTION_LIST, FIELD(headers), "HEADER",
             "\"Name: value\" of the answer; repeatable"},
            {"delay", OPTION_MILLISECONDS, FIELD(delay_us), "MS",
             "hold the request this long first; alone, it then goes to the server",
             .takes_zero = true},
            {"abort", OPTION_FLAG, FIELD(abort), .help = "fail the request, as a network would"},
            {"method", OPTION_TEXT, FIELD(method), "METHOD", "only for this method, such as POST"},
            {"times", OPTION_INTEGER, FIELD(times), "N", "only for the next N requests", .min = 1,
             .max = 1e9},
            {0},
        },
};

static bool answers(const struct route_options *options)
{
    return options->status || options->body || options->file || options->headers.count;
}

static bool check_options(const struct route_options *options, struct error *err)
{
    if (options->body && options->file)
        return error_set(err, ERROR_USAGE, "give --body or --file, not both");
    if (options->abort && answers(options))
        return error_set(err, ERROR_USAGE,
                         "--abort gives no answer, so it goes with none of --status, --body, "
                         "--file and --header");
    if (!options->abort && !answers(options) && !options->delay_us)
        return error_set(err, ERROR_USAGE,
                         "say what the route does: --status, --body, --file, --delay or --abort");
    if (options->method && !http_is_token(options->method, strlen(options->method)))
        return error_set(err, ERROR_USAGE, "--method must be one method, such as POST, not \"%s\"",
                         options->method);
    for (size_t i = 0; i < options->headers.count; i++) {
        if (!http_header_check(options->headers.items[i], "--header", err))
            return false;
    }
    return true;
}

static bool is_json(const char *text)
{
    cJSON *value = json_parse_copy(text);
    bool is_container = cJSON_IsObject(value) || cJSON_IsArray(value);
    cJSON_Delete(value);
    return is_container;
}

static bool read_body(struct route *route, const struct route_options *options, const char *folder,
                      struct error *err)
{
    if (!options->file) {
        buffer_puts(&route->body, options->body ? options->body : "");
        route->content_type = is_json(buffer_text(&route->body)) ? "application/json" : NULL;
        return true;
    }
    char *path = folder && *options->file != '/' ? xasprintf("%s/%s", folder, options->file)
                                                 : xstrdup(options->file);
    route->content_type = static_files_type(path);
    bool ok = (files_is_regular(path) ||
               error_set(err, ERROR_USAGE, "--file: there is no file at %s", path)) &&
              files_read(path, BODY_LIMIT_BYTES, &route->body, err);
    free(path);
    return ok;
}

struct route *route_new(const char *url, const struct route_options *options, const char *folder,
                        struct error *err)
{
    struct route *route = xalloc(sizeof *route);
    *route = (struct route){.url = xstrdup(url),
                            .times = options->times,
                            .delay_us = options->delay_us,
                            .aborts = options->abort,
                            .status = answers(options) ? options->status ?: 200 : 0};
    xstrset(&route->method, options->method);
    for (char *letter = route->method; letter && *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    for (size_t i = 0; i < options->headers.count; i++)
        VECTOR_PUSH(&route->headers, xstrdup(options->headers.items[i]));
    if (url_glob_parse(&route->glob, url, err) && check_options(options, err) &&
        read_body(route, options, folder, err))
        return route;
    route_free(route);
    return NULL;
}

static bool is_spent(const struct route *route)
{
    return route->times && route->hits >= (uint64_t)route->times;
}

bool route_is_for(const struct route *route, const char *method, const char *url)
{
    /* A browser sends "patch" as it was written. */
    return !is_spent(route) && (!route->method || strcasecmp(route->method, method) == 0) &&
           url_glob_test(&route->glob, url);
}

void route_write_patterns(const struct route *route, struct buffer *list)
{
    const struct string_list *globs = &route->glob.alternatives;
    for (size_t i = 0; i < globs->count; i++) {
        struct buffer pattern = {0};
        buffer_putc(&pattern, '*');
        for (const char *at = globs->items[i]; *at; at++)
            buffer_printf(&pattern, "%s%c", *at == '?' || *at == '\\' ? "\\" : "", *at);
        buffer_putc(&pattern, '*');
        json_write_separator(list);
        json_write(list, "{urlPattern:%s}", pattern.data);
        buffer_free(&pattern);
    }
}

static const char *content_type(const struct route *route, const struct paused_request *request)
{
    static const char *const by_resource[][2] = {
        {"Document", "text/html; charset=utf-8"},
        {"Script", "text/javascript; charset=utf-8"},
        {"Stylesheet", "text/css; charset=utf-8"},
        {"Image", "image/svg+xml"},
    };
    if (route->content_type)
        return route->content_type;
    /* Chromium calls a worker's script "Other". */
    const char *path_end = request->url + strcspn(request->url, "?#");
    if (text_equals(request->type, "Other") && path_end - request->url > 4 &&
        (text_starts_with(path_end - 3, ".js") || text_starts_with(path_end - 4, ".mjs")))
        return "text/javascript; charset=utf-8";
    if (text_equals(request_header(request, "Accept"), "text/event-stream"))
        return "text/event-stream";
    for (size_t i = 0; i < COUNT_OF(by_resource); i++) {
        if (text_equals(request->type, by_resource[i][0]))
            return by_resource[i][1];
    }
    return "text/plain; charset=utf-8";
}

static bool has_header(const struct route *route, const char *name)
{
    for (size_t i = 0; i < route->headers.count; i++) {
        if (http_header_is(route->headers.items[i], name))
            return true;
    }
    return false;
}

void route_write_headers(const struct route *route, const struct paused_request *request,
                         struct buffer *list)
{
    /* An answer that was cached would outlive its route. */
    const char *const usual[][2] = {{"Content-Type", content_type(route, request)},
                                    {"Cache-Control", "no-store"}};
    struct buffer names = {0};
    for (size_t i = 0; i < route->headers.count; i++) {
        const char *line = route->headers.items[i];
        http_header_write(list, line);
        buffer_printf(&names, "%s%.*s", i ? ", " : "", (int)strcspn(line, ":"), line);
    }
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (has_header(route, usual[i][0]))
            continue;
        json_write_separator(list);
        json_write(list, "{name:%s,value:%s}", usual[i][0], usual[i][1]);
    }
    if (!has_header(route, CORS_ALLOW_ORIGIN))
        cors_write_permission(request, names.data, list);
    buffer_free(&names);
}

void route_describe(const struct route *route, struct buffer *text)
{
    buffer_printf(text, "%s%s%s -> ", route->method ?: "", route->method ? " " : "", route->url);
    if (route->status)
        buffer_printf(text, "%d, %s", route->status, text_bytes((double)route->body.size).text);
    else
        buffer_puts(text, route->aborts ? "abort" : "the server");
    if (route->delay_us)
        buffer_printf(text, ", after %g ms", (double)route->delay_us / MILLISECOND_US);
    if (route->times)
        buffer_printf(text, ", %d time%s", route->times, route->times == 1 ? "" : "s");
}

cJSON *route_value(const struct route *route)
{
    cJSON *value = json_make("{url:%s,hits:%lld}", route->url, (long long)route->hits);
    if (route->method)
        json_set(&value, "method:%s", route->method);
    if (route->status)
        json_set(&value, "status:%d,sizeBytes:%zu", route->status, route->body.size);
    if (route->aborts)
        json_set(&value, "abort:true");
    if (route->delay_us)
        json_set(&value, "delayMs:%f", (double)route->delay_us / MILLISECOND_US);
    if (route->times)
        json_set(&value, "times:%d", route->times);
    return value;
}

void route_free(struct route *route)
{
    if (!route)
        return;
    free(route->url);
    free(route->method);
    url_glob_free(&route->glob);
    string_list_free(&route->headers);
    buffer_free(&route->body);
    free(route);
}
