#include <stdio.h>
#include <string.h>

#include "capture/evidence/bundle.h"
#include "capture/evidence/mask.h"
#include "capture/evidence/saved_file.h"
#include "capture/evidence/secret_watcher.h"
#include "util/json_write.h"
#include "util/text.h"

static bool stage_lone_har(struct evidence *evidence, struct error *err)
{
    const char *path = evidence->shared.network_trace;
    const char *name = text_has_extension(path, ".gz") ? "network.har.gz" : "network.har";
    evidence->har = staging_add(&evidence->staging, name, CONTENT_JSON, path, err);
    if (evidence->har)
        evidence->shared.network_trace = evidence->har->raw_path;
    return evidence->har;
}

struct evidence *evidence_open(struct capture *capture, struct error *err)
{
    struct evidence *evidence = xalloc(sizeof *evidence);
    *evidence = (struct evidence){capture, *capture, *capture->run, *capture->shared};
    struct run_options *run = &evidence->run;
    struct event_collector *collector = &evidence->collector;
    collector->keeps_timeline = run->evidence;
    evidence->redacts = evidence->shared.redact &&
                        (run->evidence || evidence->shared.network_trace || capture->is_of_session);
    if (evidence->redacts && capture->page_options)
        learn_option_secrets(&evidence->secrets, capture->page_options);
    if (run->evidence || (run->record && run->record_cursor))
        collector->cursor = cursor_new(run->record_keys);
    bool ok = !evidence->redacts ||
              learn_secret_variables(&evidence->secrets, &evidence->shared.secret_env,
                                     evidence->shared.environment, err);
    if (ok && run->evidence)
        ok = bundle_open(evidence, err);
    else if (ok && evidence->redacts && evidence->shared.network_trace)
        ok = stage_lone_har(evidence, err);
    if (!ok) {
        evidence_free(evidence);
        return NULL;
    }
    capture->run = run;
    capture->shared = &evidence->shared;
    return evidence;
}

static void watch_secrets(struct evidence *evidence, struct page *page)
{
    if (!evidence->asked.page_options)
        learn_option_secrets(&evidence->secrets, page_options(page));
    evidence->memory = secret_memory_hold(page_secrets(page));
    secret_memory_exchange(evidence->memory, &evidence->secrets);
    enum watch_level level = evidence->bundle ? WATCH_BUNDLE
                             : evidence->har  ? WATCH_CAPTURE
                                              : WATCH_SESSION;
    evidence->watcher = secret_watcher_start(page, level);
}

bool evidence_start(struct evidence *evidence, struct wait wait, struct error *err)
{
    struct page *page = evidence->capture->page;
    const struct run_options *run = &evidence->run;
    if (evidence->started)
        return true;
    evidence->started = true;
    if (evidence->bundle)
        bundle_start(evidence);
    if (run->masks.count && !(evidence->mask = mask_start(page, &run->masks, wait, err)))
        return false;
    if (evidence->redacts)
        watch_secrets(evidence, page);
    /* A page that is yet to load has nothing to cover. */
    if (evidence->mask || (evidence->redacts && evidence->bundle && !evidence->asked.page_options))
        mask_await_paint(page);
    if (run->record)
        event_collector_start(&evidence->collector, page, &run->masks);
    return true;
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
    return redactor_new(
        secrets, (struct redactor_options){.hides_home = evidence->bundle,
                                           .removes_sources = !evidence->run.evidence_sources});
}

/* The video */

void evidence_begin_video(struct evidence *evidence, struct video *video)
{
    if (evidence->collector.cursor)
        cursor_start(evidence->collector.cursor, video, evidence->capture->start_us);
}

size_t evidence_end_video(struct evidence *evidence, struct video *video)
{
    struct redactor *redactor = evidence->collector.marks.count ? make_redactor(evidence) : NULL;
    for (size_t i = 0; i < evidence->collector.marks.count; i++) {
        const struct mark *mark = &evidence->collector.marks.items[i];
        char *name = redactor ? redactor_mask_copy(redactor, mark->name) : xstrdup(mark->name);
        video_add_chapter(video, mark->at_us - evidence->capture->start_us, name);
        free(name);
    }
    redactor_free(redactor);
    return evidence->collector.lost_mark_count;
}

void evidence_add_sheet(struct evidence *evidence, const struct video *video)
{
    if (evidence->bundle)
        bundle_add_sheet(evidence, video);
}

/* Finishing. The sources know their files only by the private paths, and say so in what they write.
 */

/* Where the user will find a file. The caller frees it. */
static char *public_path(const struct evidence *evidence, const struct staged_file *file)
{
    const char *bundle = evidence->run.evidence;
    if (file->copy)
        return xstrdup(outfile_path(file->copy));
    return xasprintf("%s%s%s", bundle, text_ends_with(bundle, "/") ? "" : "/", file->name);
}

static char *with_public_paths(const struct evidence *evidence, const char *private_text)
{
    char *text = xstrdup(private_text);
    for (size_t i = 0; i < evidence->staging.files.count; i++) {
        const struct staged_file *file = evidence->staging.files.items[i];
        char *path = public_path(evidence, file);
        for (const char *at; (at = strstr(text, file->raw_path));) {
            char *before = text;
            text = xasprintf("%.*s%s%s", (int)(at - text), text, path, at + strlen(file->raw_path));
            free(before);
        }
        free(path);
    }
    return text;
}

struct finishing {
    struct evidence *evidence;
    bool (*finish_sources)(void *, struct buffer *, struct error *);
    void *context;
    struct error *err;
    struct buffer artifacts;
    bool ok;
};

static void run_finish_sources(void *context)
{
    struct finishing *finishing = context;
    finishing->ok =
        finishing->finish_sources(finishing->context, &finishing->artifacts, finishing->err);
}

static void relay_note(void *context, enum line_kind kind, const char *private_text)
{
    struct evidence *evidence = context;
    char *text = with_public_paths(evidence, private_text);
    log_queue_write(evidence->asked.log_queue, kind, "%s", text);
    if (evidence->bundle)
        bundle_add_note(evidence, text);
    free(text);
}

static cJSON *finish_privately(struct finishing *finishing)
{
    struct evidence *evidence = finishing->evidence;
    struct log_queue *log_queue = evidence->capture->log_queue = log_queue_new();
    log_queue_read_during(log_queue, run_finish_sources, finishing, relay_note, evidence);
    evidence->capture->log_queue = evidence->asked.log_queue;
    log_queue_free(log_queue);

    char *message = with_public_paths(evidence, finishing->err->message);
    snprintf(finishing->err->message, sizeof finishing->err->message, "%s", message);
    free(message);
    cJSON *artifacts = json_parse(finishing->artifacts.data, finishing->artifacts.size);
    buffer_free(&finishing->artifacts);
    return artifacts;
}

/* Keeps the artifacts that are now files of their own, under their real paths. */
static void publish_artifacts(const struct evidence *evidence, cJSON *artifacts, bool in_folder)
{
    for (cJSON *artifact = artifacts->child, *next; artifact; artifact = next) {
        next = artifact->next;
        const struct staged_file *file =
            staging_find(&evidence->staging, json_string(artifact, "path", NULL));
        if (file && (file->copy ? file->is_delivered : in_folder)) {
            char *path = public_path(evidence, file);
            cJSON_ReplaceItemInObject(artifact, "path", cJSON_CreateString(path));
            free(path);
        } else if (file) {
            cJSON_Delete(cJSON_DetachItemViaPointer(artifacts, artifact));
        }
    }
}

static void deliver(struct evidence *evidence, cJSON *artifacts, const struct error *outcome,
                    struct error *err)
{
    const char *bundle = evidence->run.evidence;
    bool ok = !bundle || bundle_write(evidence, artifacts, outcome, err);
    struct redactor *redactor = make_redactor(evidence);
    ok = ok && error_forward(err, &evidence->learning_failure) &&
         (bundle ? bundle_finish(evidence, redactor, err)
                 : staging_clean(&evidence->staging, redactor, err));
    redactor_free(redactor);
    if (!ok)
        error_context(err, "%s was not saved",
                      bundle ? bundle : evidence->asked.shared->network_trace);
    staging_deliver(&evidence->staging, err);
    publish_artifacts(evidence, artifacts, ok && bundle && !text_has_extension(bundle, ".zip"));
    if (ok && bundle)
        cJSON_AddStringToObject(cJSON_AddObjectToObject(artifacts, "evidence"), "path", bundle);
}

bool evidence_finish(struct evidence *evidence,
                     bool (*finish_sources)(void *, struct buffer *artifacts, struct error *),
                     void *context, struct buffer *artifacts, struct error *err)
{
    if (evidence->staging.files.count == 0)
        return finish_sources(context, artifacts, err);
    struct finishing finishing = {evidence, finish_sources, context, err};
    cJSON *described = finish_privately(&finishing);
    struct error failure = {0};
    /* A run that was refused has no evidence, and must not replace that of an earlier one. */
    if (evidence->capture->start_us || (err->code != ERROR_USAGE && err->code != ERROR_BUSY))
        deliver(evidence, described, err, &failure);
    else
        publish_artifacts(evidence, described, false);
    if (failure.code && err->code)
        log_queue_write(evidence->asked.log_queue, LINE_NOTE, "%s", failure.message);
    json_write_tree(artifacts, described);
    cJSON_Delete(described);
    return error_forward(err, &failure) && finishing.ok;
}

void evidence_free(struct evidence *evidence)
{
    if (!evidence)
        return;
    event_collector_free(&evidence->collector);
    secrets_free(&evidence->secrets);
    secret_memory_free(evidence->memory);
    staging_free(&evidence->staging);
    bundle_free(evidence->bundle);
    free(evidence);
}
