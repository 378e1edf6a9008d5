#include "capture/sources/heap_targets.h"

#include <stdio.h>

#include "trace/cpu_profile.h"
#include "util/text.h"

#define PATIENCE_US (3 * SECOND_US)

bool heap_isolate_id(const struct cdp_session *session, struct wait wait, char id[CDP_ID_SIZE])
{
    cJSON *result;
    bool ok = cdp_call(session, wait, &result, NULL, "Runtime.getIsolateId", "{}");
    snprintf(id, CDP_ID_SIZE, "%s", json_string(result, "id", ""));
    cJSON_Delete(result);
    return ok;
}

static const char *kind_of(const struct target *target)
{
    static const char *const kinds[][2] = {{"page", "window"},
                                           {"iframe", "frame"},
                                           {"shared_worker", "shared worker"},
                                           {"service_worker", "service worker"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equals(target->type, kinds[i][0]))
            return kinds[i][1];
    }
    return "worker";
}

static char *name_of(const struct target *target)
{
    struct cdp_session browser = cdp_session(target->session.cdp, "");
    cJSON *info;
    cdp_call(&browser, wait_for(PATIENCE_US), &info, NULL, "Target.getTargetInfo", "{targetId:%s}",
             target->id);
    const char *url = json_string(info, "targetInfo.url", "");
    char *file = source_file_name(text_starts_with(url, "blob:") ? "" : url, NULL, false);
    char *name = xasprintf("%s%s%s", kind_of(target), *file ? " " : "", file);
    free(file);
    cJSON_Delete(info);
    return name;
}

static bool is_listed(const struct heap_targets *targets, const char *isolate_id)
{
    for (size_t i = 0; i < targets->count; i++) {
        if (text_equals(targets->items[i].isolate_id, isolate_id))
            return true;
    }
    return false;
}

struct heap_targets heap_targets_find(const struct page *page, struct log_queue *log_queue)
{
    struct heap_targets found = {0};
    struct heap_target window = {targets_window(page_targets(page)),
                                 .name = xstrdup(MAIN_THREAD_NAME)};
    heap_isolate_id(&window.target.session, wait_for(PAGE_PATIENCE_US), window.isolate_id);
    VECTOR_PUSH(&found, window);
    size_t count;
    struct target *all = targets_list(page_targets(page), &count);
    for (size_t i = 0; i < count; i++) {
        if (text_equals(all[i].id, window.target.id))
            continue;
        struct heap_target other = {all[i], .name = name_of(&all[i])};
        bool answers = heap_isolate_id(&all[i].session, wait_for(PATIENCE_US), other.isolate_id);
        if (!answers)
            log_queue_write(log_queue, LINE_NOTE,
                            "the heap of the %s is left out, since it does not answer", other.name);
        if (answers && !is_listed(&found, other.isolate_id))
            VECTOR_PUSH(&found, other);
        else
            free(other.name);
    }
    free(all);
    return found;
}

void heap_targets_free(struct heap_targets *targets)
{
    for (size_t i = 0; i < targets->count; i++)
        free(targets->items[i].name);
    free(targets->items);
}
