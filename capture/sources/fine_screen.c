#include "capture/sources/fine_screen.h"

#include <math.h>
#include <sys/param.h>

#define REPLY_US (3 * SECOND_US)

struct bounds {
    int left;
    int top;
    int width;
    int height;
};

struct moved_window {
    struct cdp_session session;
    int id;
    struct bounds before;
};

struct fine_screen {
    struct page *page;
    char *id;
    int left;
    VECTOR(struct moved_window) windows;
};

static int right_edge(const cJSON *result)
{
    int edge = 0;
    const cJSON *screens = json_get(result, "screenInfos");
    const cJSON *screen;
    cJSON_ArrayForEach (screen, screens) {
        double width = json_number(screen, "width", 0) * json_number(screen, "devicePixelRatio", 1);
        edge = MAX(edge, (int)ceil(json_number(screen, "left", 0) + width));
    }
    return edge;
}

struct fine_screen *fine_screen_add(struct page *page, double scale, struct wait wait,
                                    struct error *err)
{
    struct cdp_session window = page_session(page);
    cJSON *result;
    if (!cdp_call(&window, wait, &result, err, "Emulation.getScreenInfos", "{}"))
        return NULL;
    int left = right_edge(result);
    cJSON_Delete(result);
    /* With room for the window's bars, and for a list that opens at its bottom. */
    struct dimensions size = page_options(page)->viewport;
    int side = (int)(2 * scale * MAX(MAX(size.width, size.height), 1000));
    if (!cdp_call(&window, wait, &result, err, "Emulation.addScreen",
                  "{left:%d,top:0,width:%d,height:%d,devicePixelRatio:%f}", left, side, side,
                  scale))
        return NULL;
    struct fine_screen *screen = xalloc(sizeof *screen);
    *screen = (struct fine_screen){page, xstrdup(json_string(result, "screenInfo.id", "")), left};
    cJSON_Delete(result);
    return screen;
}

/* A window that moves gives its view its own size again, in place of the emulated one. */
static void move(const struct fine_screen *screen, const struct moved_window *window,
                 struct bounds to)
{
    struct wait wait = wait_for(REPLY_US);
    struct dimensions size = page_options(screen->page)->viewport;
    /* The first move changes the density, and with it the size. */
    for (int i = 0; i < 2; i++)
        cdp_call(&window->session, wait, NULL, NULL, "Browser.setWindowBounds",
                 "{windowId:%d,bounds:{left:%d,top:%d,width:%d,height:%d}}", window->id, to.left,
                 to.top, to.width, to.height);
    cdp_call(&window->session, wait, NULL, NULL, "Emulation.setVisibleSize", "{width:%d,height:%d}",
             size.width, size.height);
}

void fine_screen_take_window(struct fine_screen *screen, const struct cdp_session *window)
{
    cJSON *result;
    if (!screen ||
        !cdp_call(window, wait_for(REPLY_US), &result, NULL, "Browser.getWindowForTarget", "{}"))
        return;
    struct moved_window moved = {
        .session = *window,
        .id = (int)json_number(result, "windowId", 0),
        .before = {(int)json_number(result, "bounds.left", 0),
                   (int)json_number(result, "bounds.top", 0),
                   (int)json_number(result, "bounds.width", 0),
                   (int)json_number(result, "bounds.height", 0)},
    };
    cJSON_Delete(result);
    if (moved.before.left >= screen->left)
        return;
    VECTOR_PUSH(&screen->windows, moved);
    move(screen, &moved, (struct bounds){screen->left, 0, moved.before.width, moved.before.height});
}

void fine_screen_remove(struct fine_screen *screen)
{
    if (!screen)
        return;
    for (size_t i = 0; i < screen->windows.count; i++)
        move(screen, &screen->windows.items[i], screen->windows.items[i].before);
    struct cdp_session browser = cdp_session(page_cdp(screen->page), "");
    cdp_call(&browser, wait_for(REPLY_US), NULL, NULL, "Emulation.removeScreen", "{screenId:%s}",
             screen->id);
    free(screen->windows.items);
    free(screen->id);
    free(screen);
}
