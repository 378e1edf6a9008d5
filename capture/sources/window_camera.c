#include "capture/sources/window_camera.h"

#include <string.h>

#include "util/base64.h"
#include "util/text.h"

bool window_camera_take(struct window_camera *camera, const struct target *window,
                        const char *format, int quality, struct wait wait, struct buffer *image)
{
    if (!text_equals(camera->window_id, window->id)) {
        window_camera_close(camera);
        if (!cdp_attach(window->session.cdp, window->id, wait, &camera->session, NULL))
            return false;
        memcpy(camera->window_id, window->id, CDP_ID_SIZE);
    }
    cJSON *result;
    bool ok = cdp_call(&camera->session, wait, &result, NULL, "Page.captureScreenshot",
                       "{format:%s,quality:%d,optimizeForSpeed:true}", format, quality);
    const char *data = json_string(result, "data", "");
    if (image)
        base64_decode(image, data, strlen(data));
    cJSON_Delete(result);
    return ok;
}

void window_camera_close(struct window_camera *camera)
{
    if (*camera->window_id)
        cdp_detach(&camera->session);
    *camera->window_id = '\0';
}
