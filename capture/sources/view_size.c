#include "capture/sources/view_size.h"

#include <math.h>

#include "util/wait.h"

#define PATIENCE_US (2 * SECOND_US)

enum view_verdict view_size_check(struct view_size *view, double width, double height,
                                  int64_t now_us)
{
    bool is_same = fabs(width - view->size.width) < 1 && fabs(height - view->size.height) < 1;
    bool is_tiny = !is_same && width <= VIEW_TINY_SIDE && height <= VIEW_TINY_SIDE;
    /* After the one resize that ends fullscreen, the next is the owner's again. */
    bool is_ours = view->is_fixed || is_tiny || (view->is_emulated && view->was_tiny);
    if (!is_same && (is_ours || view->wrong_since_us)) {
        view->was_tiny = is_tiny;
        view->wrong_since_us = view->wrong_since_us ?: now_us;
        return now_us - view->wrong_since_us < PATIENCE_US ? VIEW_WRONG : VIEW_STUBBORN;
    }
    view->size =
        is_same ? view->size : (struct dimensions){(int)lround(width), (int)lround(height)};
    view->wrong_since_us = 0;
    return VIEW_RIGHT;
}
