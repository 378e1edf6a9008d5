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

static void add_take(struct timeline *timeline, const char *kind, struct timeline_row row)
{
    size_t limit_bytes = TIMELINE_LIMIT_BYTES * (text_equals(kind, "console") ? 1 : 2);
    size_t size = sizeof row + strlen(row.members) + (row.stack ? strlen(row.stack) : 0);
    if (timeline->size_bytes + size > limit_bytes) {
        timeline->dropped++;
        free(row.members);
        free(row.stack);
        free(row.stack_in);
        return;
    }
    timeline->size_bytes += size;
    row.serial = timeline->rows.count;
    VECTOR_PUSH(&timeline->rows, row);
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

int64_t timeline_time_of(const struct timeline *timeline, double wall_ms)
{
    double at_us = wall_ms * MILLISECOND_US + (double)timeline->epoch_us;
    int64_t now_us = clock_now_us();
    /* Also for NaN: nothing is reported before it happens. */
    return at_us < (double)now_us && at_us > -MAX_AGE_US ? (int64_t)at_us : now_us;
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->rows.count; i++) {
        free(timeline->rows.items[i].members);
        free(timeline->rows.items[i].stack);
        free(timeline->rows.items[i].stack_in);
    }
    free(timeline->rows.items);
}
