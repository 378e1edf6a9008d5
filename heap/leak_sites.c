/* Groups what was made since the first snapshot by where it hangs, and judges each group.
 *
 * On the route to a new node, its anchor is the last node that the first snapshot had, and its head
 * is the first of the app's things after that. Heads whose routes are alike make a site, and all
 * that lies beyond them belongs to it: so one leak is one site, whatever classes are in it. */
#include "heap/leak_history.h"

#include "heap/analysis.h"
#include "heap/ranking.h"

struct site {
    uint64_t intervals; /* a bit for each one that left a growing thing here */
    uint32_t head;      /* the first */
    uint32_t joined;    /* the site that it became part of, or itself */
    uint32_t example;
    uint32_t count; /* of the example's kind */
    uint64_t bytes;
};

struct placement {
    uint32_t anchor;
    uint32_t site;
    uint32_t survivors; /* in an anchor's own placement: its settled things */
};

struct survey {
    const struct history *history;
    const struct routes *routes;
    const struct heap *heap;
    struct placement *of_node;
    uint64_t *route_hashes;
    struct intern keys;
    VECTOR(struct site) sites;
};

/* Made in an interval before the last, so it has outlived at least one more repetition. */
static bool is_settled(const struct survey *survey, uint32_t node)
{
    uint8_t born = survey->history->lives[node].born;
    return born > 0 && born < survey->history->snapshot;
}

static bool is_thing(const struct survey *survey, uint32_t node)
{
    return survey->history->kind_of[node] != HEAP_NONE;
}

static uint32_t find_site(struct survey *survey, uint64_t route, uint32_t kind, uint32_t head)
{
    uint64_t key[] = {route, kind};
    uint32_t site = intern_add(&survey->keys, key, sizeof key);
    if (site == survey->sites.count)
        VECTOR_PUSH(&survey->sites,
                    (struct site){.head = head, .joined = site, .example = HEAP_NONE});
    return site;
}

static void place_nodes(struct survey *survey)
{
    const struct routes *routes = survey->routes;
    for (uint32_t i = 0; i < routes->count; i++) {
        uint32_t node = routes->order[i];
        uint32_t parent = routes->parent[node];
        struct placement *place = &survey->of_node[node];
        bool old = survey->history->lives[node].born == 0;
        if (old || parent == node) {
            *place = (struct placement){old ? node : HEAP_NONE, HEAP_NONE, 0};
            continue;
        }
        *place =
            (struct placement){survey->of_node[parent].anchor, survey->of_node[parent].site, 0};
        if (place->anchor == HEAP_NONE || !is_thing(survey, node))
            continue;
        survey->of_node[place->anchor].survivors += is_settled(survey, node);
        if (place->site != HEAP_NONE)
            continue;
        /* The browser's lists all look alike, so there it is the function that tells leaks apart.
         */
        bool callback =
            survey->heap->type[parent] == NODE_NATIVE && survey->heap->type[node] == NODE_CLOSURE;
        place->site = find_site(survey, survey->route_hashes[node],
                                callback ? survey->history->kind_of[node] : HEAP_NONE, node);
    }
}

/* Whether a collection drops about as much as it gains, as a full cache does. Other anchors are not
 * asked: routes through a web of objects shift between snapshots. */
static bool turns_over(const struct survey *survey, uint32_t anchor)
{
    if (survey->heap->type[anchor] == NODE_NATIVE || survey->heap->location[anchor] != HEAP_NONE)
        return false;
    const struct trend *holdings = &survey->history->lives[anchor].holdings;
    return ((int64_t)holdings->latest - holdings->first) * 2 < survey->of_node[anchor].survivors;
}

static void mark_intervals(struct survey *survey)
{
    const struct history *history = survey->history;
    for (uint32_t i = 0; i < survey->routes->count; i++) {
        uint32_t node = survey->routes->order[i];
        struct placement *place = &survey->of_node[node];
        if (place->site != HEAP_NONE && turns_over(survey, place->anchor))
            place->site = HEAP_NONE;
        if (place->site == HEAP_NONE || !is_thing(survey, node))
            continue;
        if (trend_is_steady(history, &history->lives[place->anchor].holdings) ||
            trend_is_steady(history, &history->kind_counts.items[history->kind_of[node]]))
            survey->sites.items[place->site].intervals |= UINT64_C(1) << history->lives[node].born;
    }
}

static bool leaks_always(const struct survey *survey, const struct site *site)
{
    return __builtin_popcountll(site->intervals) == survey->history->snapshot;
}

/* A variable holds one thing, directly or in a cell, however many variables come to be set. */
static bool is_in_variable(const struct routes *routes, uint32_t node)
{
    uint32_t parent = routes->parent[node];
    bool in_cell = routes->role[parent] == ROLE_PLUMBING && routes->edge[parent] != HEAP_NONE;
    return routes->heap->edge_type[routes->edge[node]] == EDGE_CONTEXT ||
           (in_cell && routes->heap->edge_type[routes->edge[parent]] == EDGE_CONTEXT);
}

/* Some leaks take another route each time: a new key in an object, the next sibling in a document.
 * Their sites are alike in the kind of their heads. */
static void join_scattered_sites(struct survey *survey)
{
    for (size_t i = 0, count = survey->sites.count; i < count; i++) {
        struct site site = survey->sites.items[i];
        if (!site.intervals || is_in_variable(survey->routes, site.head) ||
            leaks_always(survey, &site))
            continue;
        uint32_t joined = find_site(survey, 0, survey->history->kind_of[site.head], site.head);
        survey->sites.items[joined].intervals |= site.intervals;
        survey->sites.items[i].joined = joined;
    }
}

static uint32_t holder_of(const struct routes *routes, uint32_t node)
{
    uint32_t parent = routes->parent[node];
    return routes->heap->type[parent] == NODE_ARRAY ? routes->parent[parent] : parent;
}

/* Sites that start in one place are one leak if that place is itself new, as a promise's reaction
 * is, or if one of them has only the keys that the other is filed under. */
static void join_neighbours(struct survey *survey)
{
    struct intern holders = {0};
    VECTOR(uint32_t) first_sites = {0};
    for (int keys = 0; keys < 2; keys++) {
        for (size_t i = 0; i < survey->sites.count; i++) {
            struct site *site = &survey->sites.items[i];
            uint32_t holder = holder_of(survey->routes, site->head);
            bool of_keys = holder != survey->routes->parent[site->head] &&
                           heap_is_string(survey->heap, site->head);
            if (of_keys != keys || !leaks_always(survey, site))
                continue;
            uint32_t number = intern_add(&holders, &holder, sizeof holder);
            if (number >= first_sites.count)
                VECTOR_PUSH(&first_sites, i);
            else if (keys || survey->history->lives[holder].born > 0)
                site->joined = first_sites.items[number];
        }
    }
    intern_free(&holders);
    free(first_sites.items);
}

/* The leak that a node is a settled part of, or NULL. */
static struct site *leak_of(const struct survey *survey, uint32_t node)
{
    uint32_t number = survey->of_node[node].site;
    if (survey->routes->parent[node] == HEAP_NONE || number == HEAP_NONE ||
        !is_settled(survey, node))
        return NULL;
    while (survey->sites.items[number].joined != number)
        number = survey->sites.items[number].joined;
    return leaks_always(survey, &survey->sites.items[number]) ? &survey->sites.items[number] : NULL;
}

/* Leaks that hold each other, such as DOM nodes and a framework's records of them, are one. */
static void join_entangled_leaks(struct survey *survey)
{
    const struct heap *heap = survey->heap;
    struct intern links = {0};
    for (uint32_t i = 0; i < survey->routes->count; i++) {
        uint32_t node = survey->routes->order[i];
        if (!leak_of(survey, node))
            continue;
        HEAP_FOR_EDGES (heap, node, edge) {
            struct site *link[] = {leak_of(survey, node), leak_of(survey, heap->edge_to[edge])};
            if (!link[0] || !link[1] || link[1] == link[0] || heap->edge_type[edge] == EDGE_WEAK)
                continue;
            intern_add(&links, link, sizeof link);
            if (intern_find(&links, (struct site *[]){link[1], link[0]}, sizeof link) !=
                INTERN_NONE)
                link[0]->joined = link[1]->joined;
        }
    }
    intern_free(&links);
}

/* An object says more than its key, and a DOM node more than a framework's record of it. */
static int merit(const struct survey *survey, uint32_t node)
{
    if (node == HEAP_NONE || !is_thing(survey, node))
        return 0;
    uint32_t head = survey->sites.items[survey->of_node[node].site].head;
    return heap_is_string(survey->heap, node) ? 1 : survey->heap->type[head] == NODE_NATIVE ? 3 : 2;
}

/* The nearest of the best. */
static void choose_examples(struct survey *survey)
{
    for (uint32_t i = 0; i < survey->routes->count; i++) {
        uint32_t node = survey->routes->order[i];
        struct site *site = leak_of(survey, node);
        if (site && merit(survey, node) > merit(survey, site->example))
            site->example = node;
    }
}

/* Adds up each leak, and ranks the classes of all of them by size. */
static void measure(struct survey *survey, struct intern *contents, struct ranking *ranking)
{
    const struct heap *heap = survey->heap;
    VECTOR(uint64_t) bytes = {0};
    for (uint32_t i = 0; i < survey->routes->count; i++) {
        uint32_t node = survey->routes->order[i];
        struct site *site = leak_of(survey, node);
        if (!site)
            continue;
        site->bytes += heap->self_size[node];
        site->count += survey->history->kind_of[node] == survey->history->kind_of[site->example];
        if (!is_thing(survey, node) || heap->class_of[node] == heap->class_of[site->example])
            continue;
        uint32_t key[] = {site->example, heap->class_of[node]};
        uint32_t number = intern_add(contents, key, sizeof key);
        if (number >= bytes.count)
            VECTOR_PUSH(&bytes, 0);
        bytes.items[number] += heap->retained_size[node];
    }
    for (size_t i = 0; i < bytes.count; i++)
        ranking_offer(ranking, i, bytes.items[i]);
    ranking_sort(ranking);
    free(bytes.items);
}

static const char *name_class(const struct routes *routes, uint32_t class_number)
{
    const char *name = heap_class_name(routes->heap, class_number);
    uint32_t location = heap_class(routes->heap, class_number).location;
    if (!routes->namer || location == HEAP_NONE || *name == '{')
        return name;
    return routes->namer->function(routes->namer->context, &routes->heap->locations.items[location],
                                   name);
}

/* A collection's own holdings tell it from another that has things of the same class. */
static struct leak_gauge choose_gauge(const struct survey *survey, const struct site *site)
{
    uint32_t anchor = survey->of_node[site->example].anchor;
    if (leak_backing_store(survey->heap, anchor) != HEAP_NONE &&
        trend_is_steady(survey->history, &survey->history->lives[anchor].holdings))
        return (struct leak_gauge){GAUGE_HOLDINGS, survey->heap->id[anchor]};
    return (struct leak_gauge){GAUGE_KIND, survey->history->kind_of[site->example]};
}

static void name_contents(const struct routes *routes, const struct intern *contents,
                          const struct ranking *ranking, uint32_t example, struct leak *leak)
{
    for (size_t i = 0, named = 0; i < ranking->best.count && named < LEAK_MAX_CONTENTS; i++) {
        uint32_t key[2];
        memcpy(key, intern_key(contents, ranking->best.items[i].item, NULL), sizeof key);
        if (key[0] != example)
            continue;
        const char *name = name_class(routes, key[1]);
        bool again = false;
        for (size_t earlier = 0; earlier < named; earlier++)
            again |= strcmp(leak->contents[earlier], name) == 0;
        if (!again)
            leak->contents[named++] = xstrdup(name);
    }
}

static void report(struct survey *survey, struct leaks *leaks)
{
    struct intern contents = {0};
    struct ranking ranking = {0};
    measure(survey, &contents, &ranking);
    uint32_t intervals = survey->history->snapshot - 1;
    for (size_t i = 0; i < survey->sites.count; i++) {
        const struct site *site = &survey->sites.items[i];
        if (site->example == HEAP_NONE)
            continue;
        struct leak leak = leak_describe(survey->routes, site->example);
        leak.count = site->count < intervals ? 1 : (site->count + intervals / 2) / intervals;
        leak.size_bytes = site->bytes / intervals;
        leak.gauge = choose_gauge(survey, site);
        name_contents(survey->routes, &contents, &ranking, site->example, &leak);
        VECTOR_PUSH(&leaks->found, leak);
    }
    intern_free(&contents);
    ranking_free(&ranking);
}

bool leak_find_sites(const struct history *history, const struct routes *routes,
                     struct leaks *leaks, struct error *err)
{
    struct survey survey = {.history = history, .routes = routes, .heap = routes->heap};
    bool ok = HEAP_ALLOC(survey.of_node, routes->heap->node_count, err) &&
              routes_hash(routes, &survey.route_hashes, err);
    if (ok) {
        place_nodes(&survey);
        mark_intervals(&survey);
        join_scattered_sites(&survey);
        join_neighbours(&survey);
        join_entangled_leaks(&survey);
        choose_examples(&survey);
        report(&survey, leaks);
    }
    free(survey.of_node);
    free(survey.route_hashes);
    intern_free(&survey.keys);
    free(survey.sites.items);
    return ok;
}
