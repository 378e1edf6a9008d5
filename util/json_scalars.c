/* The JSON reader's strings and numbers. */
#include "util/json_window.h"

#include <locale.h>
#include <math.h>

#include "util/mem.h"

enum {
    EXACT_DIGITS = 18, /* any integer this long fits in an int64_t */
    MAX_NUMBER_BYTES = 1024,
};

bool json_pass_string(struct json_reader *reader, bool *escaped)
{
    *escaped = false;
    reader->at++;
    for (;;) {
        char *at = reader->at + strcspn(reader->at, "\"\\");
        reader->at = at;
        if (*at == '"') {
            reader->at++;
            return true;
        }
        if (*at == '\\') {
            if (!json_ensure(reader, 2))
                break;
            *escaped = true;
            reader->at += 2;
        } else if (at < reader->end) {
            reader->at++;
        } else if (!json_refill(reader)) {
            break;
        }
    }
    json_fail_truncated(reader);
    return false;
}

/* The UTF-16 unit of a \uXXXX at `text`, or -1. It stops at the string's closing quote. */
static int32_t escaped_unit(const char *text)
{
    if (text[0] != '\\' || text[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        int letter = text[i] | 0x20;
        if (text[i] >= '0' && text[i] <= '9')
            unit = unit * 16 + text[i] - '0';
        else if (letter >= 'a' && letter <= 'f')
            unit = unit * 16 + letter - 'a' + 10;
        else
            return -1;
    }
    return unit;
}

static char *put_utf8(char *out, uint32_t code_point)
{
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int following = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    *out++ = (char)(leads[following] | code_point >> 6 * following);
    while (following--)
        *out++ = (char)(0x80 | (code_point >> 6 * following & 0x3F));
    return out;
}

/* Reads the escape at `*text` and moves past it. Returns its character, or -1. */
static int32_t take_escape(const char **text)
{
    static const char simple[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                     ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    char plain = simple[(unsigned char)(*text)[1]];
    int32_t unit = plain ? plain : escaped_unit(*text);
    *text += plain ? 2 : 6;
    if (unit < 0xD800 || unit > 0xDFFF)
        return unit;
    int32_t low = escaped_unit(*text);
    if (unit > 0xDBFF || low < 0xDC00 || low > 0xDFFF)
        return 0xFFFD;
    *text += 6;
    return 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
}

/* In place, as no character is longer than its escape. Returns the new end, or NULL. */
static char *unescape(char *out, const char *end)
{
    for (const char *at = out; at < end;) {
        if (*at != '\\') {
            *out++ = *at++;
            continue;
        }
        int32_t code_point = take_escape(&at);
        if (code_point < 0)
            return NULL;
        out = put_utf8(out, code_point);
    }
    return out;
}

bool json_read_string(struct json_reader *reader, struct json_text *text)
{
    *text = (struct json_text){"", 0};
    if (json_look(reader) != '"')
        return json_fail_expected(reader, "a string");
    reader->kept = reader->at;
    bool escaped;
    bool whole = json_pass_string(reader, &escaped);
    char *start = reader->kept + 1;
    reader->kept = NULL;
    if (!whole)
        return false;
    char *end = escaped ? unescape(start, reader->at - 1) : reader->at - 1;
    if (!end) {
        json_reader_fail(reader, "a bad escape is in the string that ends");
        return false;
    }
    *end = '\0';
    *text = (struct json_text){start, end - start};
    return true;
}

struct decimal {
    uint64_t mantissa; /* wraps beyond EXACT_DIGITS */
    size_t digits;
    size_t decimals;
    bool negative, has_exponent, valid;
    char *end;
};

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static size_t scan_digits(char **text, uint64_t *value)
{
    char *start = *text;
    char *at = start;
    uint64_t sum = *value;
    while (is_digit(*at))
        sum = sum * 10 + (*at++ - '0');
    *value = sum;
    *text = at;
    return at - start;
}

static struct decimal scan_decimal(char *at)
{
    struct decimal number = {.negative = *at == '-'};
    at += number.negative;
    number.digits = scan_digits(&at, &number.mantissa);
    number.valid = number.digits > 0;
    if (*at == '.') {
        at++;
        number.decimals = scan_digits(&at, &number.mantissa);
        number.digits += number.decimals;
        number.valid &= number.decimals > 0;
    }
    if (*at == 'e' || *at == 'E') {
        at += at[1] == '+' || at[1] == '-' ? 2 : 1;
        uint64_t exponent = 0;
        number.has_exponent = true;
        number.valid &= scan_digits(&at, &exponent) > 0;
    }
    number.end = at;
    return number;
}

/* Brings the next number whole into the window, and leaves it unread. */
static bool find_number(struct json_reader *reader, struct decimal *number)
{
    json_look(reader);
    for (bool more = true;; more = json_refill(reader)) {
        *number = scan_decimal(reader->at);
        if (number->end - reader->at > MAX_NUMBER_BYTES)
            return json_fail_expected(reader, "a shorter number");
        if (number->end < reader->end || !more)
            break;
    }
    if (number->valid)
        return true;
    reader->at = number->end;
    return json_fail_expected(reader, "a number");
}

static double to_double(const struct decimal *number, const char *text)
{
    static const double powers[EXACT_DIGITS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,
                                                1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17};
    /* Both operands are exact, so the one division rounds correctly. */
    if (!number->has_exponent && number->digits <= EXACT_DIGITS && number->mantissa >> 53 == 0) {
        double magnitude = (double)number->mantissa / powers[number->decimals];
        return number->negative ? -magnitude : magnitude;
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double value = strtod_l(text, NULL, plain);
    freelocale(plain);
    return value;
}

bool json_read_number(struct json_reader *reader, double *value)
{
    *value = 0;
    struct decimal number;
    if (!find_number(reader, &number))
        return false;
    *value = to_double(&number, reader->at);
    reader->at = number.end;
    return true;
}

bool json_read_integer(struct json_reader *reader, int64_t *value)
{
    *value = 0;
    struct decimal number;
    if (!find_number(reader, &number))
        return false;
    if (!number.has_exponent && !number.decimals && number.digits <= EXACT_DIGITS + 1 &&
        number.mantissa <= INT64_MAX) {
        *value = number.negative ? -(int64_t)number.mantissa : (int64_t)number.mantissa;
    } else {
        double real = to_double(&number, reader->at);
        if (real != trunc(real) || fabs(real) >= 0x1p63)
            return json_fail_expected(reader, "a whole number of at most 63 bits");
        *value = (int64_t)real;
    }
    reader->at = number.end;
    return true;
}

/* Takes items of the form ",123" for as long as they come, which is nearly always. */
static size_t take_plain_integers(struct json_reader *reader, int64_t *values, size_t capacity)
{
    char *at = reader->at;
    size_t count = 0;
    while (count < capacity && *at == ',') {
        char *next = at + 1;
        uint64_t value = 0;
        size_t digits = scan_digits(&next, &value);
        next += *next == '\n';
        if (digits - 1 >= EXACT_DIGITS || *next != ',')
            break;
        values[count++] = (int64_t)value;
        at = next;
    }
    reader->at = at;
    return count;
}

size_t json_read_integers(struct json_reader *reader, int64_t *values, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && json_next_item(reader) &&
           json_read_integer(reader, values + count)) {
        count++;
        count += take_plain_integers(reader, values + count, capacity - count);
    }
    return count;
}
