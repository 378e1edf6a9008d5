#include "trace/flame.h"

#include <math.h>
#include <string.h>

#include "trace/sort.h"
#include "util/embed.h"
#include "util/json_write.h"
#include "util/text.h"

#define HEADER_PX 64
#define ROW_PX 18
/* Narrower boxes are left out, which bounds the size of the file. */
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

static const struct profile_function *function_at(const struct cpu_profile *profile, uint32_t node)
{
    return &profile->functions.items[profile->nodes.items[node].function];
}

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
                function_at(profile, child)->role != FUNCTION_IDLE)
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

/* A nested <svg> clips its label, and its percentages follow the window's width. */
static void write_box(const struct cpu_profile *profile, struct box box, double busy_us,
                      struct buffer *out)
{
    const struct original_frame *frame = &function_at(profile, box.node)->frame;
    struct buffer label = {0};
    original_frame_label(&label, frame);
    double percent_per_us = 100 / fmax(busy_us, 1);
    buffer_printf(out, "<svg class=\"box %s\" y=\"%d\" height=\"%d\" x=\"",
                  code_owner_name(frame->owner), HEADER_PX + box.depth * ROW_PX, ROW_PX);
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

static void write_header(const char *title, int height_px, struct buffer *out)
{
    buffer_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%d\">\n<title>",
        height_px);
    text_append_markup(out, title, strlen(title));
    buffer_printf(out, "</title>\n<style>%s</style>\n<text id=\"heading\" x=\"8\" y=\"22\">",
                  flame_style);
    text_append_markup(out, title, strlen(title));
    buffer_puts(out, "</text>\n");
    for (enum code_owner owner = OWNER_APP; owner <= OWNER_BROWSER; owner++)
        buffer_printf(out,
                      "<g class=\"%s\" transform=\"translate(%d 38)\"><rect width=\"14\" "
                      "height=\"14\"/><text x=\"18\" y=\"11\">%s</text></g>\n",
                      code_owner_name(owner), 8 + (int)owner * 100, code_owner_name(owner));
}

void flame_write_svg(const struct cpu_profile *profile, const char *title, struct buffer *out)
{
    double busy_us = fmax(profile->nodes.items[PROFILE_ROOT].total_us - profile->idle_us, 0);
    struct boxes boxes = lay_out(profile, busy_us);
    write_header(title, HEADER_PX + (boxes.items[boxes.count - 1].depth + 2) * ROW_PX, out);
    for (size_t i = 0; i < boxes.count; i++)
        write_box(profile, boxes.items[i], busy_us, out);
    buffer_printf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_script);
    free(boxes.items);
}

void flame_write_folded(const struct cpu_profile *profile, uint32_t node, struct buffer *out)
{
    double self_us = round(profile->nodes.items[node].self_us);
    if (self_us < 1 || node == PROFILE_ROOT || function_at(profile, node)->role == FUNCTION_IDLE)
        return;
    VECTOR(uint32_t) stack = {0};
    for (; node != PROFILE_ROOT; node = profile->nodes.items[node].parent)
        VECTOR_PUSH(&stack, node);
    while (stack.count) {
        size_t start = out->size;
        original_frame_label(out, &function_at(profile, stack.items[--stack.count])->frame);
        /* The format has no escapes. */
        for (char *at = out->data + start; (at = strpbrk(at, ";\r\n"));)
            *at = *at == ';' ? ',' : ' ';
        buffer_putc(out, stack.count ? ';' : ' ');
    }
    buffer_printf(out, "%.0f\n", self_us);
    free(stack.items);
}
