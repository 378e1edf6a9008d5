#include "capture/verbs/reading.h"

#include <string.h>

#include "capture/page/inspector.h"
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

static void write_reading(struct writer *writer, const struct frame *frame, const char *options,
                          cJSON *reading, int depth);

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

static void add_urls(struct intern *urls, const cJSON *parts)
{
    const cJSON *part;
    cJSON_ArrayForEach (part, parts) {
        const char *url = json_string(part, "url", NULL);
        if (url)
            intern_add(urls, url, strlen(url));
    }
}

/* The maps of the scripts that the reading has places in; NULL if there are none. */
static struct script_maps *collect_maps(const struct writer *writer, const struct frame *frame,
                                        const cJSON *reading)
{
    struct intern urls = {0};
    add_urls(&urls, json_get(reading, "parts"));
    add_urls(&urls, json_get(reading, "unjudged"));
    size_t count;
    struct target *targets = targets_list(page_targets(writer->page), &count);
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

static struct original_frame resolve(struct script_maps *maps, const cJSON *place)
{
    struct call_frame served = {
        .url = json_string(place, "url", ""),
        .line = (int)json_number(place, "line", 0) - 1,
        .column = (int)json_number(place, "column", 0) - 1,
    };
    return script_maps_resolve(maps, &served);
}

static void write_place(struct buffer *out, const cJSON *part, struct script_maps *maps)
{
    struct original_frame place = resolve(maps, part);
    const char *slash = strrchr(place.file, '/');
    buffer_printf(out, " @%s:%d", slash ? slash + 1 : place.file, place.line);
}

/* Tells fibers.js which of the places that it has met are in libraries. Returns whether any is. */
static bool judge_places(const struct writer *writer, const struct frame *frame, cJSON *reading,
                         struct script_maps *maps)
{
    cJSON *places = cJSON_GetObjectItem(reading, "unjudged");
    if (!maps || !cJSON_GetArraySize(places))
        return false;
    bool any = false;
    cJSON *place;
    cJSON_ArrayForEach (place, places) {
        bool in_library = resolve(maps, place).owner == OWNER_DEPENDENCY;
        cJSON_AddBoolToObject(place, "isLibrary", in_library);
        any = any || in_library;
    }
    struct buffer argument = {0};
    json_write(&argument, "{value:");
    json_write_tree(&argument, places);
    json_write(&argument, "}");
    cJSON *nothing;
    inspector_call(page_inspector(writer->page), frame, "judgePlaces", argument.data, writer->wait,
                   &nothing, NULL);
    cJSON_Delete(nothing);
    buffer_free(&argument);
    return any;
}

static void write_frame(struct writer *writer, const struct frame *parent, const char *ref,
                        int depth)
{
    struct wait wait = wait_within(writer->wait, FRAME_PATIENCE_US);
    const char *options = writer->request.frame_options;
    struct frame child;
    cJSON *reading = NULL;
    if (++writer->nesting <= MAX_NESTING &&
        inspector_enter(page_inspector(writer->page), parent, ref, wait, DOCUMENT_PATIENCE_US,
                        &child) &&
        inspector_read(page_inspector(writer->page), &child, writer->request.reader, options, wait,
                       &reading, NULL))
        write_reading(writer, &child, options, reading, depth);
    else
        write_text(writer->out, "(this frame cannot be read now)\n", depth);
    writer->nesting--;
    cJSON_Delete(reading);
}

static void write_reading(struct writer *writer, const struct frame *frame, const char *options,
                          cJSON *reading, int depth)
{
    struct script_maps *maps = collect_maps(writer, frame, reading);
    /* A reading that took a library's code for the app's is made again. */
    cJSON *again = NULL;
    if (judge_places(writer, frame, reading, maps))
        inspector_read(page_inspector(writer->page), frame, writer->request.reader, options,
                       writer->wait, &again, NULL);
    if (again) {
        script_maps_free(maps);
        maps = collect_maps(writer, frame, again);
    }
    const cJSON *parts = json_get(again ? again : reading, "parts");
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
    cJSON_Delete(again);
    script_maps_free(maps);
}

/* What the top frame lacks may be in another. */
static cJSON *search_frames(const struct writer *writer, struct target window, struct frame *frame)
{
    struct inspector *inspector = page_inspector(writer->page);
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
    if (!inspector_read_top(page_inspector(page), window, &frame, request.reader, request.options,
                            wait, &given, err))
        return false;
    if (!given)
        given = search_frames(&writer, window, &frame);
    reading->found = given;
    write_reading(&writer, &frame, request.options, given, 0);
    reading->data = cJSON_DetachItemFromObject(given, "data");
    cJSON_Delete(given);
    return true;
}

void reading_free(struct reading *reading)
{
    buffer_free(&reading->text);
    cJSON_Delete(reading->data);
}
