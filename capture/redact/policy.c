#include "capture/redact/policy.h"

#include <pthread.h>

#include "util/embed.h"
#include "util/intern.h"
#include "util/json.h"
#include "util/text.h"

EMBED(policy_source, "capture/npm/readers/secret_policy.js");

#define MAX_WORD_BYTES 32
#define MAX_JOINED_WORDS 3

/* The lists that name a kind have that kind's number. */
enum list {
    LIST_FILLERS = NAME_PASSWORD + 1,
    LIST_VERBS,
    LIST_EMPTY_VALUES,
    LIST_MESSAGE_WORDS,
    LIST_PASSWORD_WORDS,
    LIST_ROUTE_WORDS,
};

static const char *const list_names[] = {
    [NAME_PUBLIC] = "publicNames",
    [NAME_MESSAGE] = "messageNames",
    [NAME_REQUEST] = "requestNames",
    [NAME_POSSIBLE] = "possibleNames",
    [NAME_TOKEN] = "tokenNames",
    [NAME_CODE] = "codeNames",
    [NAME_PASSWORD] = "passwordNames",
    [LIST_FILLERS] = "fillers",
    [LIST_VERBS] = "verbs",
    [LIST_EMPTY_VALUES] = "emptyValues",
    [LIST_MESSAGE_WORDS] = "messageWords",
    [LIST_PASSWORD_WORDS] = "passwordWords",
    [LIST_ROUTE_WORDS] = "routeWords",
};

/* Written once, under `load_once`. */
static pthread_once_t load_once = PTHREAD_ONCE_INIT;
static struct {
    cJSON *tree;
    struct intern words;
    VECTOR(unsigned) lists; /* for each word, a bit for each list that has it */
    VECTOR(struct span) endings;
    VECTOR(struct key_prefix) prefixes;
    bool starts_prefix[128][128]; /* by its first two bytes */
    const cJSON *cards;
} policy;

static void load_words(void)
{
    for (size_t list = NAME_PUBLIC; list < COUNT_OF(list_names); list++) {
        const cJSON *word;
        cJSON_ArrayForEach (word, json_get(policy.tree, list_names[list])) {
            uint32_t number =
                intern_add(&policy.words, word->valuestring, strlen(word->valuestring));
            if (number == policy.lists.count)
                VECTOR_PUSH(&policy.lists, 0);
            policy.lists.items[number] |= 1U << list;
        }
    }
}

static void load(void)
{
    const char *start = strstr(policy_source, "= {") + strlen("= ");
    char *json = xstrndup(start, strrchr(start, ';') - start);
    cJSON_Minify(json);
    policy.tree = json_parse(json, strlen(json));
    free(json);
    if (!policy.tree)
        abort();
    load_words();
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(policy.tree, "endings"))
        VECTOR_PUSH(&policy.endings, span_of(item->valuestring));
    cJSON_ArrayForEach (item, json_get(policy.tree, "keyPrefixes")) {
        VECTOR_PUSH(&policy.prefixes, (struct key_prefix){item->string, item->valueint});
        policy.starts_prefix[(int)item->string[0]][(int)item->string[1]] = true;
    }
    policy.cards = json_get(policy.tree, "cards");
}

/* `word` is in lower case. */
static unsigned lists_of(const char *word, size_t size)
{
    uint32_t number = intern_find(&policy.words, word, size);
    return number == INTERN_NONE ? 0 : policy.lists.items[number];
}

static unsigned lists_of_plural(const char *word, size_t size)
{
    unsigned lists = lists_of(word, size);
    return lists || size < 4 || word[size - 1] != 's' ? lists : lists_of(word, size - 1);
}

static char to_lower(char byte)
{
    return is_upper(byte) ? (char)(byte - 'A' + 'a') : byte;
}

static unsigned lists_of_span(struct span word, unsigned (*look_up)(const char *, size_t))
{
    pthread_once(&load_once, load);
    char lower[MAX_WORD_BYTES];
    size_t size = span_size(word);
    if (size == 0 || size > sizeof lower)
        return 0;
    for (size_t i = 0; i < size; i++)
        lower[i] = to_lower(word.start[i]);
    return look_up(lower, size);
}

bool policy_is_empty_value(struct span value)
{
    return lists_of_span(value, lists_of) & 1U << LIST_EMPTY_VALUES;
}

bool policy_is_message_word(struct span word)
{
    return lists_of_span(word, lists_of) & 1U << LIST_MESSAGE_WORDS;
}

bool policy_is_password_word(struct span text)
{
    return lists_of_span(text, lists_of) & 1U << LIST_PASSWORD_WORDS;
}

bool policy_is_route_word(struct span word)
{
    return lists_of_span(word, lists_of_plural) & 1U << LIST_ROUTE_WORDS;
}

/* Names */

/* A name's words in lower case, with nothing between them. */
struct words {
    char letters[POLICY_MAX_NAME_BYTES];
    unsigned char starts[POLICY_MAX_NAME_BYTES + 1]; /* and where the last one ends */
    size_t count;
};

static void split(struct span name, struct words *words)
{
    size_t size = 0;
    words->count = 0;
    for (struct span word; span_size(word = span_take_word(&name));) {
        words->starts[words->count++] = size;
        while (word.start < word.end)
            words->letters[size++] = to_lower(*word.start++);
    }
    words->starts[words->count] = size;
}

/* Of the words from `first` to before `end`, joined. */
static unsigned lists_of_words(const struct words *words, size_t first, size_t end)
{
    return lists_of_plural(words->letters + words->starts[first],
                           words->starts[end] - words->starts[first]);
}

static enum name_kind kind_in(unsigned lists)
{
    enum name_kind kind = NAME_PASSWORD;
    while (kind > NAME_PLAIN && !(lists & 1U << kind))
        kind--;
    return kind;
}

static enum name_kind kind_of_ending(struct span word)
{
    for (size_t i = 0; i < policy.endings.count; i++) {
        struct span ending = policy.endings.items[i];
        size_t size = span_size(ending);
        if (span_size(word) > size && memcmp(word.end - size, ending.start, size) == 0)
            return kind_in(lists_of(ending.start, size));
    }
    return NAME_PLAIN;
}

/* Of the name that the first `count` words make. The longest match decides: "page token". */
static enum name_kind kind_of_words(const struct words *words, size_t count)
{
    for (size_t first = count > MAX_JOINED_WORDS ? count - MAX_JOINED_WORDS : 0; first < count;
         first++) {
        enum name_kind kind = kind_in(lists_of_words(words, first, count));
        if (kind >= NAME_CODE && first > 0 &&
            lists_of_words(words, first - 1, first) & 1U << LIST_VERBS)
            return NAME_POSSIBLE;
        if (kind != NAME_PLAIN)
            return kind;
    }
    return kind_of_ending((struct span){words->letters + words->starts[count - 1],
                                        words->letters + words->starts[count]});
}

enum name_kind policy_name_kind(struct span name)
{
    if (span_size(name) < 2 || span_size(name) > POLICY_MAX_NAME_BYTES)
        return NAME_PLAIN;
    pthread_once(&load_once, load);
    struct words words;
    split(name, &words);
    size_t count = words.count;
    while (count > 1 && lists_of_words(&words, count - 1, count) & 1U << LIST_FILLERS)
        count--;
    enum name_kind kind = count ? kind_of_words(&words, count) : NAME_PLAIN;
    while ((kind == NAME_PLAIN || kind == NAME_REQUEST) && count > 1) {
        if (kind_of_words(&words, --count) >= NAME_POSSIBLE)
            kind = NAME_POSSIBLE;
    }
    return kind;
}

/* Shapes */

const struct key_prefix *policy_key_prefix(const char *text)
{
    pthread_once(&load_once, load);
    if (!text[0] || (text[0] | text[1]) & 0x80 || !policy.starts_prefix[(int)text[0]][(int)text[1]])
        return NULL;
    for (size_t i = 0; i < policy.prefixes.count; i++) {
        const struct key_prefix *prefix = &policy.prefixes.items[i];
        if (*prefix->text == *text && text_starts_with(text, prefix->text))
            return prefix;
    }
    return NULL;
}

bool policy_is_card_range(const char *digits, size_t count)
{
    pthread_once(&load_once, load);
    int first = 0;
    for (size_t i = 0; i < 4 && i < count; i++)
        first = first * 10 + digits[i] - '0';
    const cJSON *card;
    cJSON_ArrayForEach (card, policy.cards) {
        const cJSON *from = card->child;
        if (first >= from->valueint && first <= from->next->valueint &&
            (int)count == from->next->next->valueint)
            return true;
    }
    return false;
}
