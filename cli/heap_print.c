#include "cli/heap_print.h"

#include <math.h>

#include "cli/print.h"
#include "util/json_write.h"
#include "util/text.h"

static struct short_text size_of(const cJSON *row, const char *key)
{
    return text_bytes(fabs(json_number(row, key, 0)));
}

static const char *sign_of(const cJSON *row, const char *key)
{
    double value = json_number(row, key, 0);
    return value < 0 ? "-" : value > 0 ? "+" : "";
}

static void add_size(struct table *table, const cJSON *row, const char *key)
{
    table_cell(table, "%s", size_of(row, key).text);
}

static void add_count(struct table *table, const cJSON *row, const char *key)
{
    table_cell(table, "%.0f", json_number(row, key, 0));
}

static void add_class(struct table *table, const cJSON *row)
{
    const char *name = json_string(row, "name", "");
    const char *url = json_string(row, "location.url", NULL);
    if (url)
        table_cell(table, "%s  %s:%.0f", name, url, json_number(row, "location.line", 0));
    else
        table_cell(table, "%s", name);
}

/* Not a struct table, whose cells would cut a path short. */
static void print_paths(const cJSON *rows, bool counted)
{
    print_text("%9s  %s%9s  path\n", "retained", counted ? "  count  " : "", "id");
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        print_text("%9s  ", size_of(row, "retainedSize").text);
        if (counted)
            print_text("%7.0f  ", json_number(row, "count", 0));
        print_text("%9.0f  %s\n", json_number(row, "id", 0), json_string(row, "path", ""));
    }
}

static void print_duplicates(const cJSON *rows)
{
    struct table table = {.align = "rrl"};
    table_cells(&table, "wasted", "copies", "string", NULL);
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        struct buffer quoted = {0};
        json_write(&quoted, "%s", json_string(row, "value", ""));
        add_size(&table, row, "wastedSize");
        add_count(&table, row, "count");
        table_cell(&table, "%s", quoted.data);
        buffer_free(&quoted);
    }
    table_print(&table);
}

void heap_print_summary(const cJSON *summary)
{
    print_text("%s in %.0f nodes and %.0f edges; %.0f detached DOM nodes\n\n",
               size_of(summary, "totalSize").text, json_number(summary, "nodeCount", 0),
               json_number(summary, "edgeCount", 0),
               json_number(summary, "detachedDomNodeCount", 0));
    struct table table = {.align = "rrrl"};
    table_cells(&table, "retained", "self", "count", "class", NULL);
    const cJSON *row;
    cJSON_ArrayForEach (row, json_get(summary, "classes")) {
        add_size(&table, row, "retainedSize");
        add_size(&table, row, "selfSize");
        add_count(&table, row, "count");
        add_class(&table, row);
    }
    table_print(&table);

    if (cJSON_GetArraySize(json_get(summary, "biggestRetainers"))) {
        print_text("\nBiggest retainers\n");
        print_paths(json_get(summary, "biggestRetainers"), false);
    }
    if (cJSON_GetArraySize(json_get(summary, "duplicatedStrings"))) {
        print_text("\nDuplicated strings\n");
        print_duplicates(json_get(summary, "duplicatedStrings"));
    }
}

void heap_print_retainers(const cJSON *retainers)
{
    print_paths(json_get(retainers, "paths"), true);
    if (json_number(retainers, "minRetainedSize", 0) > 0)
        print_note("this file lacks the nodes that retain under %s, and the paths through them",
                   size_of(retainers, "minRetainedSize").text);
}

void heap_print_diff(const cJSON *diff)
{
    print_text("%s%s: %.0f nodes added, %.0f removed\n", sign_of(diff, "sizeDelta"),
               size_of(diff, "sizeDelta").text, json_number(diff, "added", 0),
               json_number(diff, "removed", 0));
    if (!cJSON_GetArraySize(json_get(diff, "classes")))
        return;
    struct table table = {.align = "rrrl"};
    table_cells(&table, "size", "added", "removed", "class", NULL);
    const cJSON *row;
    cJSON_ArrayForEach (row, json_get(diff, "classes")) {
        table_cell(&table, "%s%s", sign_of(row, "sizeDelta"), size_of(row, "sizeDelta").text);
        add_count(&table, row, "added");
        add_count(&table, row, "removed");
        add_class(&table, row);
    }
    print_text("\n");
    table_print(&table);
}
