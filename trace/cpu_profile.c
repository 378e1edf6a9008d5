#include "trace/cpu_profile.h"

#include <math.h>

#include "trace/profile_totals.h"
#include "trace/sort.h"
#include "trace/trace_file_data.h"
#include "util/text.h"

struct builder {
    struct cpu_profile *profile;
    struct trace_file *trace;
    struct intern function_keys, node_keys, script_keys;
    VECTOR(uint32_t) script_frames; /* by script: a frame that has its URL */
    uint32_t thread;                /* of the sampling that is being added */
    const char *thread_name;
    struct resolved {
        uint32_t function;
        const struct sampling *sampling; /* for which it holds */
    } * by_frame;
};

/* How the nodes of one sampling, by their index there, enter the tree. */
struct placement {
    struct intern ids;
    struct place {
        uint32_t frame, parent, node;
    } * places;
};

static enum function_role role_of(const struct original_frame *frame)
{
    if (*frame->file)
        return FUNCTION_CODE;
    if (text_equals(frame->function_name, "(root)"))
        return FUNCTION_ROOT;
    if (text_equals(frame->function_name, "(idle)"))
        return FUNCTION_IDLE;
    return text_equals(frame->function_name, "(program)") ? FUNCTION_PROGRAM : FUNCTION_CODE;
}

static uint32_t add_function(struct builder *builder, struct original_frame frame)
{
    if (!*frame.function_name)
        frame.function_name = "(anonymous)";
    char *key =
        xasprintf("%p:%d:%d:%d:%zu:%s%s", (const void *)builder->thread_name, frame.owner,
                  frame.line, frame.column, strlen(frame.file), frame.file, frame.function_name);
    uint32_t number = intern_add(&builder->function_keys, key, strlen(key));
    free(key);
    if (number == builder->profile->functions.count)
        VECTOR_PUSH(&builder->profile->functions,
                    (struct profile_function){frame, builder->thread_name, role_of(&frame),
                                              .caller = PROFILE_NONE});
    return number;
}

static struct script_key script_of(const struct builder *builder, const struct call_frame *frame)
{
    return (struct script_key){builder->thread,
                               frame->script_id ? strtoul(frame->script_id, NULL, 10) : 0};
}

static void note_script_url(struct builder *builder, uint32_t frame_number)
{
    struct call_frame frame = call_frames_get(&builder->trace->frames, frame_number);
    struct script_key key = script_of(builder, &frame);
    if (key.id && *frame.url)
        intern_add(&builder->script_keys, &key, sizeof key);
    if (intern_count(&builder->script_keys) > builder->script_frames.count)
        VECTOR_PUSH(&builder->script_frames, frame_number);
}

/* V8 leaves out the URL of a function that was inlined into its caller. */
static const char *script_url(const struct builder *builder, const struct call_frame *frame)
{
    const struct trace_file *trace = builder->trace;
    struct script_key key = script_of(builder, frame);
    uint32_t number = intern_find(&builder->script_keys, &key, sizeof key);
    if (number != INTERN_NONE)
        return call_frames_get(&trace->frames, builder->script_frames.items[number]).url;
    return trace_file_string(trace,
                             key.id ? string_map_get(&trace->script_urls, &key, sizeof key) : 0);
}

static uint32_t function_of(struct builder *builder, const struct sampling *sampling,
                            uint32_t frame_number)
{
    struct resolved *resolved = &builder->by_frame[frame_number];
    if (resolved->sampling != sampling) {
        struct call_frame frame = call_frames_get(&builder->trace->frames, frame_number);
        frame.url = *frame.url ? frame.url : script_url(builder, &frame);
        *resolved = (struct resolved){
            add_function(builder, script_maps_resolve_function(builder->trace->maps, &frame)),
            sampling};
    }
    return resolved->function;
}

static bool is_ours(const struct cpu_profile *profile, uint32_t node)
{
    return profile_function_at(profile, node)->frame.owner == OWNER_TABCAP;
}

/* What the browser does for tabcap's code is counted apart from what it does for the page's. */
static uint32_t as_our_built_in(struct builder *builder, uint32_t function)
{
    struct original_frame frame = builder->profile->functions.items[function].frame;
    if (frame.owner != OWNER_BROWSER)
        return function;
    frame.owner = OWNER_TABCAP;
    return add_function(builder, frame);
}

static uint32_t add_node(struct builder *builder, uint32_t parent, uint32_t function)
{
    struct cpu_profile *profile = builder->profile;
    if (profile->functions.items[function].role == FUNCTION_ROOT && parent != PROFILE_NONE)
        return parent;
    if (parent != PROFILE_NONE && is_ours(profile, parent))
        function = as_our_built_in(builder, function);
    const uint32_t key[] = {parent, function};
    uint32_t number = intern_add(&builder->node_keys, key, sizeof key);
    if (number == profile->nodes.count)
        VECTOR_PUSH(&profile->nodes, (struct profile_node){function, parent, PROFILE_NONE,
                                                           PROFILE_NONE, PROFILE_NONE, 0, 0});
    return number;
}

static uint32_t index_of(const struct placement *placement, int id)
{
    return intern_find(&placement->ids, &id, sizeof id);
}

static bool place_nodes(struct builder *builder, const struct sampling *sampling,
                        struct placement *placement, struct error *err)
{
    struct place *places = placement->places = xalloc((sampling->nodes.count + 1) * sizeof *places);
    for (size_t i = 0; i < sampling->nodes.count; i++) {
        const struct sampled_node *node = &sampling->nodes.items[i];
        places[intern_add(&placement->ids, &node->id, sizeof node->id)] =
            (struct place){node->frame, INTERN_NONE, PROFILE_NONE};
        note_script_url(builder, node->frame);
    }
    for (size_t i = 0; i < sampling->edges.count; i++) {
        uint32_t child = index_of(placement, sampling->edges.items[i].child_id);
        if (child != INTERN_NONE)
            places[child].parent = index_of(placement, sampling->edges.items[i].parent_id);
    }
    uint32_t count = intern_count(&placement->ids);
    VECTOR(uint32_t) path = {0};
    for (uint32_t i = 0; i < count && path.count <= count; i++) {
        uint32_t at = i;
        for (; at != INTERN_NONE && places[at].node == PROFILE_NONE && path.count <= count;
             at = places[at].parent)
            VECTOR_PUSH(&path, at);
        uint32_t node = at == INTERN_NONE ? PROFILE_ROOT : places[at].node;
        while (path.count && path.count <= count) {
            struct place *place = &places[path.items[--path.count]];
            node = place->node =
                add_node(builder, node, function_of(builder, sampling, place->frame));
        }
    }
    free(path.items);
    return !path.count || error_set(err, ERROR_INPUT, "a node of its call tree is its own caller");
}

/* A sample's node is missing where a trace lost a chunk. */
static uint32_t node_of(struct builder *builder, const struct placement *placement, int id)
{
    uint32_t index = index_of(placement, id);
    if (index != INTERN_NONE)
        return placement->places[index].node;
    struct original_frame unknown = {"(unknown)", "", .owner = OWNER_BROWSER};
    return add_node(builder, PROFILE_ROOT, add_function(builder, unknown));
}

/* V8 gives garbage collection no stack. Whoever ran before it made the garbage. */
static void claim_our_garbage(struct builder *builder, struct profile_thread *thread)
{
    const struct cpu_profile *profile = builder->profile;
    for (size_t i = 1; i < thread->samples.count; i++) {
        uint32_t *node = &thread->samples.items[i].node;
        if (is_ours(profile, thread->samples.items[i - 1].node) &&
            text_equals(profile_function_at(profile, *node)->frame.function_name,
                        "(garbage collector)"))
            *node = add_node(builder, PROFILE_ROOT,
                             as_our_built_in(builder, profile->nodes.items[*node].function));
    }
}

static void add_timed_samples(struct builder *builder, const struct sampling *sampling,
                              const struct placement *placement, struct profile_thread *thread)
{
    size_t count = sampling->sample_ids.count;
    count = sampling->times_us.count < count ? sampling->times_us.count : count;
    double at_us = sampling->start_us;
    for (size_t i = 0; i < count; i++) {
        at_us = sampling->times_us.items[i] + (sampling->nested ? 0 : at_us);
        uint32_t node = node_of(builder, placement, sampling->sample_ids.items[i]);
        VECTOR_PUSH(&thread->samples, (struct profile_sample){at_us, node});
    }
    /* Intervals can be negative. */
    VECTOR_SORT(&thread->samples, compare_leading_doubles);
    claim_our_garbage(builder, thread);
    double first_us = thread->samples.items[0].at_us;
    double last_us = thread->samples.items[count - 1].at_us;
    double end_us = count > 1 ? last_us + (last_us - first_us) / (double)(count - 1) : last_us;
    if (sampling->nested && sampling->times_us.count > count)
        end_us = fmax(last_us, sampling->times_us.items[count]);
    VECTOR_PUSH(&thread->samples, (struct profile_sample){end_us, PROFILE_ROOT});
    builder->profile->sample_count += count;
}

/* A profile may hold only a count of hits for each node. */
static void add_counted_samples(struct builder *builder, const struct sampling *sampling,
                                const struct placement *placement, struct profile_thread *thread)
{
    size_t hits = 0;
    for (size_t i = 0; i < sampling->nodes.count; i++)
        hits += sampling->nodes.items[i].hit_count > 0 ? sampling->nodes.items[i].hit_count : 0;
    double duration_us =
        fmax(sampling->end_us - sampling->start_us, 0) * (sampling->nested ? 1e6 : 1);
    double at_us = 0;
    for (size_t i = 0; i < sampling->nodes.count; i++) {
        const struct sampled_node *node = &sampling->nodes.items[i];
        if (node->hit_count <= 0)
            continue;
        VECTOR_PUSH(&thread->samples,
                    (struct profile_sample){at_us, node_of(builder, placement, node->id)});
        at_us += duration_us * node->hit_count / (double)hits;
    }
    VECTOR_PUSH(&thread->samples, (struct profile_sample){at_us, PROFILE_ROOT});
    builder->profile->sample_count += hits;
}

static bool add_sampling(struct builder *builder, const struct sampling *sampling,
                         struct error *err)
{
    struct placement placement = {0};
    struct profile_thread thread = {.thread = sampling->thread};
    const struct trace_file *trace = builder->trace;
    builder->thread = sampling->thread;
    if (trace->is_trace)
        builder->thread_name =
            trace_file_string(trace, trace->threads.items[sampling->thread].name);
    bool ok = place_nodes(builder, sampling, &placement, err);
    if (ok && sampling->sample_ids.count && sampling->times_us.count)
        add_timed_samples(builder, sampling, &placement, &thread);
    else if (ok)
        add_counted_samples(builder, sampling, &placement, &thread);
    if (thread.samples.count > 1)
        VECTOR_PUSH(&builder->profile->threads, thread);
    else
        free(thread.samples.items);
    intern_free(&placement.ids);
    free(placement.places);
    return ok;
}

/* A thread has two samplings when a CPU profile was taken during the trace. */
static bool add_page_samplings(struct builder *builder, struct error *err)
{
    const struct trace_file *trace = builder->trace;
    const struct sampling **chosen = xalloc((trace->threads.count + 1) * sizeof *chosen);
    for (size_t i = 0; i < trace->samplings.count; i++) {
        const struct sampling *sampling = &trace->samplings.items[i];
        if (!sampling->has_thread || !trace->threads.items[sampling->thread].in_page)
            continue;
        if (!chosen[sampling->thread] || chosen[sampling->thread]->priority < sampling->priority)
            chosen[sampling->thread] = sampling;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < trace->threads.count; i++)
        ok = !chosen[i] || add_sampling(builder, chosen[i], err);
    free(chosen);
    return ok;
}

bool cpu_profile_build(struct cpu_profile *profile, struct trace_file *trace, struct error *err)
{
    *profile = (struct cpu_profile){0};
    struct builder builder = {.profile = profile, .trace = trace, .thread_name = MAIN_THREAD_NAME};
    builder.by_frame = xalloc((intern_count(&trace->frames.keys) + 1) * sizeof *builder.by_frame);
    struct original_frame root = {"(root)", "", .owner = OWNER_BROWSER};
    add_node(&builder, PROFILE_NONE, add_function(&builder, root));
    bool ok = trace->is_trace ? add_page_samplings(&builder, err)
                              : add_sampling(&builder, &trace->samplings.items[0], err);
    intern_free(&builder.function_keys);
    intern_free(&builder.node_keys);
    intern_free(&builder.script_keys);
    free(builder.script_frames.items);
    free(builder.by_frame);
    if (!ok)
        return error_context(err, "cannot read %s", trace->path);
    profile_add_up(profile);
    return true;
}

const struct profile_thread *profile_find_thread(const struct cpu_profile *profile, uint32_t thread)
{
    for (size_t i = 0; i < profile->threads.count; i++) {
        if (profile->threads.items[i].thread == thread)
            return &profile->threads.items[i];
    }
    return NULL;
}

size_t profile_thread_seek(const struct profile_thread *thread, double at_us)
{
    size_t low = 0, high = thread->samples.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (thread->samples.items[middle + 1].at_us <= at_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void cpu_profile_free(struct cpu_profile *profile)
{
    for (size_t i = 0; i < profile->threads.count; i++)
        free(profile->threads.items[i].samples.items);
    free(profile->threads.items);
    free(profile->functions.items);
    free(profile->hottest.items);
    free(profile->nodes.items);
    *profile = (struct cpu_profile){0};
}
