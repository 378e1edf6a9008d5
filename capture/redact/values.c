#include "capture/redact/values.h"

#include "capture/redact/policy.h"
#include "util/text.h"

#define DISTINCTIVE_BYTES 8
/* Of letters and digits that make no words. */
#define RANDOM_BYTES 8
#define SHORTEST_RANDOM_WORD 14
#define SHORTEST_HEX 10

size_t stand_in_length(const char *text)
{
    if (!text_starts_with(text, STAND_IN_START))
        return 0;
    const char *at = text + strlen(STAND_IN_START);
    if (*at == '-')
        at += 1 + strspn(at + 1, "0123456789");
    return *at == ']' ? at + 1 - text : 0;
}

struct census {
    size_t lower, upper, digits, spaces, non_ascii;
    size_t joiners; /* what also stands between words and in sentences */
    size_t symbols;
};

static struct census count_bytes(struct span value)
{
    struct census census = {0};
    for (const char *at = value.start; at < value.end; at++) {
        size_t *count = is_lower(*at)               ? &census.lower
                        : is_upper(*at)             ? &census.upper
                        : is_digit(*at)             ? &census.digits
                        : *at & 0x80                ? &census.non_ascii
                        : is_one_of(*at, " \t\r\n") ? &census.spaces
                        : is_one_of(*at, "-_.,:'/") ? &census.joiners
                                                    : &census.symbols;
        (*count)++;
    }
    return census;
}

static bool is_template(struct span value)
{
    char first = value.start[0];
    char last = value.end[-1];
    return (span_starts_with(value, "${") && span_contains(value, "}")) ||
           (span_starts_with(value, "{{") && last == '}') || (first == '<' && last == '>') ||
           (first == '{' && last == '}' && !value_has_digit(value)) || span_is(value, "%s");
}

bool value_is_placeholder(struct span value)
{
    value = span_trim(value);
    const char *at = value.start;
    while (at < value.end &&
           (is_one_of(*at, "*xX.-") || span_starts_with((struct span){at, value.end}, "•")))
        at += *at & 0x80 ? strlen("•") : 1;
    return at == value.end || policy_is_empty_value(value) || is_template(value) ||
           (span_starts_with(value, STAND_IN_START) &&
            stand_in_length(value.start) == span_size(value));
}

bool value_has_digit(struct span value)
{
    while (value.start < value.end && !is_digit(*value.start))
        value.start++;
    return value.start < value.end;
}

bool value_is_number(struct span value)
{
    struct census census = count_bytes(value);
    return census.digits && census.digits + census.spaces + census.joiners == span_size(value);
}

/* For each letter, those that commonly follow it in words. Two in three random pairs are not here.
 */
static const char *const followers[] = {"bcdgiklmnprstuvy",
                                        "aeiloruy",
                                        "acehiklortu",
                                        "adeiorsu",
                                        "acdefglmnprstvwx",
                                        "aefiloru",
                                        "aeghilnoru",
                                        "aeiotu",
                                        "abcdefglmnoprstvz",
                                        "aeosu",
                                        "aeiso",
                                        "adeilostuy",
                                        "abeimopu",
                                        "acdegiknostuv",
                                        "bcdfgklmnoprstuvw",
                                        "aehiloprtu",
                                        "u",
                                        "acdegikmnorstuvy",
                                        "acehikopstu",
                                        "aehiorstuy",
                                        "abcdeilmnprst",
                                        "aeio",
                                        "aehio",
                                        "pt",
                                        "eops",
                                        "aeo"};

/* Whether letters could be a word, or several. Chance gives more rare pairs. */
static bool is_word(struct span letters)
{
    size_t rare = 0;
    for (const char *at = letters.start; at + 1 < letters.end; at++)
        rare += !strchr(followers[(at[0] | ' ') - 'a'], at[1] | ' ');
    /* Nor does chance often give a capital and then five small letters. */
    size_t size = span_size(letters);
    bool is_shaped = size > 5 && is_upper(*letters.start) && is_lower(letters.end[-1]);
    return size >= 3 && rare * (is_shaped ? 2 : 4) <= size;
}

bool value_is_address(struct span value)
{
    struct span rest = value;
    struct span word = span_take_word(&rest);
    if (word.start == value.start)
        return span_starts_with(rest, "://");
    struct span before = {value.start, word.start};
    bool rooted = span_is(before, "/") || span_is(before, "//") || span_is(before, "./") ||
                  span_is(before, "../") || span_is(before, "#/") || span_is(before, "/_");
    return rooted && is_lower(*word.start) && span_size(word) >= 2 &&
           (rest.start == rest.end || is_one_of(*rest.start, "/-_.?#"));
}

static bool is_date(struct span value)
{
    static const char form[] = "0000-00-00";
    size_t i = 0;
    while (form[i] && i < span_size(value) &&
           (form[i] == '0' ? is_digit(value.start[i]) : value.start[i] == form[i]))
        i++;
    return !form[i] && span_size(value) <= strlen("0000-00-00T00:00:00.0000000+00:00");
}

bool value_is_distinctive(struct span value)
{
    if (span_size(value) < DISTINCTIVE_BYTES)
        return false;
    struct census census = count_bytes(value);
    if (census.spaces || !(census.lower || census.upper) || census.non_ascii > span_size(value) / 2)
        return false;
    if (census.digits || census.symbols)
        return !value_is_address(value) && !is_date(value);
    return value_looks_random(value);
}

/* How many bytes of a run of letters and digits are in no word and no plain number. */
static size_t count_noise(struct span run)
{
    size_t size = span_size(run);
    size_t word_bytes = 0, noise_letters = 0, pieces = is_digit(run.end[-1]);
    struct span rest = run;
    for (struct span word; span_size(word = span_take_word(&rest));) {
        pieces += 1 + (word.start > run.start && is_digit(word.start[-1]));
        *(is_word(word) ? &word_bytes : &noise_letters) += span_size(word);
    }
    if (size >= SHORTEST_HEX && strspn(run.start, "0123456789abcdef") >= size && pieces >= 2)
        return size;
    /* "1920x1080", "Summer2024"; and other languages have other pairs. */
    bool is_capitalised = is_upper(run.start[0]) && is_lower(run.end[-1]);
    if (noise_letters < 2 || (pieces == 1 && (size < SHORTEST_RANDOM_WORD || is_capitalised)))
        return 0;
    return size - word_bytes;
}

static bool is_uuid(struct span value)
{
    return span_size(value) == 36 && value.start[8] == '-' && value.start[13] == '-' &&
           value.start[18] == '-' && value.start[23] == '-' && !value_is_number(value);
}

bool value_looks_random(struct span value)
{
    if (span_size(value) < RANDOM_BYTES || value_is_address(value) || is_date(value) ||
        memchr(value.start, ' ', span_size(value)))
        return false;
    size_t noise = 0;
    for (const char *at = value.start; at < value.end; at++) {
        struct span run = {at, at};
        while (run.end < value.end && is_alnum(*run.end))
            run.end++;
        size_t own = span_size(run) ? count_noise(run) : 0;
        if (own >= RANDOM_BYTES && own * 5 >= span_size(run) * 2)
            return true;
        noise += own;
        at = run.end;
    }
    return (noise >= RANDOM_BYTES && noise * 2 >= span_size(value)) || is_uuid(value);
}

static bool has_message_word(struct span value)
{
    for (struct span word; span_size(word = span_take_word(&value));) {
        if (policy_is_message_word(word))
            return true;
    }
    return false;
}

static bool has_distinctive_part(struct span value)
{
    while (value.start < value.end) {
        struct span part = span_take_until(&value, ' ');
        if (value_has_digit(part) && value_is_distinctive(part) && !has_message_word(part) &&
            !memchr(part.start, '-', span_size(part)))
            return true;
    }
    return false;
}

/* A wallet's is twelve or more words of three to eight letters, "wrong" and "error" among them. */
static bool is_recovery_phrase(struct span value)
{
    size_t count = 0;
    for (struct span word; span_size(word = span_take_word(&value)); count++) {
        if (span_size(word) < 3 || span_size(word) > 8)
            return false;
    }
    return count >= 12;
}

bool value_reads_as_text(struct span value)
{
    struct census census = count_bytes(value);
    size_t letters = census.lower + census.upper + census.non_ascii;
    if (!letters || value_looks_random(value))
        return false;
    if (value_is_address(value) || census.non_ascii > span_size(value) / 2 ||
        policy_is_password_word(value) || is_date(value))
        return true;
    if (census.spaces) {
        /* A passphrase is plain words in no order. */
        bool is_passphrase = census.spaces >= 3 && census.lower + census.spaces == span_size(value);
        if (is_passphrase && is_recovery_phrase(value))
            return false;
        return has_message_word(value) || !(is_passphrase || has_distinctive_part(value));
    }
    if (census.digits)
        return false;
    bool is_constant = !census.lower && census.joiners;
    return census.non_ascii || is_constant || is_one_of(*value.start, "#.[") ||
           is_one_of(value.end[-1], ":?") || span_contains(value, ".") || has_message_word(value);
}
