#include "trace/trace_file_data.h"

#include <math.h>

#include "trace/json_field.h"
#include "util/files.h"
#include "util/text.h"

void string_map_set(struct string_map *map, const void *key, size_t size, uint32_t string)
{
    if (!string)
        return;
    uint32_t number = intern_add(&map->keys, key, size);
    if (number == map->values.count)
        VECTOR_PUSH(&map->values, 0);
    map->values.items[number] = string;
}

uint32_t string_map_get(const struct string_map *map, const void *key, size_t size)
{
    uint32_t number = intern_find(&map->keys, key, size);
    return number == INTERN_NONE ? 0 : map->values.items[number];
}

static void string_map_free(struct string_map *map)
{
    intern_free(&map->keys);
    free(map->values.items);
}

static void read_node_names(struct trace_file *trace, struct json_reader *reader)
{
    struct buffer name = {0};
    struct json_text key;
    for (bool entered = field_object(reader); entered && json_next_key(reader, &key);) {
        struct dom_node node = {.id = (int)strtol(key.data, NULL, 10)};
        field_text(reader, &name);
        string_map_set(&trace->node_names, &node, sizeof node,
                       trace_file_keep(trace, buffer_text(&name)));
    }
    buffer_free(&name);
}

static void read_conditions(struct trace_file *trace, struct json_reader *reader)
{
    struct buffer text = {0}, compact = {0};
    cJSON *conditions = json_read_raw(reader, &text) ? json_parse(text.data, text.size) : NULL;
    if (cJSON_IsObject(conditions) && cJSON_GetArraySize(conditions) > 0)
        json_write_tree(&compact, conditions);
    trace->conditions = trace_file_keep(trace, buffer_text(&compact));
    cJSON_Delete(conditions);
    buffer_free(&compact);
    buffer_free(&text);
}

static void read_source_maps(struct trace_file *trace, struct json_reader *reader)
{
    struct buffer text = {0};
    for (bool entered = field_array(reader); entered && json_next_item(reader);) {
        buffer_truncate(&text, 0);
        cJSON *item = json_read_raw(reader, &text) ? json_parse(text.data, text.size) : NULL;
        if (item)
            script_maps_read_item(trace->maps, item);
        cJSON_Delete(item);
    }
    buffer_free(&text);
}

/* Reads a trace's `metadata`, or our own member of that or of a profile. */
static void read_metadata(struct trace_file *trace, struct json_reader *reader, bool ours)
{
    if (!field_object(reader))
        return;
    trace->is_ours |= ours;
    for (struct json_text key; json_next_key(reader, &key);) {
        if (json_text_is(key, "sourceMaps"))
            read_source_maps(trace, reader);
        else if (!ours && json_text_is(key, "tabcap"))
            read_metadata(trace, reader, true);
        else if (ours && json_text_is(key, "dataLoss"))
            trace->data_lost = field_bool(reader);
        else if (ours && json_text_is(key, "virtualClock"))
            trace->is_virtual_clock = field_bool(reader);
        else if (ours && json_text_is(key, "machineSpeed"))
            trace->machine_speed = field_number(reader, 0);
        else if (ours && json_text_is(key, "nodeNames"))
            read_node_names(trace, reader);
        else if (ours && json_text_is(key, "conditions"))
            read_conditions(trace, reader);
        else if (!ours || !json_text_is(key, "schemaVersion"))
            json_skip(reader);
        else if (field_number(reader, 0) > SCRIPT_MAPS_SCHEMA_VERSION)
            json_reader_fail(reader, "a newer tabcap wrote it: see the schemaVersion");
    }
}

/* Returns what the file is instead, if a member gives it away. */
static const char *read_object(struct trace_file *trace, struct json_reader *reader)
{
    struct sampling sampling = {0};
    const char *other_kind = NULL;
    json_enter_object(reader);
    for (struct json_text key; !other_kind && json_next_key(reader, &key);) {
        if (json_text_is(key, "traceEvents"))
            trace_file_read_events(trace, reader);
        else if (json_text_is(key, "metadata") || json_text_is(key, "tabcap"))
            read_metadata(trace, reader, json_text_is(key, "tabcap"));
        else if (json_text_is(key, "log"))
            other_kind = "a HAR file: use \"tabcap har summary\"";
        else if (json_text_is(key, "snapshot"))
            other_kind = "a heap snapshot: use \"tabcap heap summary\"";
        else
            sampling_read_member(&sampling, &trace->frames, reader, key);
    }
    /* A sampling heap profile has a `head` too, but no times. */
    bool timed = sampling.times_us.count || sampling.end_us > 0;
    if (!trace->is_trace && sampling.nodes.count && timed)
        VECTOR_PUSH(&trace->samplings, sampling);
    else
        sampling_free(&sampling);
    return trace->is_trace ? NULL : other_kind;
}

static bool read_file(struct trace_file *trace, struct json_reader *reader, struct error *err)
{
    enum json_kind kind = json_peek(reader);
    const char *other_kind = NULL;
    bool may_end_here = false; /* the array form of a trace needs no closing bracket */
    if (kind == JSON_KIND_ARRAY)
        may_end_here = trace_file_read_events(trace, reader);
    else if (kind == JSON_KIND_OBJECT)
        other_kind = read_object(trace, reader);
    if (other_kind)
        return error_set(err, ERROR_INPUT, "it is %s", other_kind);

    if (json_reader_truncated(reader) && trace->event_count)
        trace->cut_short = !may_end_here;
    else if (kind == JSON_KIND_NONE && !json_reader_check(reader, err))
        return error_context(err, "it is neither a trace nor a CPU profile");
    else if ((kind == JSON_KIND_ARRAY || kind == JSON_KIND_OBJECT) &&
             !json_reader_finish(reader, err))
        return false;
    if (trace->is_trace && !trace->event_count)
        return error_set(err, ERROR_INPUT, "it holds no trace events");
    if (!trace->is_trace && !trace->samplings.count)
        return error_set(err, ERROR_INPUT, "it is neither a trace nor a CPU profile");
    return true;
}

struct trace_file *trace_file_read(const char *path, struct trace_file_options options,
                                   struct error *err)
{
    if (options.source_map_folder && !files_is_folder(options.source_map_folder)) {
        error_set(err, ERROR_USAGE, "cannot read source maps: %s is not a folder",
                  options.source_map_folder);
        return NULL;
    }
    struct json_reader *reader = json_reader_open(path, err);
    if (!reader)
        return NULL;
    json_reader_watch(reader, options.progress, "reading");
    struct trace_file *trace = xalloc(sizeof *trace);
    trace->path = xstrdup(files_input_name(path));
    trace->maps = script_maps_new();
    script_maps_set_folder(trace->maps, options.source_map_folder);
    intern_add(&trace->strings, "", 0);
    bool ok = read_file(trace, reader, err);
    json_reader_free(reader);
    if (!ok) {
        error_prefix(err, "cannot read %s", trace->path);
        trace_file_free(trace);
        return NULL;
    }
    trace_file_find_threads(trace);
    return trace;
}

struct trace_file_gaps trace_file_gaps(const struct trace_file *trace)
{
    return (struct trace_file_gaps){trace->cut_short, trace->data_lost,
                                    script_maps_problem(trace->maps), trace->is_virtual_clock};
}

bool trace_file_lacked_processor(const struct trace_file *trace)
{
    const double least_share = 0.8;
    double tasks_us = 0, cpu_us = 0;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct thread *thread = &trace->threads.items[i];
        tasks_us += thread->is_page_main ? thread->long_tasks_us : 0;
        cpu_us += thread->is_page_main ? thread->long_tasks_cpu_us : 0;
    }
    return cpu_us < least_share * tasks_us;
}

double trace_file_machine_speed(const struct trace_file *trace)
{
    return trace->machine_speed > 0 ? trace->machine_speed : NAN;
}

const char *trace_file_conditions(const struct trace_file *trace)
{
    return trace_file_text(trace, trace->conditions);
}

void trace_file_free(struct trace_file *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->samplings.count; i++)
        sampling_free(&trace->samplings.items[i]);
    for (size_t i = 0; i < trace->threads.count; i++) {
        free(trace->threads.items[i].spans.items);
        free(trace->threads.items[i].open_spans.items);
    }
    free(trace->samplings.items);
    free(trace->threads.items);
    free(trace->frame_processes.items);
    free(trace->navigations.items);
    free(trace->paints.items);
    free(trace->shifts.items);
    free(trace->requests.items);
    free(trace->largest_images.items);
    free(trace->unsized_images.items);
    free(trace->painted_images.items);
    free(trace->pre_paints.items);
    free(trace->frame_creations.items);
    free(trace->document_starts.items);
    string_map_free(&trace->node_names);
    string_map_free(&trace->script_urls);
    free(trace->interaction_edges.items);
    free(trace->measure_edges.items);
    free(trace->marks.items);
    free(trace->frame_events.items);
    intern_free(&trace->strings);
    call_frames_free(&trace->frames);
    script_maps_free(trace->maps);
    free(trace->path);
    free(trace);
}
