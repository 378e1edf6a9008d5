#include "capture/cdp/envelope.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

#define SESSION_KEY ",\"sessionId\":\""

/* A last member of the outermost object is the only thing that can end a message with `"}`. */
static void read_session_id(const char *message, size_t size, struct envelope *envelope)
{
    size_t tail_size = CDP_ID_SIZE + sizeof SESSION_KEY;
    const char *key = strstr(size > tail_size ? message + size - tail_size : message, SESSION_KEY);
    for (; key; key = strstr(key + 1, SESSION_KEY)) {
        const char *id = key + strlen(SESSION_KEY);
        int length = (int)strcspn(id, "\"");
        if (text_equals(id + length, "\"}"))
            snprintf(envelope->session_id, CDP_ID_SIZE, "%.*s", length, id);
    }
}

/* 0 for a number that no command of ours can have. */
static int valid_id(double id)
{
    return id > 0 && id <= INT32_MAX && id == (int)id ? (int)id : 0;
}

/* Chromium always writes id or method first, then result, error or params, and sessionId last. */
static bool read_usual(const char *message, size_t size, struct envelope *envelope)
{
    if (text_starts_with(message, "{\"id\":")) {
        char *rest;
        envelope->id = valid_id((double)strtol(message + strlen("{\"id\":"), &rest, 10));
        envelope->failed = text_starts_with(rest, ",\"error\":");
        return envelope->failed || text_starts_with(rest, ",\"result\":");
    }
    if (!text_starts_with(message, "{\"method\":\""))
        return false;
    const char *method = message + strlen("{\"method\":\"");
    int length = (int)strcspn(method, "\"");
    snprintf(envelope->method, sizeof envelope->method, "%.*s", length, method);
    read_session_id(message, size, envelope);
    return text_starts_with(method + length, "\",\"params\":");
}

/* A proxy may have written the message anew. */
static void read_any(char *message, size_t size, struct envelope *envelope)
{
    cJSON *tree = json_parse(message, size);
    envelope->id = valid_id(json_number(tree, "id", 0));
    envelope->failed = json_get(tree, "error");
    snprintf(envelope->method, sizeof envelope->method, "%s", json_string(tree, "method", ""));
    snprintf(envelope->session_id, CDP_ID_SIZE, "%s", json_string(tree, "sessionId", ""));
    cJSON_Delete(tree);
}

bool envelope_read(char *message, size_t size, struct envelope *envelope)
{
    *envelope = (struct envelope){0};
    if (!read_usual(message, size, envelope))
        read_any(message, size, envelope);
    return envelope->id || *envelope->method;
}
