#include "capture/sources/audio_service.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "util/mem.h"
#include "util/platform.h"
#include "util/text.h"

#define SERVICE_NAME "audio.mojom.AudioService"
/* For the signal to reach all its threads. */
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

struct audio_processes audio_service_find(struct cdp *cdp)
{
    struct cdp_session root = cdp_session(cdp, "");
    cJSON *result;
    cdp_call(&root, wait_for(WAKE_US), &result, NULL, "SystemInfo.getProcessInfo", "{}");
    struct audio_processes found = {find_process(result, "browser"),
                                    find_process(result, SERVICE_NAME)};
    cJSON_Delete(result);
    /* The numbers may be those of another host. */
    bool is_here = platform_is_child_with_argument(found.service, found.browser, SERVICE_NAME);
    return is_here ? found : (struct audio_processes){0};
}

struct audio_pause audio_service_pause(pid_t service)
{
    struct audio_pause pause = {.service = service};
    if (!service || pipe2(pause.pipe, O_CLOEXEC) != 0)
        return (struct audio_pause){0};
    /* Either end may be closed first. */
    if (platform_continue_on_hang_up(pause.pipe[0], service) &&
        platform_continue_on_hang_up(pause.pipe[1], service) && kill(service, SIGSTOP) == 0)
        wait_sleep(wait_for(SECOND_US), SETTLE_US, NULL);
    else
        audio_service_resume(&pause);
    return pause;
}

void audio_service_resume(struct audio_pause *pause)
{
    if (!pause->service)
        return;
    kill(pause->service, SIGCONT);
    close(pause->pipe[0]);
    close(pause->pipe[1]);
    pause->service = 0;
}
