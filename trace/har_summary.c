#include "trace/har_summary.h"

#include <math.h>
#include <string.h>

#include "trace/har_content.h"
#include "trace/sort.h"
#include "util/intern.h"
#include "util/url.h"

static void add_to(struct har_group *group, const struct har_request *request)
{
    group->request_count++;
    group->failed_count += request->failed;
    group->transfer_bytes += request->transfer_bytes;
    group->content_bytes += request->content_bytes;
    group->duration_ms += request->duration_ms;
}

static struct har_group *group_named(struct har_groups *groups, struct intern *names,
                                     const char *name)
{
    uint32_t number = intern_add(names, name, strlen(name));
    if (number == groups->count)
        VECTOR_PUSH(groups, (struct har_group){.name = xstrdup(name)});
    return &groups->items[number];
}

/* With its port; for a URL with no host, the scheme. */
static char *host_of(const char *url)
{
    char *origin = url_origin(url);
    char *host = origin ? xstrdup(strstr(origin, "://") + 3) : xstrndup(url, strcspn(url, ":") + 1);
    free(origin);
    return host;
}

static int compare_groups(const void *left, const void *right)
{
    const struct har_group *a = left, *b = right;
    int order = COMPARE(b->transfer_bytes, a->transfer_bytes);
    return order ? order : strcmp(a->name, b->name);
}

static int compare_durations(const void *left, const void *right)
{
    const struct har_request *const *a = left, *const *b = right;
    int order = COMPARE((*b)->duration_ms, (*a)->duration_ms);
    return order ? order : COMPARE(*a, *b);
}

static int compare_sizes(const void *left, const void *right)
{
    const struct har_request *const *a = left, *const *b = right;
    int order = COMPARE(fmax((*b)->transfer_bytes, (*b)->content_bytes),
                        fmax((*a)->transfer_bytes, (*a)->content_bytes));
    return order ? order : COMPARE(*a, *b);
}

bool har_summarize(struct har_summary *summary, const char *path, const struct progress *progress,
                   struct error *err)
{
    *summary = (struct har_summary){0};
    if (!har_read_requests(summary, path, progress, err))
        return false;
    struct intern types = {0}, hosts = {0};
    double start_ms = INFINITY, end_ms = -INFINITY;
    bool all_dated = true;
    for (size_t i = 0; i < summary->requests.count; i++) {
        const struct har_request *request = &summary->requests.items[i];
        char *host = host_of(request->url);
        add_to(&summary->total, request);
        add_to(group_named(&summary->by_type, &types, request->type), request);
        add_to(group_named(&summary->by_host, &hosts, host), request);
        free(host);
        summary->cached_count += request->cached || request->status == 304;
        summary->redirect_count += request->status / 100 == 3 && request->status != 304;
        summary->unfinished_count += request->unfinished;
        all_dated &= !isnan(request->start_ms);
        start_ms = fmin(start_ms, request->start_ms);
        end_ms = fmax(end_ms, request->start_ms + request->duration_ms);
        if (request->failed)
            VECTOR_PUSH(&summary->failures, request);
        if (request->unfinished && !request->status)
            VECTOR_PUSH(&summary->hung, request);
        /* A WebSocket's time is how long it was in use. */
        if (request->status != 101)
            VECTOR_PUSH(&summary->slowest, request);
        VECTOR_PUSH(&summary->largest, request);
    }
    summary->duration_ms = all_dated ? fmax(end_ms - start_ms, 0) : NAN;
    intern_free(&types);
    intern_free(&hosts);
    VECTOR_SORT(&summary->by_type, compare_groups);
    VECTOR_SORT(&summary->by_host, compare_groups);
    VECTOR_SORT(&summary->slowest, compare_durations);
    VECTOR_SORT(&summary->hung, compare_durations);
    VECTOR_SORT(&summary->largest, compare_sizes);
    return true;
}

static void free_groups(struct har_groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].name);
    free(groups->items);
}

void har_summary_free(struct har_summary *summary)
{
    for (size_t i = 0; i < summary->requests.count; i++) {
        struct har_request *request = &summary->requests.items[i];
        free(request->method);
        free(request->url);
        free(request->error);
        free(request->type);
        har_content_free(request->content);
    }
    free(summary->requests.items);
    free_groups(&summary->by_type);
    free_groups(&summary->by_host);
    free(summary->failures.items);
    free(summary->hung.items);
    free(summary->slowest.items);
    free(summary->largest.items);
    *summary = (struct har_summary){0};
}
