#include "capture/page/har_replay.h"

#include <math.h>

#include "capture/app/app.h"
#include "capture/cdp/targets.h"
#include "capture/page/app_files.h"
#include "capture/page/cors.h"
#include "capture/page/har_answer.h"
#include "capture/page/init_scripts.h"
#include "capture/page/remote_value.h"
#include "capture/redact/redactor.h"
#include "util/embed.h"
#include "util/js_module.h"
#include "util/json_write.h"
#include "util/text.h"
#include "util/url.h"

EMBED(stream_playback_source, "capture/page/stream_playback.js");

#define STREAM_BINDING "__tabcapStream"
#define LONGEST_DELAY_MS 3.6e6
/* For the page to give up on a request by itself, as it did then. */
#define ABORT_GRACE_US SECOND_US

/* Once it has started, only handlers touch it. */
struct har_replay {
    const struct page_options *options;
    struct har_archive *archive;
    struct answer_queue *answers;
    struct cdp *cdp;
    struct logs *logs;
    char *recorded_origin;
    char *app_origin; /* which stands for that one; NULL without an app */
    char *root;
    struct buffer stream_script;
};

struct har_replay *har_replay_open(const struct page_options *options, struct error *err)
{
    const struct replayed_bundle *bundle = options->replayed_bundle;
    struct har_archive *archive = har_archive_open(options->replay_har, !bundle, err);
    if (!archive)
        return NULL;
    struct har_replay *replay = xalloc(sizeof *replay);
    *replay = (struct har_replay){
        .options = options,
        .archive = archive,
        .answers = answer_queue_new(),
        .recorded_origin =
            url_origin(bundle ? bundle->origin : har_archive_first_page(archive) ?: ""),
        .root = options->root ? realpath(options->root, NULL) : NULL,
    };
    return replay;
}

bool har_replay_has_app(const struct har_replay *replay)
{
    const struct page_options *options = replay->options;
    return options->replayed_bundle ? options->replayed_bundle->has_app
                                    : options->root || options->config;
}

const char *har_replay_first_page(const struct har_replay *replay)
{
    return har_archive_first_page(replay->archive);
}

/* What follows the origin, or NULL if `url` is of another. A WebSocket's counts as its page's. */
static const char *below(const char *origin, const char *url)
{
    const char *host = origin ? strstr(origin, "://") : NULL;
    const char *rest = strstr(url, "://");
    return host && text_starts_with(rest, host) && rest[strlen(host)] == '/' ? rest + strlen(host)
                                                                             : NULL;
}

/* The caller frees it. */
static char *as_recorded(const struct har_replay *replay, const char *url)
{
    const char *path = replay->recorded_origin ? below(replay->app_origin, url) : NULL;
    if (!path)
        return xstrdup(url);
    return text_starts_with(url, "ws")
               ? xasprintf("ws%s%s", replay->recorded_origin + strlen("http"), path)
               : xasprintf("%s%s", replay->recorded_origin, path);
}

static const struct har_request *look_up(struct har_replay *replay, const char *method,
                                         const char *url, const struct buffer *body)
{
    char *recorded = as_recorded(replay, url);
    struct har_query query = {method, recorded, body, replay->options->replayed_bundle};
    const struct har_request *entry = har_archive_take(replay->archive, query);
    free(recorded);
    return entry;
}

static void report_lack(const struct har_replay *replay, const struct paused_request *request,
                        const char *what)
{
    /* The browser asks for an icon by itself. */
    if (text_ends_with(request->url, "/favicon.ico"))
        return;
    char *shown = redact_url(request->url, REDACTED);
    char *text = xasprintf("%s %s", request->method, shown);
    logs_add(replay->logs, &request->handle.session, what, text, NULL);
    cdp_emit(&request->handle.session, HAR_LACKS_REQUEST, "{method:%s,url:%s,resource:%s}",
             request->method, shown, request->type);
    free(text);
    free(shown);
}

/* Requests */

static void answer_from(struct har_replay *replay, const struct har_request *entry,
                        const struct paused_request *request)
{
    request_mark_mocked(request, "har");
    if (entry->unfinished && !entry->status)
        return; /* It hangs, as it did. */
    struct queued_answer answer = har_answer_make(entry, request);
    /* A bug may lie in which of two answers comes first. */
    if (replay->options->replayed_bundle && !entry->unfinished)
        answer.delay_us = (int64_t)(fmin(entry->duration_ms, LONGEST_DELAY_MS) * MILLISECOND_US);
    if (text_equals(answer.failure, "Aborted"))
        answer.delay_us += ABORT_GRACE_US;
    answer_queue_add_take(replay->answers, answer);
}

/* A recorded redirect or link may lead to where the app was then. */
static bool send_to_app(const struct har_replay *replay, const struct paused_request *request)
{
    const char *path = below(replay->recorded_origin, request->url);
    if (!replay->app_origin || !path || !text_equals(request->type, "Document") ||
        below(replay->app_origin, request->url))
        return false;
    char *location = xasprintf("%s%s", replay->app_origin, path);
    struct buffer header = {0};
    json_write(&header, "{name:'Location',value:%s}", location);
    request_fulfil(&request->handle,
                   (struct request_answer){.status = 307, .headers = header.data});
    buffer_free(&header);
    free(location);
    return true;
}

static bool take_request(void *context, struct paused_request *request)
{
    struct har_replay *replay = context;
    if (!text_starts_with(request->url, "http") ||
        (below(replay->app_origin, request->url) && app_files_include(replay->root, request)))
        return false;
    if (send_to_app(replay, request))
        return true;
    if (cors_preflight_method(request)) {
        request_mark_mocked(request, "har");
        cors_answer_preflight(request);
        return true;
    }
    struct buffer body = {0};
    bool has_body = request_read_body(request, &body);
    const struct har_request *entry =
        look_up(replay, request->method, request->url, has_body ? &body : NULL);
    buffer_free(&body);
    if (entry && !har_answer_lacks_body(entry)) {
        answer_from(replay, entry, request);
        return true;
    }
    report_lack(replay, request, entry ? "no body in HAR" : "not in HAR");
    request_fail(&request->handle, "Failed");
    return true;
}

/* Streams */

static void on_target(void *context, const struct cdp_event *event)
{
    const struct har_replay *replay = context;
    cdp_send(&event->session, "Runtime.addBinding", "{name:%s}", STREAM_BINDING);
    init_script_send(event, replay->stream_script.data);
}

/* As stream_playback.js takes it. */
static void write_stream(struct buffer *out, const struct har_replay *replay,
                         const struct har_request *entry)
{
    const struct har_content *content = entry->content;
    json_write(out, "{status:%d,startMs:%f,durationMs:%f,unfinished:%i,failed:%i,", entry->status,
               entry->start_ms, entry->duration_ms, entry->unfinished,
               har_broke_off(entry->status, entry->error));
    json_write(out, "protocol:%s,messages:%s,text:%s,keepsTime:%i}",
               har_message_header(&content->response, "Sec-WebSocket-Protocol") ?: "",
               content->messages.size ? content->messages.data : "[]",
               buffer_text(&content->body.bytes), replay->options->replayed_bundle != NULL);
}

static void on_stream(void *context, const struct cdp_event *event)
{
    struct har_replay *replay = context;
    if (!text_equals(json_string(event->params, "name", ""), STREAM_BINDING))
        return;
    cJSON *question = remote_parse_payload(event->params);
    const char *url = json_string(question, "url", "");
    const struct har_request *entry = look_up(replay, "GET", url, NULL);
    struct buffer stream = {0};
    if (entry)
        write_stream(&stream, replay, entry);
    else
        report_lack(
            replay,
            &(struct paused_request){
                .handle.session = event->session, .url = url, .method = "GET", .type = "Stream"},
            "not in HAR");
    cdp_send(&event->session, "Runtime.callFunctionOn",
             "{executionContextId:%f,functionDeclaration:%s,silent:true,"
             "arguments:[{value:%f},{value:%p}]}",
             json_number(event->params, "executionContextId", 0),
             "(id, stream) => globalThis[Symbol.for('tabcap.streams')](id, stream)",
             json_number(question, "id", 0), stream.data);
    buffer_free(&stream);
    cJSON_Delete(question);
}

void har_replay_start(struct har_replay *replay, struct cdp *cdp, struct interceptor *interceptor,
                      struct logs *logs, const char *app_url)
{
    static const struct cdp_handler handlers[] = {
        {TARGET_ATTACHED, on_target}, {"Runtime.bindingCalled", on_stream}, {0}};
    replay->cdp = cdp;
    replay->logs = logs;
    replay->app_origin = har_replay_has_app(replay) ? url_origin(app_url) : NULL;
    struct buffer *script = &replay->stream_script;
    buffer_puts(script, "(() => {\n");
    js_module_append(script, stream_playback_source);
    buffer_puts(script, "playStreamsBack(");
    json_write(script, "%s,%s", STREAM_BINDING, replay->app_origin);
    buffer_puts(script, ");})();\n//# sourceURL=tabcap://stream_playback.js");
    cdp_listen(cdp, NULL, handlers, replay);
    interceptor_add_rule(interceptor, RULE_HAR_REPLAY,
                         (struct interception_rule){take_request, replay});
    interceptor_set_patterns(interceptor, RULE_HAR_REPLAY, "{\"urlPattern\":\"*\"}");
}

void har_replay_close(struct har_replay *replay)
{
    if (!replay)
        return;
    cdp_unlisten(replay->cdp, replay);
    answer_queue_free(replay->answers);
    har_archive_free(replay->archive);
    buffer_free(&replay->stream_script);
    free(replay->recorded_origin);
    free(replay->app_origin);
    free(replay->root);
    free(replay);
}
