#include "capture/inspect/reading.h"

#include <string.h>

#include "capture/inspect/inspector.h"
#include "capture/sources/live_maps.h"
#include "util/intern.h"
#include "util/json_write.h"
#include "util/text.h"

#define MAX_NESTING 16
/* A frame that has yet to load has no document. */
#define DOCUMENT_PATIENCE_US (100 * MILLISECOND_US)

struct writer {
    struct page *page;
    struct reading_request request;
    struct wait wait;
    struct buffer *out;
    int nesting;
};

static void write_parts(struct writer *writer, const struct frame *frame, const cJSON *reading,
                        int depth);

static void write_text(struct buffer *out, const char *text, int depth)
{
    while (*text) {
        if (depth && (!out->size || out->data[out->size - 1] == '\n'))
            buffer_printf(out, "%*s", 2 * depth, "");
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        buffer_append(out, text, length);
        text += length;
    }
}

static void write_frame(struct writer *writer, const struct frame *parent, const char *ref,
                        int depth)
{
    struct wait wait = wait_within(writer->wait, FRAME_PATIENCE_US);
    struct frame child;
    cJSON *reading = NULL;
    if (++writer->nesting <= MAX_NESTING &&
        inspector_enter(writer->page->inspector, parent, ref, wait, DOCUMENT_PATIENCE_US, &child) &&
        inspector_read(writer->page->inspector, &child, writer->request.reader,
                       writer->request.frame_options, wait, &reading, NULL))
        write_parts(writer, &child, reading, depth);
    else
        write_text(writer->out, "(this frame cannot be read now)\n", depth);
    writer->nesting--;
    cJSON_Delete(reading);
}

/* The maps of the scripts that the parts have places in; NULL if there are none. */
static struct script_maps *collect_maps(const struct writer *writer, const struct frame *frame,
                                        const cJSON *parts)
{
    struct intern urls = {0};
    const cJSON *part;
    cJSON_ArrayForEach (part, parts) {
        const char *url = json_string(part, "url", NULL);
        if (url)
            intern_add(&urls, url, strlen(url));
    }
    size_t count;
    struct target *targets = targets_list(writer->page->targets, &count);
    struct script_maps *maps = NULL;
    for (size_t i = 0; i < count && intern_count(&urls) && !maps; i++) {
        if (text_equals(targets[i].session.id, frame->session.id))
            maps =
                live_maps_collect(writer->page, &targets[i], live_maps_among, &urls, writer->wait);
    }
    free(targets);
    intern_free(&urls);
    return maps;
}

static void write_place(struct buffer *out, const cJSON *part, struct script_maps *maps)
{
    struct call_frame served = {
        .url = json_string(part, "url", ""),
        .line = (int)json_number(part, "line", 0) - 1,
        .column = (int)json_number(part, "column", 0) - 1,
    };
    struct original_frame place = script_maps_resolve(maps, &served);
    const char *slash = strrchr(place.file, '/');
    buffer_printf(out, " @%s:%d", slash ? slash + 1 : place.file, place.line);
}

static void write_parts(struct writer *writer, const struct frame *frame, const cJSON *reading,
                        int depth)
{
    const cJSON *parts = json_get(reading, "parts");
    struct script_maps *maps = collect_maps(writer, frame, parts);
    const cJSON *part;
    cJSON_ArrayForEach (part, parts) {
        if (cJSON_IsString(part))
            write_text(writer->out, part->valuestring, depth);
        else if (json_get(part, "frame"))
            write_frame(writer, frame, json_string(part, "frame", ""),
                        depth + (int)json_number(part, "depth", 0));
        else if (maps)
            write_place(writer->out, part, maps);
    }
    script_maps_free(maps);
}

/* What the top frame lacks may be in another. */
static cJSON *search_frames(const struct writer *writer, struct target window, struct frame *frame)
{
    struct inspector *inspector = writer->page->inspector;
    size_t count;
    struct frame *frames = frames_below_top(inspector->frames, window, &count);
    cJSON *reading = NULL;
    for (size_t i = 0; i < count && !reading; i++) {
        *frame = frames[i];
        inspector_read(inspector, frame, writer->request.reader, writer->request.options,
                       wait_within(writer->wait, FRAME_PATIENCE_US), &reading, NULL);
    }
    free(frames);
    return reading;
}

bool reading_take(const struct verb_call *call, struct reading_request request, struct wait wait,
                  struct reading *reading, struct error *err)
{
    struct page *page = call->page;
    struct target window = verb_window(call);
    struct writer writer = {page, request, wait, &reading->text};
    struct frame frame;
    cJSON *given;
    if (!inspector_read_top(page->inspector, window, &frame, request.reader, request.options, wait,
                            &given, err))
        return false;
    if (!given)
        given = search_frames(&writer, window, &frame);
    reading->found = given;
    write_parts(&writer, &frame, given, 0);
    const cJSON *data = json_get(given, "data");
    const cJSON *member;
    cJSON_ArrayForEach (member, data) {
        json_write(&reading->data, ",%s:", member->string);
        json_write_tree(&reading->data, member);
    }
    cJSON_Delete(given);
    return true;
}

void reading_free(struct reading *reading)
{
    buffer_free(&reading->text);
    buffer_free(&reading->data);
}
