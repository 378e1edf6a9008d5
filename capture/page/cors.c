#include "capture/page/cors.h"

#include "util/json_write.h"
#include "util/text.h"

static void write_header(struct buffer *headers, const char *name, const char *value)
{
    if (!value)
        return;
    json_write_separator(headers);
    json_write(headers, "{name:%s,value:%s}", name, value);
}

const char *cors_preflight_method(const struct paused_request *request)
{
    return text_equals(request->method, "OPTIONS")
               ? request_header(request, "Access-Control-Request-Method")
               : NULL;
}

void cors_answer_preflight(const struct paused_request *request)
{
    struct buffer headers = {0};
    cors_write_permission(request, NULL, &headers);
    write_header(&headers, "Access-Control-Allow-Methods", cors_preflight_method(request));
    write_header(&headers, "Access-Control-Allow-Headers",
                 request_header(request, "Access-Control-Request-Headers"));
    write_header(&headers, "Access-Control-Max-Age", "0");
    request_fulfil(&request->handle,
                   (struct request_answer){.status = 204, .headers = buffer_text(&headers)});
    buffer_free(&headers);
}

void cors_write_permission(const struct paused_request *request, const char *exposed,
                           struct buffer *headers)
{
    const char *origin = request_header(request, "Origin");
    if (!origin)
        return;
    write_header(headers, CORS_ALLOW_ORIGIN, origin);
    write_header(headers, "Access-Control-Allow-Credentials", "true");
    write_header(headers, "Access-Control-Expose-Headers", exposed);
}
