#include "encode/overlay.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "encode/font.h"
#include "encode/frame.h"
#include "util/mem.h"
#include "util/text.h"
#include "util/wait.h"

#define MAX_RIPPLES 4
#define MAX_KEYS 12
#define RIPPLE_US (450 * MILLISECOND_US)
#define KEY_LINGER_US (900 * MILLISECOND_US)
#define KEY_FADE_US (250 * MILLISECOND_US)

#define BLACK 0x000000
#define WHITE 0xFFFFFF
#define AMBER 0xFFB020
#define SLATE 0x1C2029

/* Lengths are for a frame of 1280x720, and grow with larger ones. */
#define KEY_HEIGHT 40
#define KEY_TEXT_HEIGHT 14
#define KEY_PADDING 13
#define KEY_GAP 8
#define KEY_MARGIN 24

static const struct frame_point ARROW[] = {{0, 0},      {0, 19},       {4.6F, 14.8F}, {7.8F, 22},
                                           {11, 20.6F}, {7.9F, 13.6F}, {13.8F, 13.6F}};

struct key_cap {
    char label[OVERLAY_LABEL_BYTES];
    bool held;
    int64_t released_us;
};

struct overlay {
    VECTOR(struct overlay_event) pending; /* by time */
    int64_t now_us;
    float scale;
    bool has_pointer;
    bool is_finger;
    bool is_locked;
    bool pressed;
    struct frame_point pointer;
    struct overlay_event ripples[MAX_RIPPLES]; /* oldest first, as are the keys */
    int ripple_count;
    struct key_cap keys[MAX_KEYS];
    int key_count;
    AVFrame *frame;
};

const char *overlay_key_label(const char *key)
{
    static const char *const names[][2] = {
        {" ", "Space"},      {"ArrowLeft", "←"}, {"ArrowUp", "↑"},
        {"ArrowRight", "→"}, {"ArrowDown", "↓"}, {"Escape", "Esc"},
    };
    static const char *const modifiers[][2] = {
        {"Control", "Ctrl"},
        {"Shift", "Shift"},
        {"Alt", "Alt"},
        {"Meta", "Meta"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (text_equals(key, names[i][0]))
            return names[i][1];
    }
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        if (text_starts_with(key, modifiers[i][0]))
            return modifiers[i][1];
    }
    if (text_starts_with(key, "Key") && strlen(key) == 4)
        return key + 3;
    return text_starts_with(key, "Digit") && strlen(key) == 6 ? key + 5 : key;
}

struct overlay *overlay_new(float scale)
{
    struct overlay *overlay = xalloc(sizeof *overlay);
    overlay->scale = scale;
    return overlay;
}

void overlay_add(struct overlay *overlay, const struct overlay_event *event)
{
    VECTOR_PUSH(&overlay->pending, *event);
    struct overlay_event *items = overlay->pending.items;
    size_t i = overlay->pending.count - 1;
    for (; i > 0 && items[i - 1].at_us > event->at_us; i--)
        items[i] = items[i - 1];
    items[i] = *event;
}

static void remove_oldest_ripple(struct overlay *overlay)
{
    memmove(overlay->ripples, overlay->ripples + 1,
            --overlay->ripple_count * sizeof *overlay->ripples);
}

static void remove_key(struct overlay *overlay, int index)
{
    struct key_cap *key = &overlay->keys[index];
    memmove(key, key + 1, (--overlay->key_count - index) * sizeof *key);
}

/* Makes room, sparing held keys if it can. */
static void remove_oldest_key(struct overlay *overlay)
{
    int index = 0;
    while (index < overlay->key_count - 1 && overlay->keys[index].held)
        index++;
    remove_key(overlay, index < overlay->key_count - 1 ? index : 0);
}

static void apply_key(struct overlay *overlay, const struct overlay_event *event)
{
    bool down = event->action == OVERLAY_KEY_DOWN;
    for (struct key_cap *key = overlay->keys; key < overlay->keys + overlay->key_count; key++) {
        if (key->held && strcasecmp(key->label, event->label) == 0) {
            key->held = down;
            key->released_us = event->at_us;
            return;
        }
    }
    if (!down)
        return;
    if (overlay->key_count == MAX_KEYS)
        remove_oldest_key(overlay);
    struct key_cap *key = &overlay->keys[overlay->key_count++];
    *key = (struct key_cap){.held = true};
    memcpy(key->label, event->label, sizeof key->label);
}

static void apply_pointer(struct overlay *overlay, const struct overlay_event *event)
{
    if (event->action != OVERLAY_MOVE)
        overlay->pressed = event->action == OVERLAY_PRESS;
    if (overlay->is_locked)
        return;
    overlay->has_pointer = true;
    overlay->is_finger = event->is_finger;
    overlay->pointer = event->position;
    if (event->action != OVERLAY_PRESS)
        return;
    if (overlay->ripple_count == MAX_RIPPLES)
        remove_oldest_ripple(overlay);
    overlay->ripples[overlay->ripple_count++] = *event;
}

/* Returns whether any event was due. */
static bool apply_events(struct overlay *overlay)
{
    struct overlay_event *items = overlay->pending.items;
    size_t count = 0;
    for (; count < overlay->pending.count && items[count].at_us <= overlay->now_us; count++) {
        if (items[count].action == OVERLAY_KEY_DOWN || items[count].action == OVERLAY_KEY_UP)
            apply_key(overlay, &items[count]);
        else if (items[count].action == OVERLAY_LOCK || items[count].action == OVERLAY_UNLOCK)
            overlay->is_locked = items[count].action == OVERLAY_LOCK;
        else
            apply_pointer(overlay, &items[count]);
    }
    overlay->pending.count -= count;
    if (count > 0)
        memmove(items, items + count, overlay->pending.count * sizeof *items);
    return count > 0;
}

static float key_opacity(const struct overlay *overlay, const struct key_cap *key)
{
    int64_t fading_us = key->held ? 0 : overlay->now_us - key->released_us - KEY_LINGER_US;
    return 1 - (float)MAX(fading_us, 0) / KEY_FADE_US;
}

/* Removes what has faded away. Returns whether anything was in motion. */
static bool animate(struct overlay *overlay)
{
    bool moving = overlay->ripple_count > 0;
    while (overlay->ripple_count > 0 && overlay->now_us - overlay->ripples[0].at_us >= RIPPLE_US)
        remove_oldest_ripple(overlay);
    for (int i = overlay->key_count - 1; i >= 0; i--) {
        float opacity = key_opacity(overlay, &overlay->keys[i]);
        moving |= opacity < 1;
        if (opacity <= 0)
            remove_key(overlay, i);
    }
    return moving;
}

static void paint_ripple(const struct overlay *overlay, const struct overlay_event *press,
                         float scale)
{
    float left = 1 - (float)(overlay->now_us - press->at_us) / RIPPLE_US;
    float radius = (32 - 24 * left * left) * scale;
    paint_disc(overlay->frame, press->position, radius, (struct color){AMBER, 0.3F * left});
    paint_ring(overlay->frame, press->position, radius, 5 * scale,
               (struct color){BLACK, 0.25F * left});
    paint_ring(overlay->frame, press->position, radius, 3 * scale, (struct color){AMBER, left});
}

static void paint_arrow(AVFrame *frame, struct frame_point tip, float scale, float margin,
                        float softness, struct color color)
{
    struct segment sides[COUNT_OF(ARROW)];
    for (size_t i = 0; i < COUNT_OF(ARROW); i++) {
        struct frame_point corner = {tip.x + ARROW[i].x * scale, tip.y + ARROW[i].y * scale};
        sides[i].to = sides[(i + 1) % COUNT_OF(ARROW)].from = corner;
    }
    paint_polygon(frame, sides, COUNT_OF(ARROW), margin, softness, color);
}

static void paint_finger(AVFrame *frame, struct frame_point centre, float scale)
{
    paint_disc(frame, centre, 14 * scale, (struct color){SLATE, 0.55F});
    paint_ring(frame, centre, 14 * scale, 2 * scale, (struct color){WHITE, 0.9F});
}

static void paint_pointer(const struct overlay *overlay, float scale)
{
    AVFrame *frame = overlay->frame;
    struct frame_point tip = overlay->pointer;
    struct frame_point shadow = {tip.x + scale, tip.y + 2 * scale};
    if (overlay->pressed)
        paint_disc(frame, tip, 12 * scale, (struct color){AMBER, 0.6F});
    paint_arrow(frame, shadow, scale, 2 * scale, 5 * scale, (struct color){BLACK, 0.35F});
    paint_arrow(frame, tip, scale, 1.7F * scale, 1, (struct color){WHITE, 1});
    paint_arrow(frame, tip, scale, 0, 1, (struct color){BLACK, 1});
}

static float key_width(const struct key_cap *key)
{
    return MAX(KEY_HEIGHT, font_width(key->label, KEY_TEXT_HEIGHT) + 2 * KEY_PADDING);
}

static void paint_key(const struct overlay *overlay, const struct key_cap *key, struct box box,
                      float scale)
{
    float opacity = key_opacity(overlay, key);
    float text_height = KEY_TEXT_HEIGHT * scale;
    struct box rim = {box.x - scale, box.y - scale, box.width + 2 * scale, box.height + 2 * scale};
    struct frame_point corner = {box.x + (box.width - font_width(key->label, text_height)) / 2,
                                 box.y + (box.height - text_height) / 2};
    paint_box(overlay->frame, rim, 9 * scale,
              (struct color){key->held ? SLATE : WHITE, 0.55F * opacity});
    paint_box(overlay->frame, box, 8 * scale, (struct color){key->held ? AMBER : SLATE, opacity});
    font_paint(overlay->frame, key->label, corner, text_height,
               (struct color){key->held ? SLATE : WHITE, opacity});
}

static float row_width(const struct overlay *overlay)
{
    float width = -KEY_GAP;
    for (int i = 0; i < overlay->key_count; i++)
        width += key_width(&overlay->keys[i]) + KEY_GAP;
    return width;
}

static void paint_keys(struct overlay *overlay, float scale)
{
    const AVFrame *frame = overlay->frame;
    while (overlay->key_count > 1 && (row_width(overlay) + 2 * KEY_GAP) * scale > frame->width)
        remove_oldest_key(overlay);
    struct box box = {.x = roundf((frame->width - row_width(overlay) * scale) / 2),
                      .y = roundf(frame->height - (KEY_MARGIN + KEY_HEIGHT) * scale),
                      .height = KEY_HEIGHT * scale};
    for (int i = 0; i < overlay->key_count; i++) {
        box.width = roundf(key_width(&overlay->keys[i]) * scale);
        paint_key(overlay, &overlay->keys[i], box, scale);
        box.x += box.width + roundf(KEY_GAP * scale);
    }
}

AVFrame *overlay_apply(struct overlay *overlay, AVFrame *page, int64_t at_us, bool *changed)
{
    overlay->now_us = at_us;
    *changed |= apply_events(overlay);
    *changed |= animate(overlay);
    if (!overlay->has_pointer && overlay->key_count == 0)
        return page;
    if (!overlay->frame)
        overlay->frame = frame_new(page->format, frame_size(page));
    if (!*changed)
        return overlay->frame;

    float scale = fmaxf(overlay->scale, sqrtf((float)page->width * page->height / (1280 * 720)));
    frame_paste(overlay->frame, page, 0, 0);
    paint_keys(overlay, scale);
    for (int i = 0; i < overlay->ripple_count; i++)
        paint_ripple(overlay, &overlay->ripples[i], scale);
    /* A tap may be over within a frame, so its dot stays as long as its ripple. */
    if (overlay->is_finger && (overlay->pressed || overlay->ripple_count > 0))
        paint_finger(overlay->frame, overlay->pointer, scale);
    else if (overlay->has_pointer && !overlay->is_finger && !overlay->is_locked)
        paint_pointer(overlay, scale);
    return overlay->frame;
}

void overlay_free(struct overlay *overlay)
{
    if (!overlay)
        return;
    frame_free(overlay->frame);
    free(overlay->pending.items);
    free(overlay);
}
