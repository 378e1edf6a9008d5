#include "capture/page/storage_file.h"

#include <string.h>

#include "util/files.h"
#include "util/json_reader.h"
#include "util/json_write.h"
#include "util/text.h"
#include "util/url.h"

#define FILE_LIMIT_BYTES ((size_t)64 << 20)

static bool all_have(const cJSON *list, const char *key)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, list) {
        if (!json_string(item, key, NULL))
            return false;
    }
    return true;
}

/* Reads an array of objects with a name and a value, as a tree and as it is written. */
static cJSON *read_pairs(struct json_reader *reader, const char *what, struct buffer *text)
{
    buffer_truncate(text, 0);
    if (!json_read_raw(reader, text))
        return NULL;
    cJSON *pairs = json_parse_copy(text->data);
    if (!cJSON_IsArray(pairs) || !all_have(pairs, "name") || !all_have(pairs, "value"))
        json_reader_fail(reader, "%s must be a list of objects with a name and a value", what);
    return pairs;
}

/* `types` are cJSON's. Null stands for a member that is left out. */
static bool is_absent_or(const cJSON *cookie, const char *key, int types)
{
    const cJSON *member = json_get(cookie, key);
    return !member || member->type & (types | cJSON_NULL);
}

/* NULL if there is none. To pass one over would restore a cookie that behaves otherwise. */
static const char *cookie_fault(const cJSON *cookie)
{
    const char *same_site = json_string(cookie, "sameSite", "Lax");
    if (!json_string(cookie, "domain", NULL) && !json_string(cookie, "url", NULL))
        return "has no domain";
    if (!is_absent_or(cookie, "expires", cJSON_Number))
        return "must have a number of seconds for expires";
    if (!is_absent_or(cookie, "httpOnly", cJSON_True | cJSON_False) ||
        !is_absent_or(cookie, "secure", cJSON_True | cJSON_False))
        return "must have true or false for httpOnly and secure";
    if (!text_equals(same_site, "Strict") && !text_equals(same_site, "Lax") &&
        !text_equals(same_site, "None"))
        return "must have Strict, Lax or None for sameSite";
    return NULL;
}

static void read_cookies(struct storage_file *file, struct json_reader *reader)
{
    struct buffer text = {0};
    cJSON_Delete(file->cookies);
    file->cookies = read_pairs(reader, "cookies", &text);
    const cJSON *cookie;
    cJSON_ArrayForEach (cookie, file->cookies) {
        const char *fault = cookie_fault(cookie);
        if (fault)
            json_reader_fail(reader, "the cookie \"%s\" %s", json_string(cookie, "name", ""),
                             fault);
    }
    buffer_free(&text);
}

/* Notes the member's name, unless it holds nothing. */
static void skip_part(struct storage_file *file, struct json_reader *reader, struct json_text key)
{
    char *name = xstrndup(key.data, key.size);
    struct buffer value = {0};
    json_read_raw(reader, &value);
    const char *text = buffer_text(&value);
    if (text[strspn(text, "[]{} \t\r\n")] && !text_equals(text, "null"))
        intern_add(&file->skipped_parts, name, strlen(name));
    buffer_free(&value);
    free(name);
}

static void read_origin(struct storage_file *file, struct json_reader *reader)
{
    char *origin = NULL;
    struct buffer items = {0};
    struct json_text key;
    struct json_text text;
    json_enter_object(reader);
    while (json_next_key(reader, &key)) {
        if (json_text_is(key, "origin")) {
            json_read_string(reader, &text);
            free(origin);
            origin = url_origin(text.data);
        } else if (json_text_is(key, "localStorage")) {
            cJSON_Delete(read_pairs(reader, "localStorage", &items));
        } else {
            skip_part(file, reader, key);
        }
    }
    if (!text_starts_with(origin, "http://") && !text_starts_with(origin, "https://"))
        json_reader_fail(reader, "an origin must be such as https://example.com");
    if (!items.size)
        buffer_puts(&items, "[]");
    VECTOR_PUSH(&file->origins, (struct stored_origin){origin, buffer_release(&items)});
}

static void read_state(struct storage_file *file, struct json_reader *reader)
{
    bool has_origins = false;
    struct json_text key;
    json_enter_object(reader);
    while (json_next_key(reader, &key)) {
        if (json_text_is(key, "cookies")) {
            read_cookies(file, reader);
        } else if (json_text_is(key, "origins")) {
            has_origins = json_enter_array(reader);
            while (json_next_item(reader))
                read_origin(file, reader);
        } else {
            skip_part(file, reader, key);
        }
    }
    if (!file->cookies && !has_origins)
        json_reader_fail(reader, "found neither \"cookies\" nor \"origins\"");
}

static bool read_text(struct storage_file *file, struct buffer *text, struct error *err)
{
    struct json_reader *reader = json_reader_from_memory(buffer_text(text), text->size);
    read_state(file, reader);
    /* A slip of the hand is named first, since it can look like any other fault. */
    if (!json_reader_finish(reader, NULL) && text->size)
        json_check_syntax(text->data, text->size, err);
    bool ok = json_reader_check(reader, err);
    json_reader_free(reader);
    return ok;
}

bool storage_file_read(struct storage_file *file, const char *path, struct error *err)
{
    struct buffer text = {0};
    bool ok = files_read_text(path, FILE_LIMIT_BYTES, &text, err) &&
              (read_text(file, &text, err) ||
               error_context(err, "%s is not a storage state in Playwright's format", path));
    buffer_free(&text);
    return ok;
}

void storage_file_free(struct storage_file *file)
{
    for (size_t i = 0; i < file->origins.count; i++) {
        free(file->origins.items[i].origin);
        free(file->origins.items[i].items);
    }
    free(file->origins.items);
    cJSON_Delete(file->cookies);
    intern_free(&file->skipped_parts);
    *file = (struct storage_file){0};
}

static void write_common(struct buffer *out, const cJSON *cookie, const char *place_key,
                         const char *place)
{
    json_write_separator(out);
    json_write(out, "{name:%s,value:%s,%s:%s,path:%s,expires:%f,httpOnly:%i,secure:%i,sameSite:%s",
               json_string(cookie, "name", ""), json_string(cookie, "value", ""), place_key, place,
               json_string(cookie, "path", "/"), json_number(cookie, "expires", -1),
               json_bool(cookie, "httpOnly"), json_bool(cookie, "secure"),
               json_string(cookie, "sameSite", "Lax"));
}

void storage_cookie_to_protocol(struct buffer *out, const cJSON *cookie, const char *domain)
{
    domain = domain ? domain : json_string(cookie, "domain", NULL);
    write_common(out, cookie, domain ? "domain" : "url",
                 domain ? domain : json_string(cookie, "url", ""));
    const char *site = json_string(cookie, "partitionKey", NULL);
    if (site)
        json_write(out, ",partitionKey:{topLevelSite:%s,hasCrossSiteAncestor:%i}", site,
                   !cJSON_IsFalse(json_get(cookie, "_crHasCrossSiteAncestor")));
    json_write(out, "}");
}

void storage_cookie_from_protocol(struct buffer *out, const cJSON *cookie, const char *domain)
{
    write_common(out, cookie, "domain", domain);
    const char *site = json_string(cookie, "partitionKey.topLevelSite", NULL);
    if (site)
        json_write(out, ",partitionKey:%s,_crHasCrossSiteAncestor:%i", site,
                   json_bool(cookie, "partitionKey.hasCrossSiteAncestor"));
    json_write(out, "}");
}
