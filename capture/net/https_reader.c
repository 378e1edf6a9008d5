#include "capture/net/https_reader.h"

#include <string.h>

#include "util/text.h"

/* Headers that a browser acts on, and libwebsockets keeps but does not list. */
static const char *const unlisted[] = {
    "access-control-allow-credentials:",
    "access-control-allow-headers:",
    "access-control-allow-methods:",
    "access-control-expose-headers:",
    "access-control-max-age:",
    "content-security-policy:",
    "cross-origin-embedder-policy:",
    "cross-origin-opener-policy:",
    "cross-origin-resource-policy:",
    "permissions-policy:",
    "referrer-policy:",
    "service-worker-allowed:",
    "sourcemap:",
    "x-content-type-options:",
    "x-frame-options:",
};

bool https_read_head(struct lws *connection, struct http_response *response, struct error *err)
{
    char value[WEB_CLIENT_HEAD_BYTES];
    struct buffer head = {0};
    buffer_printf(&head, "HTTP/1.1 %u\r\n", lws_http_client_http_response(connection));
    for (enum lws_token_indexes token = 0; lws_token_to_string(token); token++) {
        const char *name = (const char *)lws_token_to_string(token);
        for (int i = 0; text_ends_with(name, ":") &&
                        lws_hdr_copy_fragment(connection, value, sizeof value, token, i) > 0;
             i++)
            buffer_printf(&head, "%s%s\r\n", name, value);
    }
    for (size_t i = 0; i < COUNT_OF(unlisted); i++) {
        const char *name = unlisted[i];
        if (lws_hdr_custom_copy(connection, value, sizeof value, name, (int)strlen(name)) > 0)
            buffer_printf(&head, "%s%s\r\n", name, value);
    }
    buffer_puts(&head, "\r\n");
    bool ok = http_response_feed(response, head.data, head.size, err);
    buffer_free(&head);
    /* Chunks come without their framing, so a missing last one goes unnoticed. */
    if (response->framing == HTTP_CHUNKED)
        response->framing = HTTP_UNTIL_CLOSE;
    return ok;
}
