#include "trace/recording_data.h"

#include "trace/json_field.h"
#include "util/files.h"
#include "util/text.h"

static void read_source_maps(struct recording *recording, struct json_reader *reader)
{
    struct buffer text = {0};
    for (bool entered = field_array(reader); entered && json_next_item(reader);) {
        buffer_truncate(&text, 0);
        cJSON *item = json_read_raw(reader, &text) ? json_parse(text.data, text.size) : NULL;
        if (item)
            script_maps_read_item(recording->maps, item);
        cJSON_Delete(item);
    }
    buffer_free(&text);
}

/* Reads a trace's `metadata`, or our own member of that or of a profile. */
static void read_metadata(struct recording *recording, struct json_reader *reader, bool ours)
{
    if (!field_object(reader))
        return;
    for (struct json_text key; json_next_key(reader, &key);) {
        if (json_text_is(key, "sourceMaps"))
            read_source_maps(recording, reader);
        else if (!ours && json_text_is(key, "tabcap"))
            read_metadata(recording, reader, true);
        else if (ours && json_text_is(key, "dataLoss"))
            recording->data_lost = field_bool(reader);
        else if (!ours || !json_text_is(key, "schemaVersion"))
            json_skip(reader);
        else if (field_number(reader, 0) > SCRIPT_MAPS_SCHEMA_VERSION)
            json_reader_fail(reader, "a newer tabcap wrote it: see the schemaVersion");
    }
}

/* Returns what the file is instead, if a member gives it away. */
static const char *read_object(struct recording *recording, struct json_reader *reader)
{
    struct sampling sampling = {0};
    const char *other_kind = NULL;
    json_enter_object(reader);
    for (struct json_text key; !other_kind && json_next_key(reader, &key);) {
        if (json_text_is(key, "traceEvents"))
            recording_read_events(recording, reader);
        else if (json_text_is(key, "metadata") || json_text_is(key, "tabcap"))
            read_metadata(recording, reader, json_text_is(key, "tabcap"));
        else if (json_text_is(key, "log"))
            other_kind = "a HAR file: use \"tabcap har summary\"";
        else if (json_text_is(key, "snapshot"))
            other_kind = "a heap snapshot: use \"tabcap heap summary\"";
        else
            sampling_read_member(&sampling, &recording->frames, reader, key);
    }
    /* A sampling heap profile has a `head` too, but no times. */
    bool timed = sampling.times_us.count || sampling.end_us > 0;
    if (!recording->is_trace && sampling.nodes.count && timed)
        VECTOR_PUSH(&recording->samplings, sampling);
    else
        sampling_free(&sampling);
    return recording->is_trace ? NULL : other_kind;
}

static bool read_file(struct recording *recording, struct json_reader *reader, struct error *err)
{
    enum json_kind kind = json_peek(reader);
    const char *other_kind = NULL;
    bool may_end_here = false; /* the array form of a trace needs no closing bracket */
    if (kind == JSON_KIND_ARRAY)
        may_end_here = recording_read_events(recording, reader);
    else if (kind == JSON_KIND_OBJECT)
        other_kind = read_object(recording, reader);
    if (other_kind)
        return error_set(err, ERROR_INPUT, "it is %s", other_kind);

    if (json_reader_truncated(reader) && recording->event_count)
        recording->cut_short = !may_end_here;
    else if (kind == JSON_KIND_NONE && !json_reader_check(reader, err))
        return error_context(err, "it is neither a trace nor a CPU profile");
    else if ((kind == JSON_KIND_ARRAY || kind == JSON_KIND_OBJECT) &&
             !json_reader_finish(reader, err))
        return false;
    if (recording->is_trace && !recording->event_count)
        return error_set(err, ERROR_INPUT, "it holds no trace events");
    if (!recording->is_trace && !recording->samplings.count)
        return error_set(err, ERROR_INPUT, "it is neither a trace nor a CPU profile");
    return true;
}

/* A trace covers the whole browser. Where it does not say which frames are the page's, every
 * renderer counts. */
static void find_page_threads(struct recording *recording)
{
    struct intern page_pids = {0}, main_pids = {0};
    for (size_t i = 0; i < recording->frame_processes.count; i++) {
        const struct frame_process *holder = &recording->frame_processes.items[i];
        intern_add(&page_pids, &holder->pid, sizeof holder->pid);
        if (holder->frame == recording->main_frame)
            intern_add(&main_pids, &holder->pid, sizeof holder->pid);
    }
    for (size_t i = 0; i < recording->threads.count; i++) {
        struct thread *thread = &recording->threads.items[i];
        bool unknown = !recording->main_frame;
        bool holds_main = intern_find(&main_pids, &thread->pid, sizeof thread->pid) != INTERN_NONE;
        thread->in_page =
            unknown || intern_find(&page_pids, &thread->pid, sizeof thread->pid) != INTERN_NONE;
        thread->is_page_main = thread->is_renderer_main && (unknown || holds_main);
    }
    intern_free(&page_pids);
    intern_free(&main_pids);
}

struct recording *recording_read(const char *path, struct recording_options options,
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
    struct recording *recording = xalloc(sizeof *recording);
    recording->path = xstrdup(files_input_name(path));
    recording->maps = script_maps_new();
    script_maps_set_folder(recording->maps, options.source_map_folder);
    intern_add(&recording->strings, "", 0);
    bool ok = read_file(recording, reader, err);
    json_reader_free(reader);
    if (!ok) {
        error_prefix(err, "cannot read %s", recording->path);
        recording_free(recording);
        return NULL;
    }
    find_page_threads(recording);
    return recording;
}

struct recording_gaps recording_gaps(const struct recording *recording)
{
    return (struct recording_gaps){recording->cut_short, recording->data_lost,
                                   script_maps_problem(recording->maps)};
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    for (size_t i = 0; i < recording->samplings.count; i++)
        sampling_free(&recording->samplings.items[i]);
    for (size_t i = 0; i < recording->threads.count; i++) {
        free(recording->threads.items[i].spans.items);
        free(recording->threads.items[i].open_spans.items);
    }
    free(recording->samplings.items);
    free(recording->threads.items);
    free(recording->frame_processes.items);
    free(recording->navigations.items);
    free(recording->paints.items);
    free(recording->shifts.items);
    free(recording->interaction_edges.items);
    free(recording->measure_edges.items);
    free(recording->marks.items);
    free(recording->frame_events.items);
    intern_free(&recording->strings);
    call_frames_free(&recording->frames);
    script_maps_free(recording->maps);
    free(recording->path);
    free(recording);
}
