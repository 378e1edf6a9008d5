#include "capture/sources/interaction_targets.h"

#include <string.h>

#include "util/json_write.h"
#include "util/text.h"

#define NODE_MEMBER "\"nodeId\":"
#define PATIENCE_US (2 * SECOND_US)

void interaction_targets_scan(struct interaction_targets *targets, const char *event)
{
    if (!strstr(event, "\"interactionId\":") || strstr(event, "\"interactionId\":0"))
        return;
    const char *member = strstr(event, NODE_MEMBER);
    const char *id = member ? member + strlen(NODE_MEMBER) : "";
    if (*id >= '1' && *id <= '9')
        intern_add(&targets->node_ids, id, strspn(id, "0123456789"));
}

/* As Blink names nodes elsewhere in a trace: BUTTON id='buy' class='primary'. */
static void append_name(struct buffer *name, const cJSON *node)
{
    static const char *const shown[] = {"id", "class"};
    buffer_puts(name, json_string(node, "nodeName", ""));
    const cJSON *attributes = json_get(node, "attributes");
    for (size_t i = 0; attributes && i < COUNT_OF(shown); i++) {
        for (const cJSON *key = attributes->child; key && key->next; key = key->next->next) {
            if (text_equals(cJSON_GetStringValue(key), shown[i]) && cJSON_IsString(key->next))
                buffer_printf(name, " %s='%s'", shown[i], key->next->valuestring);
        }
    }
}

void interaction_targets_write(const struct interaction_targets *targets,
                               const struct cdp_session *window, struct buffer *out)
{
    struct wait wait = wait_for(PATIENCE_US);
    json_write(out, "{");
    for (uint32_t i = 0; i < intern_count(&targets->node_ids) && wait_check(wait, NULL); i++) {
        const char *id = intern_key(&targets->node_ids, i, NULL);
        cJSON *result;
        if (!cdp_call(window, wait, &result, NULL, "DOM.describeNode", "{backendNodeId:%p}", id))
            continue;
        struct buffer name = {0};
        append_name(&name, json_get(result, "node"));
        json_write_separator(out);
        json_write(out, "%s:%s", id, buffer_text(&name));
        buffer_free(&name);
        cJSON_Delete(result);
    }
    json_write(out, "}");
}

void interaction_targets_free(struct interaction_targets *targets)
{
    intern_free(&targets->node_ids);
}
