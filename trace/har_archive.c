#include "trace/har_archive.h"

#include <math.h>

#include "util/files.h"
#include "util/intern.h"
#include "util/likeness.h"
#include "util/text.h"
#include "util/url.h"

#define ATTACHMENT_LIMIT_BYTES ((size_t)64 << 20)
#define SHA1_DIGITS 40

struct slot {
    struct har_request *entry;
    bool has_answered;
};

struct slots {
    struct slot *items; /* in the order of asking */
    size_t count, capacity;
};

struct har_archive {
    struct har_summary har;
    struct intern keys; /* see key_of */
    VECTOR(struct slots) by_key;
    const char *first_page;
};

/* What all requests have in common that may be taken for each other. */
static struct buffer key_of(const char *method, const char *url)
{
    struct url parts = url_split(url);
    char *origin = url_origin(url);
    struct buffer key = {0};
    buffer_printf(&key, "%s %s", method, origin ? origin : "");
    likeness_append_shape(&key, parts.path);
    free(origin);
    url_free(&parts);
    return key;
}

/* Reading */

/* Only a file that is named by its hash, so that a HAR cannot help itself to any other. */
static void read_attachment(struct har_payload *payload, const char *har_path)
{
    const char *name = buffer_text(&payload->file);
    if (strspn(name, "0123456789abcdef") != SHA1_DIGITS || strchr(name, '/'))
        return;
    const char *slash = strrchr(har_path, '/');
    char *path = xasprintf("%.*s%s", slash ? (int)(slash + 1 - har_path) : 0, har_path, name);
    buffer_truncate(&payload->bytes, 0);
    payload->is_text = false;
    payload->is_there =
        files_is_regular(path) && files_read(path, ATTACHMENT_LIMIT_BYTES, &payload->bytes, NULL);
    free(path);
}

static int by_start(const void *left, const void *right)
{
    const struct har_request *a = ((const struct slot *)left)->entry;
    const struct har_request *b = ((const struct slot *)right)->entry;
    double a_ms = fmax(a->start_ms, 0), b_ms = fmax(b->start_ms, 0);
    return a_ms != b_ms ? (a_ms > b_ms) - (a_ms < b_ms) : (a > b) - (a < b);
}

static void index_entries(struct har_archive *archive)
{
    struct slots all = {0};
    for (size_t i = 0; i < archive->har.requests.count; i++)
        VECTOR_PUSH(&all, (struct slot){&archive->har.requests.items[i]});
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_start);
    for (size_t i = 0; i < all.count; i++) {
        struct har_request *entry = all.items[i].entry;
        entry->url[strcspn(entry->url, "#")] = '\0';
        struct buffer key = key_of(entry->method, entry->url);
        uint32_t number = intern_add(&archive->keys, key.data, key.size);
        if (number == archive->by_key.count)
            VECTOR_PUSH(&archive->by_key, (struct slots){0});
        if (number < archive->by_key.count)
            VECTOR_PUSH(&archive->by_key.items[number], all.items[i]);
        buffer_free(&key);
        if (!archive->first_page && text_equals(entry->type, "document") &&
            text_equals(entry->method, "GET") &&
            (text_starts_with(entry->url, "http://") || text_starts_with(entry->url, "https://")))
            archive->first_page = entry->url;
    }
    free(all.items);
}

struct har_archive *har_archive_open(const char *path, bool has_attachments, struct error *err)
{
    struct har_archive *archive = xalloc(sizeof *archive);
    archive->har.keeps_content = true;
    if (!har_read_requests(&archive->har, path, NULL, err)) {
        har_archive_free(archive);
        return NULL;
    }
    for (size_t i = 0; has_attachments && i < archive->har.requests.count; i++) {
        read_attachment(&archive->har.requests.items[i].content->post, path);
        read_attachment(&archive->har.requests.items[i].content->body, path);
    }
    index_entries(archive);
    return archive;
}

const char *har_archive_first_page(const struct har_archive *archive)
{
    return archive->first_page;
}

/* Answering */

enum fit {
    FIT_NONE,
    FIT_OTHER_BODY,
    FIT_ALIKE_URL,
    FIT_ALIKE_BODY,
    FIT_BUT_FOR_MASKS,
    FIT_EXACT,
};

static enum fit fit_of(const struct slot *slot, struct har_query query)
{
    const char *url = slot->entry->url;
    const struct har_payload *post = &slot->entry->content->post;
    size_t url_size = strcspn(query.url, "#");
    enum likeness of_url = likeness_of(url, strlen(url), query.url, url_size);
    if (of_url == UNLIKE || (of_url == ALIKE && !query.is_lenient))
        return FIT_NONE;
    const struct buffer *asked = post->is_there && query.body ? query.body : &post->bytes;
    const char *recorded = buffer_text(&post->bytes);
    enum likeness of_body =
        likeness_of(recorded, post->bytes.size, buffer_text(asked), asked->size);
    if (of_body == UNLIKE)
        return query.is_lenient ? FIT_OTHER_BODY : FIT_NONE;
    if (of_url == ALIKE)
        return FIT_ALIKE_URL;
    if (of_body == ALIKE)
        return query.is_lenient || !slot->has_answered ? FIT_ALIKE_BODY : FIT_NONE;
    bool is_exact = strlen(url) == url_size && !memcmp(url, query.url, url_size) &&
                    asked->size == post->bytes.size &&
                    !memcmp(recorded, buffer_text(asked), asked->size);
    return is_exact ? FIT_EXACT : FIT_BUT_FOR_MASKS;
}

/* A page that is loaded now has nothing in its cache. */
static void complete_from_cache(const struct slots *slots, struct har_request *entry)
{
    struct har_content *content = entry->content;
    if (entry->status != 304 && !entry->cached)
        return;
    for (size_t i = 0; i < slots->count && !content->body.bytes.size; i++) {
        const struct har_request *other = slots->items[i].entry;
        const struct har_payload *body = &other->content->body;
        if (other->status != 200 || !body->bytes.size || !text_equals(other->url, entry->url))
            continue;
        buffer_append(&content->body.bytes, body->bytes.data, body->bytes.size);
        content->body.is_there = true;
        content->body.is_text = body->is_text;
        buffer_truncate(&content->mime_type, 0);
        buffer_puts(&content->mime_type, buffer_text(&other->content->mime_type));
    }
    if (entry->status == 304 && content->body.bytes.size)
        entry->status = 200;
}

const struct har_request *har_archive_take(struct har_archive *archive, struct har_query query)
{
    struct buffer key = key_of(query.method, query.url);
    uint32_t number = intern_find(&archive->keys, key.data, key.size);
    buffer_free(&key);
    if (number == INTERN_NONE)
        return NULL;
    const struct slots *slots = &archive->by_key.items[number];
    struct slot *best = NULL;
    enum fit best_fit = FIT_NONE;
    for (size_t i = 0; i < slots->count && (best_fit < FIT_EXACT || best->has_answered); i++) {
        enum fit fit = fit_of(&slots->items[i], query);
        if (fit > best_fit || (best && fit == best_fit && best->has_answered)) {
            best = &slots->items[i];
            best_fit = fit;
        }
    }
    if (!best)
        return NULL;
    best->has_answered = true;
    complete_from_cache(slots, best->entry);
    return best->entry;
}

void har_archive_free(struct har_archive *archive)
{
    if (!archive)
        return;
    for (size_t i = 0; i < archive->by_key.count; i++)
        free(archive->by_key.items[i].items);
    free(archive->by_key.items);
    intern_free(&archive->keys);
    har_summary_free(&archive->har);
    free(archive);
}
