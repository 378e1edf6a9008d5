/* --network-trace: the requests of every window, frame and worker, as a HAR. The I/O thread queues
 * the events, and a thread of our own turns them into entries. */
#include <semaphore.h>
#include <time.h>

#include "capture/sources/request_events.h"
#include "capture/sources/source.h"
#include "capture/sources/traffic.h"
#include "util/json_value.h"
#include "util/queue.h"
#include "util/text.h"
#include "util/thread.h"

#define QUEUE_LIMIT_BYTES (32 << 20)
#define BROWSER_BUFFER_BYTES (256 << 20)
#define ROLLING_BUFFER_BYTES (48 << 20)
/* Larger post data is asked for when its entry is written. */
#define INLINE_POST_BYTES (64 << 10)
#define IDLE_US (250 * MILLISECOND_US)
#define LAST_BODIES_US (30 * SECOND_US)

struct queued_event {
    struct cdp_session session;
    char method[64];
    struct buffer params;
    struct network *saver; /* instead of an event: it waits for a copy of the window */
};

struct network {
    struct capture *capture;
    const char *path;
    struct cdp_handler handlers[REQUEST_EVENT_COUNT + 5];
    struct queue *events;
    struct thread thread;
    struct traffic traffic;   /* the thread's, while it runs */
    struct har_window window; /* of a rolling capture */

    /* Of a capture that saves from a rolling one, whose thread does the work. */
    sem_t copied;
    bool was_copied;
    struct error copy_failure;
};

static const char *network_path(const struct capture *capture)
{
    return capture->shared->network_trace;
}

static void free_event(void *item)
{
    struct queued_event *event = item;
    if (event->saver)
        sem_post(&event->saver->copied);
    buffer_free(&event->params);
    free(event);
}

static bool network_open(void *self, struct capture *capture, struct source_file file,
                         struct error *err)
{
    struct network *network = self;
    network->capture = capture;
    network->path = file.shown;
    network->events = queue_new(QUEUE_LIMIT_BYTES, free_event);
    network->traffic.writer = har_writer_open(file.path, TABCAP_VERSION, err);
    if (network->traffic.writer && capture->is_rolling) {
        network->window = har_window_make(file.path, capture_kept_us(capture));
        network->traffic.window = &network->window;
        har_writer_divert(network->traffic.writer, &network->window);
        capture->network = network;
    }
    return network->traffic.writer;
}

static void on_event(void *context, const struct cdp_event *event)
{
    struct network *network = context;
    struct queued_event *queued = xalloc(sizeof *queued);
    queued->session = event->session;
    snprintf(queued->method, sizeof queued->method, "%s", event->method);
    json_write_tree(&queued->params, event->params);
    queue_push_take(network->events, queued, sizeof *queued + queued->params.capacity);
}

typedef void target_action(const struct network *network, const struct cdp_session *session);

/* A body is taken as soon as it is whole, so an endless capture need not let the browser fill up.
 */
static int buffer_bytes(const struct network *network)
{
    return network->capture->is_rolling ? ROLLING_BUFFER_BYTES : BROWSER_BUFFER_BYTES;
}

/* A copy outside the renderer, which a navigation does not clear. What the tunnel answers never
 * passes the process that makes it. */
static void keep_lasting_copies(const struct network *network, const struct cdp_session *session)
{
    if (!page_has_tunnel(network->capture->page))
        cdp_send(session, "Network.configureDurableMessages",
                 "{maxTotalBufferSize:%d,maxResourceBufferSize:%d}", buffer_bytes(network),
                 REQUEST_BODY_LIMIT_BYTES);
}

static void keep_bodies(const struct network *network, const struct cdp_session *session)
{
    cdp_send(session, "Network.enable",
             "{maxTotalBufferSize:%d,maxResourceBufferSize:%d,maxPostDataSize:%d}",
             buffer_bytes(network), 2 * REQUEST_BODY_LIMIT_BYTES, INLINE_POST_BYTES);
    keep_lasting_copies(network, session);
}

static void keep_no_bodies(const struct network *network, const struct cdp_session *session)
{
    (void)network;
    cdp_send(session, "Network.configureDurableMessages", "{}");
    cdp_send(session, "Network.enable", "{maxTotalBufferSize:0,maxResourceBufferSize:0}");
}

static void on_target(void *context, const struct cdp_event *event)
{
    keep_bodies(context, &event->session);
}

static void for_each_target(const struct network *network, target_action *act)
{
    size_t count;
    struct target *targets = targets_list(page_targets(network->capture->page), &count);
    for (size_t i = 0; i < count; i++)
        act(network, &targets[i].session);
    free(targets);
}

static void on_session_detached(void *context, const struct cdp_event *event)
{
    (void)event;
    for_each_target(context, keep_lasting_copies);
}

static void work(void *context)
{
    struct network *network = context;
    while (!queue_ended(network->events)) {
        struct queued_event *event = queue_pop(network->events, wait_for(IDLE_US));
        if (event && event->saver) {
            struct network *saver = event->saver;
            saver->was_copied = true;
            traffic_copy_window(&network->traffic, capture_saved_from_us(saver->capture),
                                &saver->traffic, &saver->copy_failure);
            free_event(event);
        } else if (event) {
            cJSON *params = json_parse(event->params.data, event->params.size);
            struct queued_event heading = *event;
            free_event(event);
            traffic_add(&network->traffic, &heading.session, heading.method, params,
                        heading.params.size);
            cJSON_Delete(params);
        } else {
            traffic_write_overdue(&network->traffic);
        }
    }
    traffic_write_rest(&network->traffic);
}

static void listen_to_all(struct network *network)
{
    struct cdp_handler *handler = network->handlers;
    *handler++ = (struct cdp_handler){TARGET_ATTACHED, on_target};
    *handler++ = (struct cdp_handler){SESSION_DETACHED, on_session_detached};
    *handler++ = (struct cdp_handler){"Page.domContentEventFired", on_event};
    *handler++ = (struct cdp_handler){"Page.loadEventFired", on_event};
    for (size_t i = 0; i < COUNT_OF(request_events); i++)
        *handler++ = (struct cdp_handler){request_events[i].method, on_event};
    cdp_listen(page_cdp(network->capture->page), NULL, network->handlers, network);
}

/* Returns once the window has handled all that we sent, and we have all that it sent. */
static bool catch_up(const struct page *page, struct wait wait, struct error *err)
{
    struct cdp_session window = page_session(page);
    return cdp_ping(&window, wait, err);
}

static bool network_start(void *self, struct wait wait, struct error *err)
{
    struct network *network = self;
    const struct page *page = network->capture->page;
    network->traffic.targets = page_targets(page);
    network->traffic.deadline_us = INT64_MAX;
    thread_start(&network->thread, "tabcap-har", work, network);
    listen_to_all(network);
    for_each_target(network, keep_bodies);
    return catch_up(page, wait, err) || error_context(err, "starting the network trace");
}

static bool network_check(void *self, struct error *err)
{
    return har_writer_check(((struct network *)self)->traffic.writer, err);
}

static bool network_collect(void *self, struct error *err)
{
    (void)err;
    struct network *network = self;
    const struct page *page = network->capture->page;
    catch_up(page, wait_for(IDLE_US), NULL);
    cdp_unlisten(page_cdp(page), network);
    network->traffic.end_us = network->capture->real_end_us;
    network->traffic.deadline_us = clock_now_us() + LAST_BODIES_US;
    queue_close(network->events);
    thread_join(&network->thread);
    for_each_target(network, keep_no_bodies);
    return true;
}

/* A time on our monotonic clock, in seconds since 1970. */
static double wall_time_s(int64_t at_us)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 -
           (double)(clock_now_us() - at_us) / SECOND_US;
}

static bool network_finish(void *self, cJSON **artifact, struct error *err)
{
    struct network *network = self;
    const struct capture *capture = network->capture;
    const struct traffic *traffic = &network->traffic;
    size_t lost = traffic->lost_events + queue_take_dropped(network->events);
    double start_s = wall_time_s(capture->start_us ? capture->start_us + capture->real_lead_us
                                                   : capture->real_end_us);
    if (!har_writer_finish(traffic->writer, traffic->pages.items, traffic->pages.count, start_s,
                           lost, err))
        return false;
    if (lost)
        log_queue_write(capture->log_queue, LINE_NOTE,
                        "%s lacks %zu network events, which could not be written in time",
                        network->path, lost);
    json_set(artifact, "requestCount:%zu,dataLoss:%i", har_writer_count(traffic->writer), lost > 0);
    return true;
}

static void network_free(void *self)
{
    struct network *network = self;
    har_writer_free(network->traffic.writer);
    traffic_free(&network->traffic);
    har_window_free(&network->window);
    queue_free(network->events);
}

/* In its turn among the events, so that the copy has all that came before it. A full queue refuses
 * it, and then soon has room. */
static bool copy_window(void *self, struct error *err)
{
    struct network *network = self;
    const struct capture *capture = network->capture;
    network->traffic.end_us = capture->real_end_us;
    catch_up(capture->page, wait_for(IDLE_US), NULL);
    sem_init(&network->copied, 0, 0);
    for (struct wait wait = wait_for(LAST_BODIES_US);
         !network->was_copied && wait_sleep(wait, MILLISECOND_US, err);) {
        struct queued_event *request = xalloc(sizeof *request);
        request->saver = network;
        queue_push_take(capture->rolling->network->events, request, 0);
        while (sem_wait(&network->copied) != 0)
            continue;
    }
    sem_destroy(&network->copied);
    return network->was_copied && error_forward(err, &network->copy_failure);
}

static const struct source_type kept_network_source = {
    .name = "networkTrace",
    .from_load = true,
    .size = sizeof(struct network),
    .open = network_open,
    .collect = copy_window,
    .finish = network_finish,
    .free = network_free,
};

const struct source_type network_source = {
    .name = "networkTrace",
    .lease = "the network trace",
    .kept = &kept_network_source,
    .from_load = true,
    .size = sizeof(struct network),
    .path = network_path,
    .open = network_open,
    .start = network_start,
    .check = network_check,
    .collect = network_collect,
    .finish = network_finish,
    .free = network_free,
};
