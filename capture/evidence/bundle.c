#include "capture/evidence/bundle.h"

#include <libgen.h>
#include <string.h>
#include <sys/param.h>

#include "capture/evidence/bundle_seal.h"
#include "capture/evidence/dom_snapshot.h"
#include "capture/evidence/left_out.h"
#include "capture/evidence/manifest.h"
#include "capture/evidence/repeat_command.h"
#include "capture/evidence/timeline_import.h"
#include "capture/page/conditions.h"
#include "capture/sources/heap.h"
#include "encode/video_clip.h"
#include "encode/video_stills.h"
#include "util/files.h"
#include "util/json_value.h"
#include "util/string_list.h"
#include "util/text.h"

struct bundle {
    struct destination *destination;
    struct repeat_command command;
    char *root; /* of the app, if it is on this machine */
    bool page_has_sources;
    char *browser;
    cJSON *conditions; /* as they were at the start */
    struct string_list notes;
    struct staged_file *video, *screenshot, *trace;
    struct staged_file *report, *summary, *timeline, *sheet, *script, *facts;
    struct staged_file *error_dom_file, *end_dom_file;
    struct dom_snapshot error_dom, end_dom;
    struct staged_file *steps_file, *storage_file;
    struct step_log steps;
};

/* Opening */

static bool is_directly_in(const char *path, const char *folder)
{
    char *copy = xstrdup(path);
    char *parent = realpath(dirname(copy), NULL);
    char *real_folder = realpath(folder, NULL);
    bool inside = parent && text_equals(parent, real_folder);
    free(real_folder);
    free(parent);
    free(copy);
    return inside;
}

/* Has a source write into the bundle. If the user gave it a path, that gets a copy. */
static struct staged_file *stage(struct evidence *evidence, const struct source_type *source,
                                 const char *name, enum content content, struct error *err)
{
    const char *bundle = evidence->capture->run->evidence;
    const char *path = source->path(evidence->capture);
    bool inside = path && is_directly_in(path, bundle);
    const char *slash = inside ? strrchr(path, '/') : NULL;
    char *own_name =
        inside ? xstrdup(slash ? slash + 1 : path)
               : xasprintf("%s%s", name, path && text_has_extension(path, ".gz") ? ".gz" : "");
    struct staged_file *file =
        staging_add(&evidence->staging, own_name, content, inside ? NULL : path, err);
    free(own_name);
    if (!file)
        return NULL;
    file->source = source->name;
    file->shown_path = file->copy ? xstrdup(path)
                                  : xasprintf("%s%s%s", bundle,
                                              text_ends_with(bundle, "/") ? "" : "/", file->name);
    return file;
}

static bool check_formats(const struct run_options *run, struct error *err)
{
    if (run->record && !text_has_extension(run->record, ".mp4") &&
        !text_has_extension(run->record, ".webm"))
        return error_set(err, ERROR_USAGE, "a bundle's video is an .mp4 or .webm file, not %s",
                         run->record);
    if (run->keep_last_us && run->record && !text_has_extension(run->record, ".mp4"))
        return error_set(err, ERROR_USAGE, "--keep-last keeps an .mp4 file, not %s", run->record);
    return !run->screenshot || text_has_extension(run->screenshot, ".png") ||
           error_set(err, ERROR_USAGE, "a screenshot is a PNG, so %s should end in .png",
                     run->screenshot);
}

static bool stage_sources(struct evidence *evidence, struct error *err)
{
    struct bundle *bundle = evidence->bundle;
    const struct run_options *run = evidence->capture->run;
    const char *video =
        run->record && text_has_extension(run->record, ".webm") ? "video.webm" : "video.mp4";
    const char *trace = run->performance_trace ? "trace.json" : "trace.json.gz";
    const char *heap = run->heap_snapshot;
    bool raw_heap = heap && heap_is_raw_name(heap);
    /* A trace cannot be cut to its last minute in the time that a save may take. */
    bool takes_trace = run->performance_trace || !(run->keep_last_us || is_left_out(run, "trace"));
    bool takes_video = run->record || !is_left_out(run, "video");
    bool takes_screenshot = run->screenshot || !is_left_out(run, "screenshot");
    return (!takes_video ||
            (bundle->video = stage(evidence, &recorder_source, video, CONTENT_BINARY, err))) &&
           (!takes_screenshot ||
            (bundle->screenshot =
                 stage(evidence, &screenshot_source, "screenshot.png", CONTENT_BINARY, err))) &&
           (evidence->har = stage(evidence, &network_source, "network.har", CONTENT_JSON, err)) &&
           (!takes_trace ||
            (bundle->trace = stage(evidence, &tracer_source, trace, CONTENT_JSON, err))) &&
           (!run->cpu_profile ||
            stage(evidence, &profiler_source, "profile.cpuprofile", CONTENT_JSON, err)) &&
           (!heap || stage(evidence, &heap_source, raw_heap ? "heap.heapsnapshot" : "heap.json",
                           CONTENT_JSON, err));
}

/* The HAR is written even so, for the timeline's rows and for its secrets. */
static void mark_left_out(struct evidence *evidence)
{
    struct bundle *bundle = evidence->bundle;
    const struct {
        struct staged_file *file;
        const char *part;
    } files[] = {
        {bundle->trace, "trace"},          {bundle->video, "video"},
        {evidence->har, "network"},        {bundle->screenshot, "screenshot"},
        {bundle->sheet, "sheet"},          {bundle->sheet, "video"},
        {bundle->error_dom_file, "dom"},   {bundle->end_dom_file, "dom"},
        {bundle->script, "script"},        {bundle->steps_file, "steps"},
        {bundle->storage_file, "storage"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i].file && is_left_out(evidence->capture->run, files[i].part))
            files[i].file->is_left_out = true;
    }
}

static const char *script_file_name(const struct user_script *script)
{
    static const char *const names[] = {"script.ts", "script.tsx", "script.jsx", "script.mts",
                                        "script.json"};
    for (size_t i = 0; script && script->path && i < COUNT_OF(names); i++) {
        if (text_has_extension(script->path, strchr(names[i], '.')))
            return names[i];
    }
    return "script.js";
}

/* Takes all that is needed of a page's options, which may go with the page. `page` may be NULL. */
static void note_options(struct evidence *evidence, const struct page_options *page)
{
    struct bundle *bundle = evidence->bundle;
    repeat_command_make(&bundle->command, evidence->capture, page);
    if (page && !page->url && !page->attach)
        xstrset(&bundle->root, page->root ? page->root : ".");
}

bool bundle_open(struct evidence *evidence, struct error *err)
{
    struct bundle *bundle = evidence->bundle = xalloc(sizeof *bundle);
    const struct {
        struct staged_file **file;
        const char *name;
        enum content content;
    } own[] = {
        {&bundle->report, REPORT_NAME, CONTENT_DERIVED},
        {&bundle->summary, SUMMARY_NAME, CONTENT_DERIVED},
        {&bundle->timeline, TIMELINE_NAME, CONTENT_JSON_LINES},
        {&bundle->sheet, "sheet.png", CONTENT_BINARY},
        {&bundle->script, script_file_name(evidence->capture->script), CONTENT_TEXT},
        {&bundle->error_dom_file, DOM_AT_ERROR_NAME, CONTENT_TEXT},
        {&bundle->end_dom_file, DOM_AT_END_NAME, CONTENT_TEXT},
        {&bundle->steps_file, STEPS_NAME, CONTENT_JSON},
        {&bundle->storage_file, STORAGE_NAME, CONTENT_JSON},
        {&bundle->facts, MANIFEST_NAME, CONTENT_JSON},
    };
    note_options(evidence, evidence->capture->page_options);
    bool ok = check_formats(evidence->capture->run, err) &&
              left_out_check(evidence->capture->run, err) &&
              (bundle->destination = destination_open(evidence->capture->run->evidence, err));
    for (size_t i = 0; ok && i < COUNT_OF(own); i++)
        ok = (*own[i].file =
                  staging_add(&evidence->staging, own[i].name, own[i].content, NULL, err));
    if (!ok || !stage_sources(evidence, err))
        return false;
    mark_left_out(evidence);
    return true;
}

void bundle_start(struct evidence *evidence)
{
    const struct page *page = evidence->capture->page;
    if (!evidence->capture->page_options)
        note_options(evidence, page_options(page));
    /* A server that compiles the app, as Vite does, puts its source into each module. */
    evidence->bundle->page_has_sources = app_compiles(page_app(page));
    evidence->bundle->conditions = conditions_describe(page_conditions(page));
    if (page_clock_is_virtual(page_clock(page)))
        json_set(&evidence->bundle->conditions, "clock:'virtual'");
    xstrset(&evidence->bundle->browser, browser_version(page_browser(page)));
}

void bundle_stop(struct evidence *evidence)
{
    struct bundle *bundle = evidence->bundle;
    const struct capture *capture = evidence->capture;
    const struct evidence *watcher = capture->rolling ? capture->rolling->evidence : evidence;
    int64_t from_us = capture->rolling ? capture_saved_from_us(capture) : 0;
    if (watcher->dom_watcher && !bundle->end_dom_file->is_left_out)
        dom_watcher_take(watcher->dom_watcher, from_us, &bundle->error_dom, &bundle->end_dom);
    if (watcher->step_recorder)
        bundle->steps = step_recorder_copy(watcher->step_recorder, from_us);
    bundle->end_dom.at_us = capture->end_us;
}

void bundle_add_note(struct evidence *evidence, const char *text)
{
    VECTOR_PUSH(&evidence->bundle->notes, xstrdup(text));
}

static void add_sheet(struct evidence *evidence)
{
    struct error failure = {0};
    const struct capture *capture = evidence->capture;
    const char *path = evidence->bundle->sheet->raw_path;
    if (!(capture->clip ? video_clip_write_sheet(capture->clip, evidence->bundle->video->raw_path,
                                                 path, &failure)
                        : video_write_sheet(capture->video, path, &failure))) {
        log_queue_write(evidence->capture->log_queue, LINE_NOTE, "%s", failure.message);
        bundle_add_note(evidence, failure.message);
    }
}

/* Finishing */

static bool is_written(const struct staged_file *file)
{
    return file && files_is_regular(file->raw_path);
}

static int64_t start_time(const struct capture *capture)
{
    return capture->start_us ? capture->start_us : capture->end_us;
}

/* A page that crashed or hangs gives no screenshot, but the video has its last picture. */
static void ensure_screenshot(struct evidence *evidence)
{
    struct bundle *bundle = evidence->bundle;
    const struct capture *capture = evidence->capture;
    int64_t last_us =
        capture->end_us - capture->start_us - SECOND_US / evidence->capture->run->record_fps;
    struct video_still still;
    if (bundle->screenshot && !is_written(bundle->screenshot) && is_written(bundle->video) &&
        video_stills_frame(bundle->video->raw_path, MAX(last_us, 0), bundle->screenshot->raw_path,
                           NULL, &still, &(struct error){0}))
        bundle_add_note(evidence, "the screenshot is the video's last frame");
}

static const char *outcome_text(const struct capture *capture, const struct error *outcome)
{
    if (!outcome->code)
        return NULL;
    return capture->thrown && *capture->thrown ? *capture->thrown : outcome->message;
}

/* A file that cannot be read costs only its rows. */
static bool write_timeline(struct evidence *evidence, const struct error *outcome,
                           struct error *err)
{
    struct bundle *bundle = evidence->bundle;
    const struct capture *capture = evidence->capture;
    struct timeline *timeline = &evidence->collector.timeline;
    int64_t threw_us = outcome->code == ERROR_SCRIPT ? evidence->collector.threw_us : 0;
    int64_t end_us = threw_us ? threw_us : capture->end_us;
    struct error failure = {0};
    if (is_written(evidence->har))
        timeline_add_requests(timeline, evidence->har->raw_path, &failure);
    struct quoting quoting = {bundle->root,
                              .quotes_mapped = bundle->page_has_sources ||
                                               evidence->capture->run->evidence_sources ||
                                               !evidence->redacts};
    if (is_written(bundle->trace))
        timeline_add_long_tasks(timeline, bundle->trace->raw_path, quoting, end_us, &failure);
    if (failure.code)
        bundle_add_note(evidence, failure.message);
    if (outcome->code && outcome->code != ERROR_CANCELLED)
        timeline_add_text(timeline, end_us, "error", ",\"endedRun\":true",
                          outcome_text(capture, outcome), NULL);
    return dom_snapshot_write(&bundle->error_dom, bundle->error_dom_file->raw_path, timeline,
                              err) &&
           dom_snapshot_write(&bundle->end_dom, bundle->end_dom_file->raw_path, timeline, err) &&
           timeline_write(timeline, start_time(capture), bundle->timeline->raw_path, err);
}

static bool write_steps(struct evidence *evidence, const struct error *outcome, struct error *err)
{
    struct bundle *bundle = evidence->bundle;
    struct step_ending ending = {evidence->capture->end_us, outcome->code == ERROR_SCRIPT};
    if (evidence->memory)
        secret_memory_exchange(evidence->memory, &evidence->secrets);
    if (bundle->steps.is_cut_short)
        bundle_add_note(evidence, "there were too many steps, so " STEPS_NAME " ends early");
    return step_log_write_steps(&bundle->steps, ending,
                                evidence->redacts ? &evidence->secrets : NULL,
                                bundle->steps_file->raw_path, err) &&
           step_log_write_storage(&bundle->steps, bundle->storage_file->raw_path, err);
}

static bool write_facts(struct evidence *evidence, const cJSON *artifacts,
                        const struct error *outcome, struct error *err)
{
    struct bundle *bundle = evidence->bundle;
    const struct capture *capture = evidence->capture;
    struct run_facts facts = {
        .browser = bundle->browser,
        .conditions = bundle->conditions,
        .start_us = capture->start_us ? capture->start_us + capture->real_lead_us : clock_now_us(),
        .duration_us = capture->end_us - start_time(capture),
        .error_code = outcome->code,
        .error = outcome_text(capture, outcome),
        .redacted = evidence->redacts,
        .timeline = &evidence->collector.timeline,
        .command = &bundle->command,
        .notes = &bundle->notes,
        .artifacts = artifacts,
        .staging = &evidence->staging,
    };
    return manifest_write_facts(&facts, bundle->facts->raw_path, err);
}

static void announce(const struct evidence *evidence, const cJSON *facts, size_t file_count)
{
    struct buffer text = {0};
    double masked = json_number(facts, "redaction.maskedCount", 0);
    if (json_get(facts, "redaction"))
        buffer_printf(&text, "with %.0f secret%s masked", masked, masked == 1 ? "" : "s");
    else
        buffer_puts(&text, "NOT redacted");
    if (json_number(facts, "redaction.leftCount", 0) > 0)
        buffer_puts(&text, "; the report says where text that looks random was left");
    log_queue_write(evidence->capture->log_queue, LINE_NOTE, "saved %s: %zu files, %s",
                    evidence->capture->run->evidence, file_count, text.data);
    buffer_free(&text);
}

bool bundle_write(struct evidence *evidence, const cJSON *artifacts, const struct error *outcome,
                  struct error *err)
{
    struct bundle *bundle = evidence->bundle;
    const struct capture *capture = evidence->capture;
    const struct user_script *script = evidence->capture->script;
    if (json_get(artifacts, "record.frames") && !bundle->sheet->is_left_out)
        add_sheet(evidence);
    ensure_screenshot(evidence);
    repeat_command_set_length(&bundle->command, evidence->capture,
                              capture->end_us - start_time(capture));
    return (!script ||
            outfile_save(bundle->script->raw_path, script->code, strlen(script->code), err)) &&
           write_steps(evidence, outcome, err) && write_timeline(evidence, outcome, err) &&
           write_facts(evidence, artifacts, outcome, err);
}

bool bundle_finish(struct evidence *evidence, const struct redactor *redactor, struct error *err)
{
    struct staging *staging = &evidence->staging;
    cJSON *facts = bundle_seal(staging, redactor, TABCAP_VERSION, err);
    size_t file_count;
    bool ok = facts && bundle_deliver(staging, evidence->bundle->destination, &file_count, err);
    if (ok) {
        announce(evidence, facts, file_count);
    } else if (facts) {
        log_queue_write(evidence->capture->log_queue, LINE_NOTE, "the bundle is left in %s",
                        staging->folder.path);
        staging_keep(staging);
    }
    cJSON_Delete(facts);
    return ok;
}

void bundle_free(struct bundle *bundle)
{
    if (!bundle)
        return;
    destination_free(bundle->destination);
    dom_snapshot_free(&bundle->error_dom);
    dom_snapshot_free(&bundle->end_dom);
    string_list_free(&bundle->notes);
    repeat_command_free(&bundle->command);
    step_log_free(&bundle->steps);
    free(bundle->root);
    free(bundle->browser);
    cJSON_Delete(bundle->conditions);
    free(bundle);
}
