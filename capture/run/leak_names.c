#include "capture/run/leak_names.h"

#include "capture/app/js_scopes.h"
#include "capture/sources/live_maps.h"
#include "trace/text_places.h"

struct mapped_script {
    cJSON *parsed; /* the parameters of Debugger.scriptParsed */
    bool map_was_fetched;
    cJSON *source; /* the reply with its text, once a variable needs that */
    struct js_scopes *scopes;
};

struct leak_names {
    const struct page *page;
    struct cdp_session session;
    struct script_maps *maps; /* NULL until the debugger has been started */
    VECTOR(struct mapped_script) scripts;
};

static void on_script(void *context, const struct cdp_event *event)
{
    struct leak_names *names = context;
    if (*json_string(event->params, "sourceMapURL", ""))
        VECTOR_PUSH(&names->scripts, (struct mapped_script){cJSON_Duplicate(event->params, true)});
}

/* A session of its own will not do: when any session ends, V8 forgets the ids of all objects. */
static void list_scripts(struct leak_names *names)
{
    static const struct cdp_handler handlers[] = {{"Debugger.scriptParsed", on_script}, {0}};
    names->maps = live_maps_new(names->page);
    cdp_listen(names->session.cdp, names->session.id, handlers, names);
    live_maps_start_debugger(&names->session, wait_for(PAGE_PATIENCE_US));
    cdp_unlisten(names->session.cdp, names);
}

/* NULL for a script that names no map. */
static struct mapped_script *find_script(struct leak_names *names, uint32_t id)
{
    if (!names->maps)
        list_scripts(names);
    for (size_t i = 0; i < names->scripts.count; i++) {
        struct mapped_script *found = &names->scripts.items[i];
        struct script script = live_maps_script(found->parsed);
        if (!script.id || strtoul(script.id, NULL, 10) != id)
            continue;
        struct target window = targets_window(page_targets(names->page));
        if (!found->map_was_fetched)
            live_maps_add(names->maps, &window, &script, wait_for(PAGE_PATIENCE_US));
        found->map_was_fetched = true;
        return found;
    }
    return NULL;
}

static const char *name_function(void *context, const struct heap_location *place, const char *name)
{
    struct leak_names *names = context;
    const struct mapped_script *found = find_script(names, place->script_id);
    if (!found)
        return name;
    struct script script = live_maps_script(found->parsed);
    struct call_frame frame = {name, script.url, script.id, (int)place->line, (int)place->column};
    return script_maps_resolve_function(names->maps, &frame).function_name;
}

static const char *source_of(struct leak_names *names, struct mapped_script *script)
{
    if (!script->scopes) {
        cdp_call(&names->session, wait_for(PAGE_PATIENCE_US), &script->source, NULL,
                 "Debugger.getScriptSource", "{scriptId:%s}", live_maps_script(script->parsed).id);
        script->scopes = js_scopes_new(json_string(script->source, "scriptSource", ""));
    }
    return json_string(script->source, "scriptSource", NULL);
}

static struct original_variable name_variable(void *context, const struct heap_location *place,
                                              const char *name, bool is_export)
{
    struct leak_names *names = context;
    struct mapped_script *found = find_script(names, place->script_id);
    const char *code = found ? source_of(names, found) : NULL;
    if (!code)
        return (struct original_variable){0};
    struct script script = live_maps_script(found->parsed);
    struct text_cursor start = {code, script.start_line, script.start_column}, user = start;
    text_cursor_seek_place(&user, (int)place->line, (int)place->column);
    const char *declared = is_export ? js_scopes_find_export(found->scopes, name) : NULL;
    declared = declared ? declared : js_scopes_find(found->scopes, user.at, name);
    if (!declared)
        return (struct original_variable){0};
    text_cursor_seek(&start, declared);
    struct original_frame original = script_maps_resolve_identifier(
        names->maps, &(struct call_frame){NULL, script.url, script.id, start.line, start.column});
    return (struct original_variable){*original.function_name ? original.function_name : NULL,
                                      original.file};
}

static void name_place(void *context, struct heap_place *place)
{
    struct leak_names *names = context;
    const struct mapped_script *found = find_script(names, place->script_id);
    struct script script =
        found ? live_maps_script(found->parsed) : (struct script){.url = place->url};
    if (!script.url)
        return;
    struct call_frame served = {NULL, script.url, script.id, (int)place->line, (int)place->column};
    struct original_frame original = script_maps_resolve(names->maps, &served);
    xstrset(&place->url, original.file);
    place->line = original.line - 1;
    place->column = original.column - 1;
}

struct heap_namer leak_names_new(const struct page *page, const struct cdp_session *session)
{
    struct leak_names *names = xalloc(sizeof *names);
    *names = (struct leak_names){page, *session};
    return (struct heap_namer){name_function, name_variable, name_place, names};
}

void leak_names_free(struct heap_namer *namer)
{
    struct leak_names *names = namer->context;
    if (names->maps)
        cdp_send(&names->session, "Debugger.disable", "{}");
    for (size_t i = 0; i < names->scripts.count; i++) {
        js_scopes_free(names->scripts.items[i].scopes);
        cJSON_Delete(names->scripts.items[i].source);
        cJSON_Delete(names->scripts.items[i].parsed);
    }
    free(names->scripts.items);
    script_maps_free(names->maps);
    free(names);
}
