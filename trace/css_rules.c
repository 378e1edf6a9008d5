#include "trace/css_rules.h"

#include <ctype.h>
#include <strings.h>

#include "trace/sort.h"
#include "trace/text_places.h"

struct open_rule {
    uint32_t start;       /* with the space and comments before it */
    size_t first_applied; /* of those from `start` on */
    bool is_tracked;      /* the browser would say if it applied */
    bool in_style;        /* it is a style rule, or inside one */
    bool holds_rules;
};

static bool is_group(const char *head)
{
    static const char *const groups[] = {"@media",     "@supports", "@layer",
                                         "@container", "@scope",    "@starting-style"};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (strncasecmp(head, groups[i], strlen(groups[i])) == 0)
            return true;
    }
    return false;
}

/* `head` is the rule's first character. */
static struct open_rule open_rule(const char *head, const struct open_rule *parent)
{
    bool is_style = *head != '@' && strncmp(head, "--", 2) != 0;
    if (!parent->holds_rules || (!is_style && !is_group(head)))
        return (struct open_rule){0};
    /* A group in a style rule holds declarations, which are not reported apart. */
    return (struct open_rule){.is_tracked = is_style || !parent->in_style,
                              .in_style = is_style || parent->in_style,
                              .holds_rules = true};
}

/* The end of the comment, string, escape or single character at `at`. */
static const char *token_end(const char *at)
{
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (*at != '"' && *at != '\'')
        return at + 1 + (at[0] == '\\' && at[1]);
    const char *end = at + 1;
    while (*end && *end != *at && *end != '\n')
        end += 1 + (end[0] == '\\' && end[1]);
    return end + (*end == *at);
}

static bool starts_before(const struct code_ranges *applied, size_t index, size_t offset)
{
    return index < applied->count && applied->items[index].start < offset;
}

void css_rules_mark(struct coverage_entry *entry, struct code_ranges *applied)
{
    VECTOR_SORT(applied, code_range_compare_starts);
    VECTOR(struct open_rule) open = {0};
    VECTOR_PUSH(&open, (struct open_rule){.holds_rules = true});
    struct code_ranges ranges = {0}; /* the whole sheet, then what is unused */
    VECTOR_PUSH(&ranges, (struct code_range){.used = true});
    struct text_cursor cursor = {buffer_text(&entry->text)};
    const char *head = NULL;
    size_t start = 0, next_applied = 0, parentheses = 0;
    while (*cursor.at) {
        char first = *cursor.at;
        if (!head && !isspace((unsigned char)first) && strncmp(cursor.at, "/*", 2) != 0)
            head = cursor.at;
        text_cursor_seek(&cursor, token_end(cursor.at));
        parentheses += first == '(';
        parentheses -= first == ')' && parentheses;
        if (parentheses || !strchr("{};", first))
            continue;
        struct open_rule rule = open.items[open.count - 1];
        if (first == '{') {
            rule = open_rule(head ? head : "", &rule);
            while (starts_before(applied, next_applied, start))
                next_applied++;
            rule.start = start;
            rule.first_applied = next_applied;
            VECTOR_PUSH(&open, rule);
        } else if (first == '}' && open.count > 1) {
            open.count--;
            if (rule.is_tracked && !starts_before(applied, rule.first_applied, cursor.offset))
                VECTOR_PUSH(&ranges, (struct code_range){rule.start, cursor.offset});
        }
        start = cursor.offset;
        head = NULL;
    }
    ranges.items[0].end = cursor.offset;
    coverage_mark(entry, &ranges);
    free(ranges.items);
    free(open.items);
}
