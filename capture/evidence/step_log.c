#include "capture/evidence/step_log.h"

#include <string.h>

#include "capture/redact/redactor.h"
#include "util/json_value.h"
#include "util/json_write.h"
#include "util/outfile.h"
#include "util/text.h"
#include "util/wait.h"

/* With their pauses, they must fit into a flow. */
#define LIMIT_BYTES ((size_t)12 << 20)
#define BYTES_OF_A_PAUSE 40
#define MAX_DOCUMENTS 32
/* Between a failed expectation and the end of a run that it has ended. */
#define FAILING_US (5 * SECOND_US)
#define RECENT_STEPS 16

static size_t size_of(const struct logged_step *step)
{
    return strlen(step->json) + BYTES_OF_A_PAUSE;
}

static void step_free(struct logged_step *step)
{
    free(step->id);
    free(step->json);
}

void step_log_add_take(struct step_log *log, struct logged_step step)
{
    log->is_cut_short |= log->size_bytes + size_of(&step) > LIMIT_BYTES;
    if (log->is_cut_short) {
        step_free(&step);
        return;
    }
    log->size_bytes += size_of(&step);
    size_t count = log->steps.count;
    for (size_t i = count; step.id && i-- > 0 && count - i <= RECENT_STEPS;) {
        struct logged_step *old = &log->steps.items[i];
        if (!text_equals(old->id, step.id))
            continue;
        log->size_bytes -= size_of(old);
        step.at_us = old->at_us;
        step_free(old);
        *old = step;
        return;
    }
    VECTOR_PUSH(&log->steps, step);
    /* The first one opens the page. */
    for (; count > 1 && log->steps.items[count - 1].at_us > step.at_us; count--)
        log->steps.items[count] = log->steps.items[count - 1];
    log->steps.items[count] = step;
}

static void document_free(struct logged_document *document)
{
    free(document->origin);
    free(document->url);
    free(document->start);
}

static void remove_document(struct step_log *log, size_t index)
{
    struct logged_document *document = &log->documents.items[index];
    document_free(document);
    memmove(document, document + 1, (--log->documents.count - index) * sizeof *document);
}

static bool is_first_of_origin(const struct step_log *log, size_t index)
{
    const struct logged_document *all = log->documents.items;
    size_t first = 0;
    while (!text_equals(all[first].origin, all[index].origin))
        first++;
    return first == index;
}

void step_log_add_document_take(struct step_log *log, struct logged_document document)
{
    VECTOR_PUSH(&log->documents, document);
    size_t last = log->documents.count - 1;
    if (log->forgets ? last == MAX_DOCUMENTS
                     : last == MAX_DOCUMENTS || !is_first_of_origin(log, last))
        remove_document(log, log->forgets ? 1 : last);
}

void step_log_forget_before(struct step_log *log, int64_t at_us)
{
    size_t current = 0;
    for (size_t i = 0; i < log->documents.count && log->documents.items[i].at_us < at_us; i++)
        current = log->documents.items[i].url ? i : current;
    while (current--)
        remove_document(log, 0);
    const struct logged_document *document = log->documents.items;
    if (!log->documents.count || !document->url || document->at_us >= at_us)
        return;
    size_t old = 0;
    for (; old < log->steps.count && log->steps.items[old].at_us < at_us; old++) {
        log->size_bytes -= size_of(&log->steps.items[old]);
        step_free(&log->steps.items[old]);
    }
    if (!old)
        return;
    struct buffer json = {0};
    json_write(&json, "{type:'goto',url:%s}", document->url);
    struct logged_step opening = {.at_us = at_us, .json = buffer_release(&json)};
    log->size_bytes += size_of(&opening);
    log->steps.items[0] = opening;
    log->steps.count -= old - 1;
    memmove(log->steps.items + 1, log->steps.items + old,
            (log->steps.count - 1) * sizeof *log->steps.items);
}

static char *copy_text(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

static struct logged_step step_copy(struct logged_step step)
{
    step.id = copy_text(step.id);
    step.json = copy_text(step.json);
    return step;
}

struct step_log step_log_copy(const struct step_log *log)
{
    struct step_log copy = {.unmet = step_copy(log->unmet),
                            .unmet_at_us = log->unmet_at_us,
                            .size_bytes = log->size_bytes,
                            .is_cut_short = log->is_cut_short};
    for (size_t i = 0; i < log->steps.count; i++)
        VECTOR_PUSH(&copy.steps, step_copy(log->steps.items[i]));
    for (size_t i = 0; i < log->documents.count; i++) {
        const struct logged_document *each = &log->documents.items[i];
        VECTOR_PUSH(&copy.documents,
                    (struct logged_document){each->at_us, xstrdup(each->origin),
                                             copy_text(each->url), xstrdup(each->start)});
    }
    return copy;
}

/* Writing */

/* What a field held while it was half typed is no secret that the redactor knows. */
static bool will_be_masked(const struct secrets *secrets, const char *value)
{
    uint32_t index = secrets_find(secrets, value);
    return index != INTERN_NONE && secrets_get(secrets, index).reach == REACH_EVERYWHERE;
}

static void write_step(struct buffer *out, const struct logged_step *step, int64_t until_us,
                       const struct secrets *secrets)
{
    cJSON *json = json_parse_copy(step->json);
    const char *type = json_string(json, "type", "");
    long long gap_ms = (until_us - step->at_us) / MILLISECOND_US;
    /* A load takes the time that it takes, and a "wait" follows it. */
    bool loads = text_equals(type, "goto") || text_equals(type, "reload");
    if (text_equals(type, "wait"))
        json_set(&json, "timeout:%lld", gap_ms > 0 ? gap_ms : 1);
    else if (gap_ms > 0 && !loads)
        json_set(&json, "pause:%.3f", (double)gap_ms / 1000);
    if (step->is_hurried)
        json_set(&json, "hurried:true");
    if (step->is_secret && secrets && !will_be_masked(secrets, json_string(json, "value", "")))
        json_set(&json, "value:%s", REDACTED);
    buffer_puts(out, out->data[out->size - 1] == '[' ? "\n  " : ",\n  ");
    json_write_tree(out, json);
    cJSON_Delete(json);
}

bool step_log_write_steps(const struct step_log *log, struct step_ending ending,
                          const struct secrets *secrets, const char *path, struct error *err)
{
    if (!log->steps.count)
        return true;
    bool was_unmet =
        ending.has_failed && log->unmet.json && ending.at_us - log->unmet_at_us < FAILING_US;
    const struct logged_step *last = was_unmet ? &log->unmet : NULL;
    struct buffer out = {0};
    json_write(&out, "{schemaVersion:1,cutShort:%i,steps:[", log->is_cut_short);
    const struct logged_step *end = log->steps.items + log->steps.count;
    for (const struct logged_step *step = log->steps.items; step < end; step++) {
        int64_t until_us = step + 1 < end ? step[1].at_us : last ? last->at_us : ending.at_us;
        write_step(&out, step, until_us, secrets);
    }
    if (last)
        write_step(&out, last, last->at_us, secrets);
    buffer_puts(&out, "\n]}\n");
    bool ok = outfile_save(path, out.data, out.size, err);
    buffer_free(&out);
    return ok;
}

bool step_log_write_storage(const struct step_log *log, const char *path, struct error *err)
{
    struct buffer cookies = {0}, origins = {0}, out = {0};
    for (size_t i = 0; i < log->documents.count; i++) {
        cJSON *start =
            is_first_of_origin(log, i) ? json_parse_copy(log->documents.items[i].start) : NULL;
        const cJSON *all = json_get(start, "cookies");
        const cJSON *cookie;
        cJSON_ArrayForEach (cookie, all) {
            json_write_separator(&cookies);
            json_write_tree(&cookies, cookie);
        }
        if (cJSON_GetArraySize(json_get(start, "storage.localStorage")) ||
            cJSON_GetArraySize(json_get(start, "storage.sessionStorage"))) {
            json_write_separator(&origins);
            json_write_tree(&origins, json_get(start, "storage"));
        }
        cJSON_Delete(start);
    }
    json_write(&out, "{schemaVersion:%d,cookies:[%p],origins:[%p]}%p", STORAGE_SCHEMA_VERSION,
               buffer_text(&cookies), buffer_text(&origins), "\n");
    bool ok = (!cookies.size && !origins.size) || outfile_save(path, out.data, out.size, err);
    buffer_free(&out);
    buffer_free(&origins);
    buffer_free(&cookies);
    return ok;
}

void step_log_free(struct step_log *log)
{
    for (size_t i = 0; i < log->steps.count; i++)
        step_free(&log->steps.items[i]);
    free(log->steps.items);
    for (size_t i = 0; i < log->documents.count; i++)
        document_free(&log->documents.items[i]);
    free(log->documents.items);
    step_free(&log->unmet);
}
