#include "capture/run/devtools_recording.h"

#include <math.h>
#include <string.h>

#include "util/json_write.h"
#include "util/text.h"
#include "util/url.h"

#define MAIN_WINDOW "main"
#define ROLE_MARK "[role=\""

struct translation {
    struct devtools_recording *recording;
    const cJSON *step;
    struct buffer *out;
};

static double number(const struct translation *t, const char *name)
{
    return fmax(json_number(t->step, name, 0), 0);
}

/* Selects the step's window, and leaves the step's object open. */
static void begin(const struct translation *t, const char *type)
{
    struct devtools_recording *recording = t->recording;
    const char *window = json_string(t->step, "target", MAIN_WINDOW);
    if (!text_equals(window, recording->window ? recording->window : MAIN_WINDOW)) {
        json_write_separator(t->out);
        struct url url = url_split(window);
        bool moved = recording->page->root || recording->page->url;
        if (text_equals(window, MAIN_WINDOW))
            json_write(t->out, "{type:'select-window',index:0}");
        else
            json_write(t->out, "{type:'select-window',url:%s}",
                       moved && strlen(url.path) > 1 ? url.path : window);
        url_free(&url);
    }
    recording->window = window;
    recording->to_open = NULL;
    json_write_separator(t->out);
    json_write(t->out, "{type:%s", type);
    double timeout_ms = json_number(t->step, "timeout", recording->timeout_ms);
    if (timeout_ms > 0)
        json_write(t->out, ",timeout:%f", timeout_ms / 1000);
}

static bool end(const struct translation *t)
{
    json_write(t->out, "}");
    return true;
}

/* Targets */

static const char *last_part(const cJSON *selector)
{
    if (cJSON_IsArray(selector))
        selector = cJSON_GetArrayItem(selector, cJSON_GetArraySize(selector) - 1);
    return cJSON_GetStringValue(selector);
}

/* A part as --selector takes it, or NULL if it goes by name or text. */
static const char *as_selector(const char *part)
{
    if (!part || text_starts_with(part, "aria/") || text_starts_with(part, "text/"))
        return NULL;
    bool prefixed = text_starts_with(part, "xpath/") || text_starts_with(part, "pierce/");
    return prefixed ? strchr(part, '/') + 1 : part;
}

/* `aria/Save[role="button"]`, `text/Save`, or a selector. The parts before the last are ancestors.
 */
static void write_target(const struct translation *t, const cJSON *selector, struct buffer *out)
{
    const char *part = last_part(selector);
    const char *name = as_selector(part) ? "" : strchr(part, '/') + 1;
    const char *role = strstr(name, ROLE_MARK);
    if (as_selector(part))
        json_write(out, "selector:%s", as_selector(part));
    else if (role != name)
        json_write(out, "text:%.*s", (int)(role ? (size_t)(role - name) : strlen(name)), name);
    if (role) {
        role += strlen(ROLE_MARK);
        json_write_separator(out);
        json_write(out, "role:%.*s", (int)strcspn(role, "\""), role);
    }
    const char *within = as_selector(
        cJSON_GetStringValue(cJSON_GetArrayItem(selector, cJSON_GetArraySize(selector) - 2)));
    if (!within && cJSON_GetArraySize(json_get(t->step, "frame")))
        within = "iframe, frame";
    if (within)
        json_write(out, ",within:%s", within);
    if (json_get(t->step, "offsetX"))
        buffer_printf(out, ",\"near\":\"%g,%g\"", number(t, "offsetX"), number(t, "offsetY"));
}

/* The Recorder names each element in several ways: the first is the target, the rest its `or`. */
static bool end_with_targets(const struct translation *t, struct error *err)
{
    const cJSON *selectors = json_get(t->step, "selectors");
    struct buffer others = {0};
    size_t count = 0;
    const cJSON *selector;
    cJSON_ArrayForEach (selector, selectors) {
        if (!last_part(selector))
            continue;
        struct buffer target = {0};
        write_target(t, selector, &target);
        json_write_separator(count ? &others : t->out);
        json_write(count ? &others : t->out, count ? "{%p}" : "%p", buffer_text(&target));
        buffer_free(&target);
        count++;
    }
    json_write(t->out, ",or:[%p]}", buffer_text(&others));
    buffer_free(&others);
    return count || error_set(err, ERROR_USAGE, "it has no \"selectors\"");
}

/* Steps */

/* With --root or --url, the recorded site's addresses are taken to be that app's. */
static char *relocate(const struct devtools_recording *recording, const char *url)
{
    char *recorded = url_origin(recording->start_url);
    char *origin = url_origin(url);
    char *wanted = recording->page->url ? url_origin(recording->page->url) : NULL;
    bool moves = origin && text_equals(origin, recorded) && (wanted || recording->page->root);
    const char *host = moves ? strstr(url, "//") + 2 : NULL;
    const char *rest = moves ? host + strcspn(host, "/?#") : NULL;
    char *moved =
        moves ? xasprintf("%s/%s", wanted ? wanted : "", rest + (*rest == '/')) : xstrdup(url);
    free(wanted);
    free(origin);
    free(recorded);
    return moved;
}

static bool navigate(const struct translation *t, struct error *err)
{
    struct devtools_recording *recording = t->recording;
    const char *url = json_string(t->step, "url", NULL);
    if (!url)
        return error_set(err, ERROR_USAGE, "navigate needs a \"url\"");
    /* A recording that was started in a new tab. */
    if (text_starts_with(url, "chrome://new"))
        return true;
    if (!recording->start_url)
        recording->start_url = xstrdup(url);
    char *moved = relocate(recording, url);
    struct page_options *to_open = recording->to_open;
    if (to_open && !to_open->path && !to_open->attach && text_starts_with(url, "http")) {
        *(*moved == '/' ? &to_open->path : &to_open->url) = recording->start_path = moved;
        recording->to_open = NULL;
        return true;
    }
    begin(t, "goto");
    json_write(t->out, ",url:%s}", moved);
    free(moved);
    return true;
}

static bool has_usual_size(const struct page_options *page)
{
    struct option_values usual;
    option_values_init(&usual, &page_option_group);
    struct dimensions size = ((const struct page_options *)usual.fields)->viewport;
    option_values_free(&usual);
    return !page->device && page->viewport.width == size.width &&
           page->viewport.height == size.height;
}

/* Every recording starts with one, which gives way to a size that the user has asked for. */
static bool set_viewport(const struct translation *t, struct error *err)
{
    struct devtools_recording *recording = t->recording;
    double width = number(t, "width");
    double height = number(t, "height");
    if (fmin(width, height) < 16 || fmax(width, height) > 8192)
        return error_set(err, ERROR_USAGE,
                         "setViewport needs a width and a height from 16 to 8192");
    if (!recording->start_url && !has_usual_size(recording->page))
        return true;
    if (recording->to_open) {
        recording->to_open->viewport = (struct dimensions){(int)width, (int)height};
        recording->to_open->touch |= json_bool(t->step, "hasTouch");
        return true;
    }
    begin(t, "emulate");
    buffer_printf(t->out, ",\"viewport\":\"%.0fx%.0f\"", width, height);
    return end(t);
}

/* The Recorder offers DevTools' presets, which their latencies tell apart. */
static bool emulate_network(const struct translation *t, struct error *err)
{
    (void)err;
    double latency_ms = number(t, "latency");
    const char *preset = json_number(t->step, "download", -1) == 0 ? "offline"
                         : latency_ms >= 1000                      ? "3g"
                         : latency_ms >= 300                       ? "slow-4g"
                         : latency_ms > 0                          ? "fast-4g"
                                                                   : "online";
    struct page_options *to_open = t->recording->to_open;
    if (to_open && text_equals(preset, "online"))
        return true;
    begin(t, "emulate");
    json_write(t->out, ",network:%s}", preset);
    return true;
}

static bool click_times(const struct translation *t, int count, struct error *err)
{
    const char *button = json_string(t->step, "button", "primary");
    begin(t, "click");
    json_write(t->out, ",count:%d,button:%s", count,
               text_equals(button, "primary")     ? "left"
               : text_equals(button, "secondary") ? "right"
               : text_equals(button, "auxiliary") ? "middle"
                                                  : button);
    return end_with_targets(t, err);
}

static bool click(const struct translation *t, struct error *err)
{
    return click_times(t, 1, err);
}

static bool double_click(const struct translation *t, struct error *err)
{
    return click_times(t, 2, err);
}

static bool hover(const struct translation *t, struct error *err)
{
    begin(t, "hover");
    return end_with_targets(t, err);
}

static bool change(const struct translation *t, struct error *err)
{
    begin(t, "fill");
    json_write(t->out, ",value:%s", json_string(t->step, "value", ""));
    return end_with_targets(t, err);
}

static bool key(const struct translation *t, struct error *err)
{
    (void)err;
    begin(t, json_string(t->step, "type", ""));
    json_write(t->out, ",key:%s}", json_string(t->step, "key", ""));
    return true;
}

static bool scroll(const struct translation *t, struct error *err)
{
    begin(t, "scroll");
    buffer_printf(t->out, ",\"to\":\"%g,%g\"", number(t, "x"), number(t, "y"));
    return json_get(t->step, "selectors") ? end_with_targets(t, err) : end(t);
}

static bool close_window(const struct translation *t, struct error *err)
{
    (void)err;
    if (text_equals(json_string(t->step, "target", MAIN_WINDOW), MAIN_WINDOW))
        return true;
    begin(t, "close-window");
    t->recording->window = MAIN_WINDOW;
    return end(t);
}

static bool wait_for_expression(const struct translation *t, struct error *err)
{
    if (cJSON_GetArraySize(json_get(t->step, "frame")))
        return error_set(err, ERROR_USAGE, "waitForExpression is not supported in a \"frame\"");
    begin(t, "expect");
    json_write(t->out, ",js:%s}", json_string(t->step, "expression", ""));
    return true;
}

/* What `expect` has no option for is asked in JavaScript, of the first CSS selector. */
static bool wait_for_details(const struct translation *t, const char *operator, double count,
                             struct error *err)
{
    const cJSON *selectors = json_get(t->step, "selectors");
    const char *css = NULL;
    const cJSON *selector;
    cJSON_ArrayForEach (selector, selectors) {
        const char *part = as_selector(last_part(selector));
        css = css ? css : part && *part != '/' ? part : NULL;
    }
    if (!css)
        return error_set(err, ERROR_USAGE, "this waitForElement needs a CSS selector");
    struct buffer js = {0};
    buffer_puts(&js, "(([css, { attributes = {}, properties = {}, visible = true }]) => {"
                     " const has = (found, wanted) => typeof wanted === 'object' && wanted ?"
                     " Object.keys(wanted).every((name) => has(found?.[name], wanted[name])) :"
                     " found === wanted; const all = [...document.querySelectorAll(css)];");
    buffer_printf(&js,
                  " return visible === (all.length %s %g && all.every((each) => has(each,"
                  " properties) && Object.keys(attributes).every((name) =>"
                  " each.getAttribute(name) === attributes[name]))); })(",
                  operator, count);
    json_write(&js, "[%s,", css);
    json_write_tree(&js, t->step);
    buffer_puts(&js, "])");
    json_write(t->out, ",js:%s}", js.data);
    buffer_free(&js);
    return true;
}

static bool wait_for_element(const struct translation *t, struct error *err)
{
    const char *operator= json_string(t->step, "operator", ">=");
    double count = json_number(t->step, "count", 1);
    bool exact = text_equals(operator, "==");
    if (!exact && !text_equals(operator, ">=") && !text_equals(operator, "<="))
        return error_set(err, ERROR_USAGE, "the operator must be ==, >= or <=");
    bool negated = cJSON_IsFalse(json_get(t->step, "visible"));
    bool any = *operator== '>' && count == 1;
    begin(t, "expect");
    if (json_get(t->step, "attributes") || json_get(t->step, "properties") || (negated && !any))
        return wait_for_details(t, operator, count, err);
    if (negated)
        json_write(t->out, ",gone:true");
    else if (!any)
        buffer_printf(t->out, ",\"count\":\"%s%g\"", exact ? "" : operator, count);
    return end_with_targets(t, err);
}

static bool refuse_custom_step(const struct translation *t, struct error *err)
{
    return error_set(err, ERROR_USAGE, "the Recorder's customStep \"%s\" is not supported",
                     json_string(t->step, "name", ""));
}

static const struct kind {
    const char *type;
    bool (*translate)(const struct translation *t, struct error *err);
    bool is_ours_too;
} kinds[] = {
    {"navigate", navigate},
    {"setViewport", set_viewport},
    {"emulateNetworkConditions", emulate_network},
    {"click", click, true},
    {"doubleClick", double_click},
    {"hover", hover, true},
    {"change", change},
    {"keyDown", key},
    {"keyUp", key},
    {"scroll", scroll, true},
    {"close", close_window},
    {"waitForElement", wait_for_element},
    {"waitForExpression", wait_for_expression},
    {"customStep", refuse_custom_step},
};

static const struct kind *kind_of(const cJSON *step)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equals(json_string(step, "type", ""), kinds[i].type))
            return &kinds[i];
    }
    return NULL;
}

bool devtools_recording_has(const cJSON *step)
{
    const struct kind *kind = kind_of(step);
    return kind && (!kind->is_ours_too || json_get(step, "selectors") || json_get(step, "target") ||
                    json_get(step, "x") || json_get(step, "y"));
}

bool devtools_recording_translate(struct devtools_recording *recording, const cJSON *step,
                                  struct buffer *out, struct error *err)
{
    json_write(out, "[");
    bool ok = kind_of(step)->translate(
        &(struct translation){.recording = recording, .step = step, .out = out}, err);
    json_write(out, "]");
    return ok;
}
