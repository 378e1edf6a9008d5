#include "trace/flame.h"

#include <math.h>
#include <string.h>

#include "trace/sort.h"
#include "util/embed.h"
#include "util/json_write.h"
#include "util/text.h"

#define HEADER_PX 88
#define ROW_PX 18
/* Narrower boxes are not drawn, which bounds the number of elements. The search still counts them.
 */
#define LEAST_SHARE 1e-4

EMBED(flame_script, "trace/flame.js");
EMBED(flame_style, "trace/flame.css");

struct box {
    uint32_t node;
    int depth;
    double start_us, total_us;
};

struct boxes {
    struct box *items;
    size_t count, capacity;
};

static int compare_boxes(const void *left, const void *right)
{
    const struct box *a = left, *b = right;
    return a->total_us != b->total_us ? COMPARE(b->total_us, a->total_us)
                                      : COMPARE(a->node, b->node);
}

/* Row by row, with the widest child of each box on the left. */
static struct boxes lay_out(const struct cpu_profile *profile, double busy_us)
{
    const struct profile_node *nodes = profile->nodes.items;
    struct boxes boxes = {0};
    VECTOR_PUSH(&boxes, (struct box){.node = PROFILE_ROOT, .total_us = busy_us});
    for (size_t i = 0; i < boxes.count; i++) {
        struct box parent = boxes.items[i];
        size_t first = boxes.count;
        for (uint32_t child = nodes[parent.node].first_child; child != PROFILE_NONE;
             child = nodes[child].next_sibling) {
            if (nodes[child].total_us > busy_us * LEAST_SHARE &&
                profile_function_at(profile, child)->role != FUNCTION_IDLE)
                VECTOR_PUSH(&boxes,
                            (struct box){child, parent.depth + 1, 0, nodes[child].total_us});
        }
        qsort(boxes.items + first, boxes.count - first, sizeof *boxes.items, compare_boxes);
        for (size_t child = first; child < boxes.count; child++) {
            boxes.items[child].start_us = parent.start_us;
            parent.start_us += boxes.items[child].total_us;
        }
    }
    return boxes;
}

static void write_label(struct buffer *out, const struct profile_function *function)
{
    original_frame_label(out, &function->frame);
    if (!text_equals(function->thread, MAIN_THREAD_NAME))
        buffer_printf(out, " in %s", function->thread);
}

/* A nested <svg> clips its label, and its percentages follow the window's width. */
static void write_box(const struct cpu_profile *profile, struct box box, double busy_us,
                      struct buffer *out)
{
    const struct original_frame *frame = &profile_function_at(profile, box.node)->frame;
    struct buffer label = {0};
    write_label(&label, profile_function_at(profile, box.node));
    double percent_per_us = 100 / fmax(busy_us, 1);
    buffer_printf(out, "<svg class=\"box %s\" data-stack=\"%u\" y=\"%d\" height=\"%d\" x=\"",
                  code_owner_name(frame->owner), box.node, HEADER_PX + box.depth * ROW_PX, ROW_PX);
    json_write(out, "%.5f", box.start_us * percent_per_us);
    buffer_puts(out, "%\" width=\"");
    json_write(out, "%.5f", box.total_us * percent_per_us);
    buffer_puts(out, "%\"><title>");
    text_append_markup(out, label.data, label.size);
    buffer_printf(out, "\n%.1f ms, %.1f ms self</title>", box.total_us / 1000,
                  profile->nodes.items[box.node].self_us / 1000);
    buffer_puts(out, "<rect width=\"100%\" height=\"100%\"/><text x=\"4\" y=\"13\">");
    text_append_markup(out, label.data, label.size);
    buffer_puts(out, "</text></svg>\n");
    buffer_free(&label);
}

static void write_opening(const char *title, int height_px, struct buffer *out)
{
    buffer_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%d\">\n<title>",
        height_px);
    text_append_markup(out, title, strlen(title));
    buffer_printf(out, "</title>\n<style>%s</style>\n", flame_style);
}

/* It comes after the boxes, since it stays in front of them as they scroll. */
static void write_header(const char *title, struct buffer *out)
{
    buffer_printf(out,
                  "<g id=\"header\"><rect id=\"backdrop\" width=\"100%%\" height=\"%d\"/>\n"
                  "<text id=\"details\" x=\"8\" y=\"77\"/><text id=\"heading\" x=\"8\" y=\"22\">",
                  HEADER_PX);
    text_append_markup(out, title, strlen(title));
    buffer_puts(out, "</text>\n");
    for (enum code_owner owner = OWNER_APP; owner <= OWNER_BROWSER; owner++)
        buffer_printf(out,
                      "<g class=\"%s\" transform=\"translate(%d 38)\"><rect width=\"14\" "
                      "height=\"14\"/><text x=\"18\" y=\"11\">%s</text></g>\n",
                      code_owner_name(owner), 8 + (int)owner * 100, code_owner_name(owner));
    buffer_puts(out, "</g>\n");
}

/* The whole tree, for the search: see flame.js. */
static void write_stacks(const struct cpu_profile *profile, double busy_us, struct buffer *out)
{
    struct buffer labels = {0}, callers = {0}, functions = {0}, times = {0}, label = {0},
                  json = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        buffer_truncate(&label, 0);
        write_label(&label, &profile->functions.items[i]);
        json_write(&labels, i ? ",%s" : "%s", buffer_text(&label));
    }
    for (uint32_t i = 1; i < profile->nodes.count; i++) {
        const struct profile_node *node = &profile->nodes.items[i];
        json_write(&callers, ",%u", node->parent);
        json_write(&functions, ",%u", node->function);
        json_write(&times, ",%.0f",
                   profile_function_at(profile, i)->role == FUNCTION_IDLE ? 0 : node->total_us);
    }
    json_write(&json, "{labels:[%p],callers:[-1%p],functions:[0%p],timesUs:[%.0f%p]}",
               buffer_text(&labels), buffer_text(&callers), buffer_text(&functions), busy_us,
               buffer_text(&times));
    buffer_puts(out, "<metadata id=\"stacks\">");
    text_append_markup(out, json.data, json.size);
    buffer_puts(out, "</metadata>\n");
    struct buffer *all[] = {&labels, &callers, &functions, &times, &label, &json};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(all[i]);
}

void flame_write_svg(const struct cpu_profile *profile, const char *title, struct buffer *out)
{
    double busy_us = fmax(profile->nodes.items[PROFILE_ROOT].total_us - profile->idle_us, 0);
    struct boxes boxes = lay_out(profile, busy_us);
    write_opening(title, HEADER_PX + (boxes.items[boxes.count - 1].depth + 2) * ROW_PX, out);
    for (size_t i = 0; i < boxes.count; i++)
        write_box(profile, boxes.items[i], busy_us, out);
    write_header(title, out);
    write_stacks(profile, busy_us, out);
    buffer_printf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_script);
    free(boxes.items);
}

void flame_write_folded(const struct cpu_profile *profile, uint32_t node, struct buffer *out)
{
    double self_us = round(profile->nodes.items[node].self_us);
    if (self_us < 1 || node == PROFILE_ROOT ||
        profile_function_at(profile, node)->role == FUNCTION_IDLE)
        return;
    VECTOR(uint32_t) stack = {0};
    for (; node != PROFILE_ROOT; node = profile->nodes.items[node].parent)
        VECTOR_PUSH(&stack, node);
    while (stack.count) {
        size_t start = out->size;
        original_frame_label(out, &profile_function_at(profile, stack.items[--stack.count])->frame);
        /* The format has no escapes. */
        for (char *at = out->data + start; (at = strpbrk(at, ";\r\n"));)
            *at = *at == ';' ? ',' : ' ';
        buffer_putc(out, stack.count ? ';' : ' ');
    }
    buffer_printf(out, "%.0f\n", self_us);
    free(stack.items);
}
