#include "capture/evidence/bundle.h"
#include "capture/evidence/left_out.h"
#include "capture/evidence/mask.h"
#include "capture/evidence/saved_file.h"
#include "capture/evidence/secret_watcher.h"
#include "encode/video_clip.h"
#include "util/json_value.h"
#include "util/text.h"

static bool stage_lone_har(struct evidence *evidence, struct error *err)
{
    const char *path = evidence->capture->shared->network_trace;
    const char *name = text_has_extension(path, ".gz") ? "network.har.gz" : "network.har";
    evidence->har = staging_add(&evidence->staging, name, CONTENT_JSON, path, err);
    if (!evidence->har)
        return false;
    evidence->har->source = network_source.name;
    evidence->har->shown_path = xstrdup(path);
    return true;
}

/* A rolling capture's files are never finished. Their folder is where its sources keep things. */
static bool stage_rolling(struct evidence *evidence, const struct source_type *source,
                          const char *name, struct error *err)
{
    struct staged_file *file = staging_add(&evidence->staging, name, CONTENT_BINARY, NULL, err);
    if (!file)
        return false;
    file->source = source->name;
    file->shown_path = xstrdup(name);
    return true;
}

/* Whether it watches the page for a bundle: its own, or those that are saved from it. */
static bool watches_for_bundle(const struct capture *capture)
{
    return capture->is_rolling || (capture->run->evidence && !capture->rolling);
}

struct evidence *evidence_open(struct capture *capture, struct error *err)
{
    struct evidence *evidence = xalloc(sizeof *evidence);
    evidence->capture = capture;
    const struct run_options *run = capture->run;
    struct event_collector *collector = &evidence->collector;
    bool has_video = run->record || !is_left_out(run, "video");
    capture->evidence = evidence;
    collector->keeps_timeline = watches_for_bundle(capture);
    collector->timeline.span_us = capture->is_rolling ? capture_kept_us(capture) : 0;
    evidence->redacts = evidence->capture->shared->redact &&
                        (run->evidence || evidence->capture->shared->network_trace ||
                         capture->is_of_session || capture->is_rolling);
    if (evidence->redacts && capture->page_options)
        learn_option_secrets(&evidence->secrets, capture->page_options);
    if (watches_for_bundle(capture) ? has_video
                                    : run->record && run->record_cursor && !capture->rolling)
        collector->cursor = cursor_new(run->record_keys);
    bool ok = !evidence->redacts ||
              learn_secret_variables(&evidence->secrets, &evidence->capture->shared->secret_env,
                                     evidence->capture->shared->environment, err);
    if (ok && run->evidence)
        ok = bundle_open(evidence, err);
    else if (ok && capture->is_rolling)
        ok = stage_rolling(evidence, &network_source, "network.har", err) &&
             (!has_video || stage_rolling(evidence, &recorder_source, "video.mp4", err));
    else if (ok && evidence->redacts && evidence->capture->shared->network_trace)
        ok = stage_lone_har(evidence, err);
    if (!ok) {
        evidence_free(evidence);
        return NULL;
    }
    return evidence;
}

struct source_file evidence_place(const struct evidence *evidence, const char *source,
                                  const char *asked)
{
    const struct staged_file *file = staging_find(&evidence->staging, source);
    return file ? (struct source_file){.path = file->raw_path, .shown = file->shown_path}
                : (struct source_file){.path = asked, .shown = asked};
}

static void watch_secrets(struct evidence *evidence, struct page *page)
{
    if (!evidence->capture->page_options)
        learn_option_secrets(&evidence->secrets, page_options(page));
    evidence->memory = secret_memory_hold(page_secrets(page));
    secret_memory_exchange(evidence->memory, &evidence->secrets);
    enum watch_level level = watches_for_bundle(evidence->capture) ? WATCH_BUNDLE
                             : evidence->bundle                    ? WATCH_SAVE
                             : evidence->har                       ? WATCH_CAPTURE
                                                                   : WATCH_SESSION;
    evidence->watcher = secret_watcher_start(page, level);
}

bool evidence_start(struct evidence *evidence, struct wait wait, struct error *err)
{
    struct page *page = evidence->capture->page;
    const struct run_options *run = evidence->capture->run;
    if (evidence->started)
        return true;
    evidence->started = true;
    if (evidence->bundle)
        bundle_start(evidence);
    /* With --keep-last, it is the rolling capture that covers things. */
    bool covers = !run->keep_last_us || evidence->capture->is_rolling;
    if (covers && run->masks.count && !(evidence->mask = mask_start(page, &run->masks, wait, err)))
        return false;
    if (evidence->redacts)
        watch_secrets(evidence, page);
    /* A page that is yet to load has nothing to cover. */
    if (evidence->mask || (evidence->redacts && watches_for_bundle(evidence->capture) &&
                           !evidence->capture->page_options))
        mask_await_paint(page);
    if (evidence->capture->video || evidence->collector.keeps_timeline)
        event_collector_start(&evidence->collector, page, &run->masks);
    if (watches_for_bundle(evidence->capture) && !is_left_out(run, "dom"))
        evidence->dom_watcher = dom_watcher_start(page, &run->masks, run->keep_last_us);
    if (watches_for_bundle(evidence->capture))
        evidence->step_recorder =
            step_recorder_start(page, &run->masks, evidence->collector.timeline.span_us);
    return true;
}

void evidence_stop(struct evidence *evidence)
{
    const struct capture *capture = evidence->capture;
    if (evidence->started && capture->rolling)
        event_collector_copy(&capture->rolling->evidence->collector, capture_saved_from_us(capture),
                             &evidence->collector);
    if (evidence->step_recorder)
        step_recorder_stop(evidence->step_recorder);
    if (evidence->started && evidence->bundle)
        bundle_stop(evidence);
    dom_watcher_free(evidence->dom_watcher);
    evidence->dom_watcher = NULL;
}

void evidence_collect(struct evidence *evidence)
{
    const struct capture *capture = evidence->capture;
    event_collector_stop(&evidence->collector);
    if (evidence->collector.cursor)
        cursor_stop(evidence->collector.cursor);
    secret_watcher_stop(evidence->watcher);
    evidence->watcher = NULL;
    if (evidence->mask)
        injection_stop(evidence->mask);
    injection_free(evidence->mask);
    evidence->mask = NULL;
    if (evidence->bundle && capture->page)
        timeline_map_stacks(&evidence->collector.timeline, capture->page,
                            capture->script ? capture->script->name : "script");
}

/* Of all that the page has shown, and of the files that are finished by now. Returns NULL if
 * nothing is to be masked. */
static struct redactor *make_redactor(struct evidence *evidence)
{
    struct secrets *secrets = &evidence->secrets;
    if (!evidence->redacts)
        return NULL;
    for (size_t i = 0; i < evidence->collector.marks.count; i++)
        learn_secrets(secrets, span_of(evidence->collector.marks.items[i].name), (struct place){0});
    staging_learn(&evidence->staging, secrets, NULL, &evidence->learning_failure);
    if (evidence->memory)
        secret_memory_exchange(evidence->memory, secrets);
    secrets_check(secrets, &evidence->learning_failure);
    return redactor_new(secrets, (struct redactor_options){
                                     .hides_home = evidence->bundle,
                                     .removes_sources = !evidence->capture->run->evidence_sources});
}

/* The video */

void evidence_draw_cursor(struct evidence *evidence)
{
    if (evidence->collector.cursor)
        cursor_start(evidence->collector.cursor, evidence->capture->video,
                     evidence->capture->start_us);
}

void evidence_add_chapters(struct evidence *evidence)
{
    /* A clip has yet to wait for its encoder, so the time to learn the secrets is now. */
    bool learns = evidence->collector.marks.count || evidence->capture->clip;
    struct redactor *redactor = learns ? make_redactor(evidence) : NULL;
    for (size_t i = 0; i < evidence->collector.marks.count; i++) {
        const struct mark *mark = &evidence->collector.marks.items[i];
        char *name = redactor ? redactor_mask_copy(redactor, mark->name) : xstrdup(mark->name);
        int64_t at_us = mark->at_us - evidence->capture->start_us;
        if (evidence->capture->clip)
            video_clip_add_chapter(evidence->capture->clip, at_us, name);
        else
            video_add_chapter(evidence->capture->video, at_us, name);
        free(name);
    }
    redactor_free(redactor);
    evidence->capture->lost_marks = evidence->collector.lost_mark_count;
}

/* Finishing */

/* Keeps only the artifacts that are now files of their own. */
static void publish_artifacts(const struct evidence *evidence, cJSON *artifacts, bool in_folder)
{
    for (cJSON *artifact = artifacts->child, *next; artifact; artifact = next) {
        next = artifact->next;
        const struct staged_file *file = staging_find(&evidence->staging, artifact->string);
        if (file && !(file->copy ? file->is_delivered : in_folder && !file->is_left_out))
            cJSON_Delete(cJSON_DetachItemViaPointer(artifacts, artifact));
    }
}

static void deliver(struct evidence *evidence, cJSON *artifacts, const struct error *outcome,
                    struct error *err)
{
    const char *bundle = evidence->capture->run->evidence;
    bool ok = !bundle || bundle_write(evidence, artifacts, outcome, err);
    struct redactor *redactor = make_redactor(evidence);
    ok = ok && error_forward(err, &evidence->learning_failure) &&
         (bundle ? bundle_finish(evidence, redactor, err)
                 : staging_clean(&evidence->staging, redactor, err));
    redactor_free(redactor);
    if (!ok)
        error_context(err, "%s was not saved",
                      bundle ? bundle : evidence->capture->shared->network_trace);
    staging_deliver(&evidence->staging, err);
    publish_artifacts(evidence, artifacts, ok && bundle && !text_has_extension(bundle, ".zip"));
    if (ok && bundle)
        json_set(&artifacts, "evidence:{path:%s}", bundle);
}

bool evidence_finish(struct evidence *evidence, cJSON *artifacts, const struct string_list *notes,
                     struct error *err)
{
    if (evidence->staging.files.count == 0)
        return true;
    for (size_t i = 0; evidence->bundle && i < notes->count; i++)
        bundle_add_note(evidence, notes->items[i]);
    struct error failure = {0};
    /* A run that was refused has no evidence, and must not replace that of an earlier one. */
    if (evidence->capture->start_us || (err->code != ERROR_USAGE && err->code != ERROR_BUSY))
        deliver(evidence, artifacts, err, &failure);
    else
        publish_artifacts(evidence, artifacts, false);
    if (failure.code && err->code)
        log_queue_write(evidence->capture->log_queue, LINE_NOTE, "%s", failure.message);
    return error_forward(err, &failure);
}

void evidence_free(struct evidence *evidence)
{
    if (!evidence)
        return;
    step_recorder_free(evidence->step_recorder);
    event_collector_free(&evidence->collector);
    secrets_free(&evidence->secrets);
    secret_memory_free(evidence->memory);
    staging_free(&evidence->staging);
    bundle_free(evidence->bundle);
    free(evidence);
}
