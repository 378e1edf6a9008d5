#include "capture/redact/account.h"

#include "capture/redact/policy.h"
#include "capture/redact/redactor.h"
#include "capture/redact/values.h"
#include "util/json_value.h"
#include "util/text.h"

#define SHORTEST_KEY 20
#define LONGEST_KEY 400
#define MAX_LEFT_GROUPS 100
#define MAX_MASKED_GROUPS 200
#define MAX_STAND_INS 5
#define MAX_NAME_BYTES 60

void tally_add_masked(struct tally *tally, uint32_t secret)
{
    if (secret == CUT_HOME)
        tally->home_paths++;
    if (secret >= CUT_HOME)
        return;
    while (tally->places.count <= secret)
        VECTOR_PUSH(&tally->places, 0);
    tally->places.items[secret]++;
}

/* What was left */

/* That of a field, or a word in a path. Anything else may be a part of the same key. */
static struct span name_before(struct span text, const char *at)
{
    struct span gap = {at, at};
    while (gap.start > text.start && span_size(gap) < 8 && is_one_of(gap.start[-1], "\"'`:=/ \\"))
        gap.start--;
    struct span name = {gap.start, gap.start};
    while (name.start > text.start && span_size(name) < MAX_NAME_BYTES &&
           is_key_byte(name.start[-1]))
        name.start--;
    bool is_name = span_contains(gap, ":") || span_contains(gap, "=") ||
                   (span_is(gap, "/") && is_lower(*name.start) && !value_has_digit(name));
    return is_name ? name : (struct span){at, at};
}

static bool may_be_key(struct span text, struct span run, enum origin origin)
{
    if (span_size(run) < SHORTEST_KEY || (*run.end == '.' && is_letter(run.end[1])) ||
        span_starts_with(run, "sha") || span_starts_with(run, "--"))
        return false;
    /* Chromium's own ids, of which a trace is full. */
    if (span_size(run) >= 32 && strspn(run.start, "0123456789ABCDEF") == span_size(run) &&
        span_size(run) <= 40)
        return false;
    /* In code, only a whole string that is no alphabet. */
    if (origin == ORIGIN_CODE && (run.start == text.start || !is_one_of(run.start[-1], "\"'`") ||
                                  !is_one_of(*run.end, "\"'`=") || span_contains(run, "bcdef") ||
                                  span_contains(run, "BCDEF")))
        return false;
    for (struct span rest = run; rest.start < rest.end;) {
        /* A name with a short hash on it is a class or a file. */
        struct span part = span_take_until(&rest, '-');
        if (span_size(part) >= SHORTEST_KEY / 2 + 2 && value_has_digit(part) &&
            value_looks_random(part))
            return true;
    }
    return false;
}

/* "app.js?v=3f9a…" */
static bool is_asset_version(struct span name)
{
    return span_is(name, "v") || span_is(name, "ver");
}

void find_random_text(struct span text, struct place place,
                      void (*found)(void *context, struct span name), void *context)
{
    if (span_size(text) < SHORTEST_KEY ||
        (place.kind == PLACE_HEADER && policy_name_kind(place.name) == NAME_PUBLIC))
        return;
    for (const char *at = text.start; text.end - at >= SHORTEST_KEY; at++) {
        struct span run = {at, at};
        while (is_key_byte(*run.end) || *run.end == '+' || *run.end == '/')
            run.end++;
        at = run.end;
        /* What is longer is a picture or the like. */
        if (span_size(run) < SHORTEST_KEY || span_size(run) > LONGEST_KEY ||
            span_starts_with(run, "sha"))
            continue;
        while (run.start < run.end) {
            struct span part = span_take_until(&run, '/');
            if (!may_be_key(text, part, place.origin))
                continue;
            struct span name = name_before(text, part.start);
            name = span_size(name) ? name : place.name;
            if (policy_name_kind(name) != NAME_PUBLIC && !is_asset_version(name))
                found(context, name);
            break;
        }
    }
}

void tally_add_left(struct tally *tally, struct span name, const char *where)
{
    struct buffer key = {0};
    buffer_printf(&key, "%.*s ", (int)span_size(name), name.start ? name.start : "");
    for (const char *at = where; *at; at++)
        buffer_append(&key, at, !is_digit(*at));
    uint32_t number = intern_find(&tally->left_keys, key.data, key.size);
    if (number == INTERN_NONE && tally->left.count < MAX_LEFT_GROUPS) {
        number = intern_add(&tally->left_keys, key.data, key.size);
        VECTOR_PUSH(&tally->left,
                    (struct left_group){xstrndup(key.data, span_size(name)), xstrdup(where)});
    }
    if (number != INTERN_NONE)
        tally->left.items[number].count++;
    tally->left_count++;
    buffer_free(&key);
}

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->left.count; i++) {
        free(tally->left.items[i].name);
        free(tally->left.items[i].where);
    }
    free(tally->left.items);
    free(tally->places.items);
    intern_free(&tally->left_keys);
}

/* The account */

static void add_to(cJSON *object, const char *member, size_t more)
{
    json_set_take(&object, member,
                  cJSON_CreateNumber(json_number(object, member, 0) + (double)more));
}

/* A name is the page's text too, and may itself be a secret. The caller frees the result. */
static char *safe_name(const struct redactor *redactor, const char *name)
{
    char *masked = redactor_mask_copy(redactor, name);
    bool is_key = strlen(masked) >= SHORTEST_KEY && value_looks_random(span_of(masked));
    masked[is_key ? 0 : text_cut(masked, strlen(masked), MAX_NAME_BYTES)] = '\0';
    return masked;
}

static cJSON *new_masked_group(const struct redactor *redactor, struct secret secret)
{
    cJSON *group = cJSON_CreateObject();
    char *name = safe_name(redactor, secret.name);
    cJSON_AddStringToObject(group, "reason", reason_id(secret.reason));
    cJSON_AddStringToObject(group, "why", reason_text(secret.reason));
    cJSON_AddStringToObject(group, "name", name);
    add_to(group, "valueCount", 0);
    add_to(group, "placeCount", 0);
    cJSON_AddArrayToObject(group, "standIns");
    free(name);
    return group;
}

/* A group for each reason and name. Past the limit, there is one for each reason. */
struct masked_groups {
    cJSON *list;
    struct intern keys;
    VECTOR(cJSON *) groups;
};

static cJSON *group_for(struct masked_groups *masked, const struct redactor *redactor,
                        struct secret secret)
{
    char *key = xasprintf("%d %s", secret.reason, secret.name);
    if (masked->groups.count >= MAX_MASKED_GROUPS &&
        intern_find(&masked->keys, key, strlen(key)) == INTERN_NONE) {
        key[strlen(key) - strlen(secret.name)] = '\0';
        secret.name = "";
    }
    uint32_t number = intern_add(&masked->keys, key, strlen(key));
    free(key);
    if (number < masked->groups.count)
        return masked->groups.items[number];
    cJSON *group = new_masked_group(redactor, secret);
    VECTOR_PUSH(&masked->groups, group);
    cJSON_AddItemToArray(masked->list, group);
    return group;
}

static void add_masked(cJSON *account, const struct redactor *redactor,
                       const struct tally *const *tallies, size_t count)
{
    const struct secrets *secrets = redactor_secrets(redactor);
    struct masked_groups masked = {cJSON_GetObjectItemCaseSensitive(account, "masked")};
    uint32_t last_number = 0;
    for (uint32_t i = 0; i < secrets_count(secrets); i++) {
        size_t places = 0;
        for (size_t file = 0; file < count; file++)
            places += i < tallies[file]->places.count ? tallies[file]->places.items[i] : 0;
        if (places == 0)
            continue;
        struct secret secret = secrets_get(secrets, i);
        cJSON *group = group_for(&masked, redactor, secret);
        add_to(group, "placeCount", places);
        /* Two ways to write one value are mostly neighbours in the set. */
        if (secret.number == last_number)
            continue;
        last_number = secret.number;
        add_to(group, "valueCount", 1);
        add_to(account, "maskedCount", 1);
        cJSON *stand_ins = cJSON_GetObjectItemCaseSensitive(group, "standIns");
        if (cJSON_GetArraySize(stand_ins) < MAX_STAND_INS)
            cJSON_AddItemToArray(stand_ins,
                                 cJSON_CreateString(redactor_stand_in(redactor, i).text));
    }
    intern_free(&masked.keys);
    free(masked.groups.items);
}

static void add_left(cJSON *left, const struct redactor *redactor, const struct tally *tally)
{
    for (size_t i = 0; i < tally->left.count; i++) {
        cJSON *group = cJSON_CreateObject();
        char *name = safe_name(redactor, tally->left.items[i].name);
        char *where = redactor_mask_copy(redactor, tally->left.items[i].where);
        cJSON_AddStringToObject(group, "file", tally->file);
        cJSON_AddStringToObject(group, "where", where);
        cJSON_AddStringToObject(group, "name", name);
        add_to(group, "placeCount", tally->left.items[i].count);
        cJSON_AddItemToArray(left, group);
        free(where);
        free(name);
    }
}

static size_t count_in(const cJSON *account, const char *path)
{
    double count = json_number(account, path, 0);
    return count > 0 && count < UINT32_MAX ? (size_t)count : 0;
}

cJSON *account_make(const struct redactor *redactor, const struct tally *const *tallies,
                    size_t count, const cJSON *earlier)
{
    cJSON *account = cJSON_CreateObject();
    const cJSON *masked = json_get(earlier, "masked");
    add_to(account, "maskedCount", count_in(earlier, "maskedCount"));
    cJSON_AddItemToObject(account, "masked",
                          cJSON_IsArray(masked) ? cJSON_Duplicate(masked, true)
                                                : cJSON_CreateArray());
    add_masked(account, redactor, tallies, count);
    cJSON *removed = cJSON_AddObjectToObject(account, "removed");
    add_to(removed, "sourceMaps", count_in(earlier, "removed.sourceMaps"));
    add_to(removed, "commandLines", count_in(earlier, "removed.commandLines"));
    add_to(removed, "homePaths", count_in(earlier, "removed.homePaths"));
    add_to(account, "leftCount", 0);
    cJSON *left = cJSON_AddArrayToObject(account, "left");
    for (size_t i = 0; i < count; i++) {
        add_to(removed, "sourceMaps", tallies[i]->source_maps);
        add_to(removed, "commandLines", tallies[i]->command_lines);
        add_to(removed, "homePaths", tallies[i]->home_paths);
        add_to(account, "leftCount", tallies[i]->left_count);
        add_left(left, redactor, tallies[i]);
    }
    return account;
}
