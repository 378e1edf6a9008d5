/* route, unroute and routes. */
#include "capture/page/routes.h"
#include "capture/verbs/verb.h"

static bool run_routes(struct verb_call *call, struct error *err)
{
    (void)err;
    json_set_take(&call->result, "routes", routes_describe(page_routes(call->page), &call->text));
    if (!call->text.size)
        buffer_puts(&call->text, "no routes\n");
    return true;
}

static bool run_route(struct verb_call *call, struct error *err)
{
    struct route *route = route_new(call->operands.items[0], call->options, NULL, err);
    if (!route)
        return false;
    route_describe(route, &call->text);
    buffer_putc(&call->text, '\n');
    json_set_take(&call->result, "route", route_value(route));
    return routes_add_take(page_routes(call->page), route, call->wait, err);
}

static bool run_unroute(struct verb_call *call, struct error *err)
{
    const char *url = call->operands.count ? call->operands.items[0] : NULL;
    size_t removed = routes_remove(page_routes(call->page), url);
    if (url && !removed)
        return error_set(err, ERROR_USAGE,
                         "no route was given the glob \"%s\"; \"tabcap routes\" lists them", url);
    buffer_printf(&call->text, "removed %zu route%s\n", removed, removed == 1 ? "" : "s");
    json_set(&call->result, "removed:%zu", removed);
    return true;
}

const struct verb route_verbs[] = {
    {"route", "URL", "answer, fail or delay the requests whose URL fits a glob",
     &route_option_group, run_route},
    {"unroute", "[URL]", "remove the routes with this glob, or all", NULL, run_unroute},
    {"routes", "", "list the routes, with their hits", NULL, run_routes},
    {0},
};
