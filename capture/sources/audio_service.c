#include "capture/sources/audio_service.h"

#include <signal.h>
#include <string.h>

#include "util/files.h"
#include "util/mem.h"
#include "util/text.h"

#define SERVICE_NAME "audio.mojom.AudioService"
#define PROC_FILE_BYTES 65536
/* For the samples that are on their way. */
#define SETTLE_US (10 * MILLISECOND_US)
#define WAKE_US (3 * SECOND_US)

void audio_service_wake(const struct target *window, struct wait wait)
{
    wait = wait_within(wait, WAKE_US);
    cJSON *world;
    /* In a world of its own, which the page cannot see or have changed. */
    if (!cdp_call(&window->session, wait, &world, NULL, "Page.createIsolatedWorld",
                  "{frameId:%s,worldName:%s}", window->id, "tabcap"))
        return;
    cdp_call(&window->session, wait, NULL, NULL, "Runtime.evaluate",
             "{contextId:%d,expression:%s,awaitPromise:true}",
             (int)json_number(world, "executionContextId", 0), "new AudioContext().close()");
    cJSON_Delete(world);
}

static pid_t find_process(const cJSON *result, const char *type)
{
    const cJSON *all = json_get(result, "processInfo");
    const cJSON *process;
    cJSON_ArrayForEach (process, all) {
        double id = json_number(process, "id", 0);
        if (text_equals(json_string(process, "type", ""), type) && id > 1 && id <= INT32_MAX)
            return (pid_t)id;
    }
    return 0;
}

static bool proc_file_has(pid_t process, const char *name, const char *text)
{
    char *path = xasprintf("/proc/%d/%s", (int)process, name);
    struct buffer content = {0};
    bool has = files_read(path, PROC_FILE_BYTES, &content, NULL) &&
               memmem(buffer_text(&content), content.size, text, strlen(text));
    buffer_free(&content);
    free(path);
    return has;
}

pid_t audio_service_pause(struct cdp *cdp)
{
    struct cdp_session root = cdp_session(cdp, "");
    cJSON *result;
    cdp_call(&root, wait_for(SECOND_US), &result, NULL, "SystemInfo.getProcessInfo", "{}");
    pid_t service = find_process(result, SERVICE_NAME);
    char *parent = xasprintf("\nPPid:\t%d\n", (int)find_process(result, "browser"));
    /* The numbers may be those of another host. */
    bool paused = service && proc_file_has(service, "cmdline", SERVICE_NAME) &&
                  proc_file_has(service, "status", parent) && kill(service, SIGSTOP) == 0;
    free(parent);
    cJSON_Delete(result);
    if (paused)
        wait_sleep(wait_for(SECOND_US), SETTLE_US, NULL);
    return paused ? service : 0;
}

void audio_service_resume(pid_t process)
{
    if (process)
        kill(process, SIGCONT);
}
