#include "capture/evidence/timeline.h"

#include <stdarg.h>
#include <string.h>

#include "capture/page/stack.h"
#include "capture/sources/live_maps.h"
#include "util/intern.h"
#include "util/json_write.h"
#include "util/outfile.h"
#include "util/text.h"

#define FRAME_MARK "\n    at "
#define MAPS_WAIT_US (3 * SECOND_US)
#define MAX_AGE_US 1e13
#define TRIMS_IN_SPAN 8

static size_t size_of(const struct timeline_row *row)
{
    return sizeof *row + strlen(row->members) + (row->stack ? strlen(row->stack) : 0);
}

static void free_row(struct timeline_row *row)
{
    free(row->members);
    free(row->stack);
    free(row->stack_in);
}

/* Which rows outlast a cut at `from_us`. */
struct cut_off {
    int64_t from_us;
    const struct timeline_row *document, *route; /* the last navigations before it */
};

static struct cut_off find_cut_off(const struct timeline *timeline, int64_t from_us)
{
    struct cut_off cut = {from_us};
    for (size_t i = 0; i < timeline->rows.count; i++) {
        const struct timeline_row *row = &timeline->rows.items[i];
        if (row->at_us >= from_us || !text_starts_with(row->members, "\"kind\":\"navigation\""))
            continue;
        cut.route = row;
        if (strstr(row->members, "\"sameDocument\":false"))
            cut.document = row;
    }
    return cut;
}

static bool outlasts(const struct timeline_row *row, struct cut_off cut)
{
    return row->at_us >= cut.from_us || row == cut.document || row == cut.route;
}

static void trim(struct timeline *timeline, int64_t now_us)
{
    struct cut_off cut = find_cut_off(timeline, now_us - timeline->span_us);
    size_t count = 0;
    for (size_t i = 0; i < timeline->rows.count; i++) {
        struct timeline_row *row = &timeline->rows.items[i];
        if (outlasts(row, cut)) {
            timeline->rows.items[count++] = *row;
        } else {
            timeline->size_bytes -= size_of(row);
            free_row(row);
        }
    }
    timeline->rows.count = count;
    timeline->trimmed_us = now_us;
}

static void add_take(struct timeline *timeline, const char *kind, struct timeline_row row)
{
    if (timeline->span_us && row.at_us - timeline->trimmed_us > timeline->span_us / TRIMS_IN_SPAN)
        trim(timeline, row.at_us);
    size_t limit_bytes = TIMELINE_LIMIT_BYTES * (text_equals(kind, "console") ? 1 : 2);
    if (timeline->size_bytes + size_of(&row) > limit_bytes) {
        timeline->dropped++;
        timeline->dropped_us = row.at_us;
        free_row(&row);
        return;
    }
    timeline->size_bytes += size_of(&row);
    row.serial = timeline->added_count++;
    VECTOR_PUSH(&timeline->rows, row);
}

void timeline_copy(const struct timeline *timeline, int64_t from_us, struct timeline *copy)
{
    struct cut_off cut = find_cut_off(timeline, from_us);
    copy->epoch_us = timeline->epoch_us;
    copy->dropped = timeline->dropped_us >= from_us ? timeline->dropped : 0;
    for (size_t i = 0; i < timeline->rows.count; i++) {
        const struct timeline_row *row = &timeline->rows.items[i];
        if (!outlasts(row, cut))
            continue;
        struct timeline_row own = {row->at_us, .members = xstrdup(row->members)};
        xstrset(&own.stack, row->stack);
        xstrset(&own.stack_in, row->stack_in);
        add_take(copy, "", own);
    }
}

void timeline_add(struct timeline *timeline, int64_t at_us, const char *kind, const char *members,
                  ...)
{
    struct buffer json = {0};
    va_list arguments;
    va_start(arguments, members);
    json_write(&json, "kind:%s,", kind);
    json_write_list(&json, members, arguments);
    va_end(arguments);
    add_take(timeline, kind, (struct timeline_row){at_us, .members = buffer_release(&json)});
}

void timeline_add_text(struct timeline *timeline, int64_t at_us, const char *kind, const char *more,
                       const char *text, const struct cdp_session *session)
{
    const char *stack = strstr(text, FRAME_MARK);
    struct buffer json = {0};
    json_write(&json, "kind:%s%p,text:%.*s", kind, more,
               (int)(stack ? (size_t)(stack - text) : strlen(text)), text);
    struct timeline_row row = {at_us, .members = buffer_release(&json)};
    xstrset(&row.stack, stack);
    xstrset(&row.stack_in, stack && session ? session->id : NULL);
    add_take(timeline, kind, row);
}

/* Adds the URL of each "at name (URL:LINE:COLUMN)". */
static void add_urls(struct intern *urls, const char *stack)
{
    for (const char *url = stack; (url = strstr(url, "://"));) {
        const char *end = url + strcspn(url, "\n");
        while (url[-1] != ' ' && url[-1] != '(' && url[-1] != '\n')
            url--;
        const char *place = memrchr(url, ':', end - url);
        place = memrchr(url, ':', place - url);
        if (place)
            intern_add(urls, url, place - url);
        url = end;
    }
}

static void map_target(struct timeline *timeline, const struct page *page,
                       const struct target *target, const char *script_name, struct wait wait)
{
    struct timeline_row *rows = timeline->rows.items;
    struct intern urls = {0};
    for (size_t i = 0; i < timeline->rows.count; i++) {
        if (text_equals(rows[i].stack_in, target->session.id))
            add_urls(&urls, rows[i].stack);
    }
    struct script_maps *maps =
        intern_count(&urls) ? live_maps_collect(page, target, live_maps_among, &urls, wait) : NULL;
    intern_free(&urls);

    /* A page that fails in every frame does so with the same few stacks. */
    struct intern stacks = {0};
    VECTOR(const char *) mapped = {0};
    for (size_t i = 0; maps && i < timeline->rows.count; i++) {
        if (!text_equals(rows[i].stack_in, target->session.id))
            continue;
        uint32_t number = intern_add(&stacks, rows[i].stack, strlen(rows[i].stack));
        struct buffer stack = {0};
        if (number < mapped.count)
            buffer_puts(&stack, mapped.items[number]);
        else
            stack_append_mapped(&stack, rows[i].stack, maps, script_name);
        free(rows[i].stack);
        rows[i].stack = buffer_release(&stack);
        xstrset(&rows[i].stack_in, NULL);
        if (number == mapped.count)
            VECTOR_PUSH(&mapped, rows[i].stack);
    }
    free(mapped.items);
    intern_free(&stacks);
    script_maps_free(maps);
}

void timeline_map_stacks(struct timeline *timeline, const struct page *page,
                         const char *script_name)
{
    struct wait wait = wait_for(MAPS_WAIT_US);
    size_t count;
    struct target *targets = targets_list(page_targets(page), &count);
    for (size_t i = 0; i < count; i++)
        map_target(timeline, page, &targets[i], script_name, wait);
    free(targets);
}

static int compare_rows(const void *left_row, const void *right_row)
{
    const struct timeline_row *left = left_row;
    const struct timeline_row *right = right_row;
    if (left->at_us != right->at_us)
        return left->at_us < right->at_us ? -1 : 1;
    return (left->serial > right->serial) - (left->serial < right->serial);
}

bool timeline_write(struct timeline *timeline, int64_t zero_us, const char *path, struct error *err)
{
    if (timeline->rows.count > 0)
        qsort(timeline->rows.items, timeline->rows.count, sizeof *timeline->rows.items,
              compare_rows);
    struct outfile *file = outfile_open(path, OUTFILE_PLAIN, err);
    struct buffer line = {0};
    bool ok = file;
    for (size_t i = 0; ok && i < timeline->rows.count; i++) {
        const struct timeline_row *row = &timeline->rows.items[i];
        json_write(&line, "{atMs:%.1f,%p", (double)(row->at_us - zero_us) / MILLISECOND_US,
                   row->members);
        if (row->stack && *row->stack)
            json_write(&line, ",stack:%s", row->stack + 1);
        buffer_puts(&line, "}\n");
        ok = outfile_drain(file, &line, err);
    }
    ok = ok && outfile_finish(file, err);
    buffer_free(&line);
    outfile_free(file);
    return ok;
}

int64_t timeline_page_time(const struct timeline *timeline, int64_t real_us)
{
    if (timeline->steps.count == 0)
        return real_us;
    size_t low = 0;
    for (size_t high = timeline->steps.count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (timeline->steps.items[middle].real_end_us < real_us)
            low = middle + 1;
        else
            high = middle;
    }
    return timeline->steps.items[low].at_us;
}

int64_t timeline_time_of(const struct timeline *timeline, double wall_ms)
{
    double at_us = wall_ms * MILLISECOND_US + (double)timeline->epoch_us;
    int64_t now_us = clock_now_us();
    /* Also for NaN: nothing is reported before it happens. */
    return timeline_page_time(
        timeline, at_us < (double)now_us && at_us > -MAX_AGE_US ? (int64_t)at_us : now_us);
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->rows.count; i++)
        free_row(&timeline->rows.items[i]);
    free(timeline->rows.items);
    free(timeline->steps.items);
}
