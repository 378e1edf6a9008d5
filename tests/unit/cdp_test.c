/* The connection, over each transport, against a scripted peer. */
#include "tests/unit/unit.h"

#include <sys/param.h>

#include "capture/net/websocket_client.h"
#include "tests/unit/cdp_peer.h"
#include "util/text.h"

#define PATIENT wait_for(60 * SECOND_US)

static const enum peer_transport over_pipe = PEER_PIPE, over_websocket = PEER_WEBSOCKET;

static struct peer open_peer(void **state)
{
    return peer_open(*(const enum peer_transport *)*state);
}

static const char *end_message(const struct peer *peer)
{
    return peer->transport == PEER_PIPE ? "the peer exited"
                                        : "the peer is gone: the connection to it dropped";
}

static void assert_answer(struct cdp_request *request, const char *expected)
{
    cJSON *result;
    assert_true(cdp_await(request, PATIENT, &result, NULL));
    assert_string_equal(json_string(result, "text", "none"), expected);
    cJSON_Delete(result);
}

static void assert_failure(struct cdp_request *request, struct wait wait, enum error_code code,
                           const char *message)
{
    struct error err = {0};
    cJSON *result;
    assert_false(cdp_await(request, wait, &result, &err));
    assert_null(result);
    assert_int_equal(err.code, code);
    assert_string_equal(err.message, message);
}

TEST(replies_may_be_late_split_reordered_or_rewritten)
{
    struct peer peer = open_peer(state);
    assert_failure(cdp_begin(&peer.page, "A.late", "{}"), wait_for(1000), ERROR_TIMEOUT,
                   "timed out");
    struct cdp_request *second = cdp_begin(&peer.page, "A.second", "{}");
    struct cdp_request *third = cdp_begin(&peer.page, "A.third", "{}");
    peer_say(&peer, "{'id':1,'result':{'text':'late'}}");
    peer_say(&peer, "not JSON");
    peer_say(&peer, "{ 'result': {'text': 'third'}, 'id': 3 }");
    peer_say_in_pieces(&peer, "{'id':2,'result':{'text':'a\\ud800b\\u0000c'},'sessionId':'P'}", 1);
    assert_answer(second, "a\xEF\xBF\xBD"
                          "b\xEF\xBF\xBD"
                          "c");
    assert_answer(third, "third");
    peer_close(&peer);
}

TEST(a_refusal_or_a_malformed_reply_fails_only_its_call)
{
    struct peer peer = open_peer(state);
    struct cdp_request *refused = cdp_begin(&peer.page, "A.refused", "{}");
    struct cdp_request *garbled = cdp_begin(&peer.page, "A.garbled", "{}");
    peer_say(&peer, "{'id':1,'error':{'message':'no','data':'why'}}");
    peer_say(&peer, "{'id':2,'result':{'text':");
    assert_failure(refused, PATIENT, ERROR_BROWSER, "A.refused: no: why");
    assert_failure(garbled, PATIENT, ERROR_BROWSER,
                   "the reply to A.garbled is malformed or nested too deeply");
    assert_true(cdp_check(&peer.page, NULL));
    peer_close(&peer);
}

static void on_event(void *heard, const struct cdp_event *event)
{
    buffer_printf(heard, "%s ", json_string(event->params, "text", "none"));
}

TEST(a_listener_hears_its_own_session_in_order)
{
    static const struct cdp_handler handlers[] = {{"A.event", on_event}, {0}};
    struct peer peer = open_peer(state);
    struct buffer heard = {0};
    cdp_listen(peer.cdp, "P", handlers, &heard);
    struct cdp_request *last = cdp_begin(&peer.page, "A.last", "{}");
    peer_say(&peer, "{'method':'A.event','params':{'text':'one'},'sessionId':'P'}");
    peer_say(&peer, "{'method':'A.event','params':{'text':'other'},'sessionId':'Q'}");
    peer_say(&peer, "{'method':'A.event','params':{'text':'inner','sessionId':'P'}}");
    peer_say(&peer, "{'sessionId':'P','params':{'text':'two'},'method':'A.event'}");
    peer_say(&peer, "{'id':1,'result':{}}");
    assert_answer(last, "none");
    cdp_unlisten(peer.cdp, &heard);
    cdp_emit(&peer.page, "A.event", "{text:'unheard'}");
    assert_drained(&heard, "one two ");
    peer_close(&peer);
}

TEST(a_crash_a_detach_a_cancel_and_a_disconnect_end_the_wait)
{
    struct peer peer = open_peer(state);
    struct cdp_session other = cdp_session(peer.cdp, "Q");
    struct cdp_session root = cdp_session(peer.cdp, "");
    struct cdp_request *crashed = cdp_begin(&peer.page, "A.call", "{}");
    struct cdp_request *detached = cdp_begin(&other, "A.call", "{}");
    struct cdp_request *disconnected = cdp_begin(&root, "A.call", "{}");
    peer_say(&peer, "{'method':'Inspector.targetCrashed','params':{},'sessionId':'P'}");
    assert_failure(crashed, PATIENT, ERROR_BROWSER, "the page's renderer crashed");
    assert_failure(cdp_begin(&peer.page, "A.again", "{}"), PATIENT, ERROR_BROWSER,
                   "the page's renderer crashed");
    peer_say(&peer, "{'method':'Target.detachedFromTarget','params':{'sessionId':'Q'}}");
    assert_failure(detached, PATIENT, ERROR_BROWSER, "the page was closed");

    struct cancel parent = {0};
    struct cancel child = {.parent = &parent};
    cancel_request(&parent);
    assert_failure(cdp_begin(&root, "A.call", "{}"), (struct wait){INT64_MAX, &child},
                   ERROR_CANCELLED, "interrupted");
    peer_hang_up(&peer);
    assert_failure(disconnected, PATIENT, ERROR_BROWSER, end_message(&peer));
    peer_close(&peer);
}

static void note_slowly(void *noted, const struct cdp_event *event)
{
    (void)event;
    wait_sleep(PATIENT, 50 * MILLISECOND_US, NULL);
    atomic_store((atomic_bool *)noted, true);
}

TEST(listeners_know_of_a_detach_before_its_calls_fail)
{
    static const struct cdp_handler handlers[] = {{"Target.detachedFromTarget", note_slowly}, {0}};
    struct peer peer = open_peer(state);
    atomic_bool noted = false;
    cdp_listen(peer.cdp, NULL, handlers, &noted);
    struct cdp_request *request = cdp_begin(&peer.page, "A.call", "{}");
    peer_say(&peer, "{'method':'Target.detachedFromTarget','params':{'sessionId':'P'}}");
    assert_failure(request, PATIENT, ERROR_BROWSER, "the page was closed");
    assert_true(atomic_load(&noted));
    peer_close(&peer);
}

TEST(what_is_no_reply_answers_nothing)
{
    static const char *const messages[] = {
        "",
        "{",
        "[]",
        "null",
        "\xFF\xFE",
        "{'id':",
        "{'id':'1','result':{}}",
        "{'id':-1,'result':{}}",
        "{'id':1.5,'result':{}}",
        "{'id':77,'result':{}}",
        "{'id':4294967297,'result':{}}",
        "{'method':7,'params':{}}",
        "{'method':'Target.detachedFromTarget','params':{'sessionId':",
        "{'method':'Target.detachedFromTarget','params':[]}",
    };
    struct peer peer = open_peer(state);
    struct cdp_session root = cdp_session(peer.cdp, "");
    struct cdp_request *request = cdp_begin(&root, "A.call", "{}");
    struct cdp_request *last = cdp_begin(&root, "A.last", "{}");
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        peer_say(&peer, messages[i]);
    peer_say(&peer, "{'id':1,'result':{'text':'first'}}");
    peer_say(&peer, "{'id':1,'result':{'text':'again'}}");
    peer_say(&peer, "{'id':2,'result':{}}");
    assert_answer(last, "none");
    assert_answer(request, "first");
    peer_close(&peer);
}

static char *repeated(char byte, size_t count)
{
    return memset(xalloc(count + 1), byte, count);
}

TEST(a_reply_that_is_nested_too_deeply_fails_only_its_call)
{
    struct peer peer = open_peer(state);
    struct cdp_request *request = cdp_begin(&peer.page, "A.deep", "{}");
    char *opening = repeated('[', 100000), *closing = repeated(']', 100000);
    char *reply = xasprintf("{'id':1,'result':{'text':%s%s}}", opening, closing);
    peer_say(&peer, reply);
    assert_failure(request, PATIENT, ERROR_BROWSER,
                   "the reply to A.deep is malformed or nested too deeply");
    assert_true(cdp_check(&peer.page, NULL));
    free(opening);
    free(closing);
    free(reply);
    peer_close(&peer);
}

TEST(a_huge_reply_arrives_whole_and_so_does_the_next)
{
    static const char start[] = "{\"id\":1,\"result\":{\"text\":\"", end[] = "\"}}";
    const size_t size = 110 << 20;
    char *reply = repeated('x', size);
    for (size_t at = 0; at < size; at += 4099)
        reply[at] = 'a' + at % 26;
    memcpy(reply, start, sizeof start - 1);
    memcpy(reply + size - strlen(end), end, sizeof end);

    struct peer peer = open_peer(state);
    struct cdp_request *huge = cdp_begin(&peer.page, "A.huge", "{}");
    struct cdp_request *next = cdp_begin(&peer.page, "A.next", "{}");
    peer_say(&peer, reply);
    peer_say(&peer, "{'id':2,'result':{'text':'next'}}");
    struct buffer text = {0};
    assert_true(cdp_await_text(huge, PATIENT, &text, NULL));
    assert_int_equal(text.size, size);
    assert_int_equal(memcmp(text.data, reply, size), 0);
    assert_answer(next, "next");
    buffer_free(&text);
    free(reply);
    peer_close(&peer);
}

TEST(a_reply_that_is_cut_short_times_out_or_ends_with_the_connection)
{
    struct peer peer = open_peer(state);
    struct cdp_request *request = cdp_begin(&peer.page, "A.cut", "{}");
    peer_say_most(&peer, "{'id':1,'result':{}}");
    struct error err = {0};
    assert_false(cdp_answered(request, wait_for(20 * MILLISECOND_US), &err));
    assert_int_equal(err.code, ERROR_TIMEOUT);
    peer_hang_up(&peer);
    assert_failure(request, PATIENT, ERROR_BROWSER, end_message(&peer));
    peer_close(&peer);
}

TEST(sending_does_not_wait_for_a_peer_that_is_not_reading)
{
    struct peer peer = open_peer(state);
    char *big = repeated('x', 8 << 20);
    cdp_send(&peer.page, "A.big", "{text:%s}", big);
    struct buffer heard = {0};
    peer_hear(&peer, &heard);
    cJSON *command = json_parse(heard.data, heard.size);
    assert_true(text_equals(json_string(command, "params.text", NULL), big));
    cJSON_Delete(command);
    buffer_free(&heard);
    free(big);
    peer_close(&peer);
}

static void write_frame(const struct peer *peer, unsigned char kind, const char *text)
{
    peer_write_frame_head(peer, kind, strlen(text));
    peer_write(peer, text, strlen(text));
}

TEST(fragments_may_be_empty_or_have_a_ping_between_them)
{
    struct peer peer = peer_open(PEER_WEBSOCKET);
    struct cdp_request *first = cdp_begin(&peer.page, "A.first", "{}");
    struct cdp_request *second = cdp_begin(&peer.page, "A.second", "{}");
    write_frame(&peer, FRAME_TEXT, "");
    write_frame(&peer, FRAME_MORE, "{\"id\":1,\"result\":{\"text\":\"\xC3");
    write_frame(&peer, FRAME_PING | FRAME_FINAL, "ping");
    write_frame(&peer, FRAME_MORE, "\xA9\"}}");
    write_frame(&peer, FRAME_MORE | FRAME_FINAL, "");
    peer_say(&peer, "{'id':2,'result':{'text':'second'}}");
    assert_answer(first, "é");
    assert_answer(second, "second");
    peer_close(&peer);
}

TEST(a_closing_malformed_or_oversized_frame_ends_the_connection)
{
    static const struct {
        unsigned char kind;
        uint64_t size;
        const char *message; /* NULL for that of any dropped connection */
    } frames[] = {
        {FRAME_CLOSE | FRAME_FINAL, 0},
        {3 | FRAME_FINAL, 1},
        {FRAME_PING | FRAME_FINAL, 200},
        {FRAME_TEXT | FRAME_FINAL, UINT64_MAX},
        {FRAME_TEXT | FRAME_FINAL, TRANSPORT_MESSAGE_LIMIT + 1,
         "the peer sent a message of more than 1 GiB"},
    };
    const size_t sent = WEBSOCKET_CLIENT_CHUNK_BYTES + 1;
    char *payload = repeated('x', sent);
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        struct peer peer = peer_open(PEER_WEBSOCKET);
        struct cdp_request *request = cdp_begin(&peer.page, "A.call", "{}");
        peer_write_frame_head(&peer, frames[i].kind, frames[i].size);
        peer_write(&peer, payload, MIN(frames[i].size, sent));
        assert_failure(request, PATIENT, ERROR_BROWSER, frames[i].message ?: end_message(&peer));
        peer_close(&peer);
    }
    free(payload);
}

static struct CMUnitTest over(const enum peer_transport *transport, const char *name,
                              CMUnitTestFunction test)
{
    return (struct CMUnitTest){name, test, .initial_state = (void *)transport};
}

#define over_both(test) \
    over(&over_pipe, #test " (pipe)", test), over(&over_websocket, #test " (WebSocket)", test)

int main(void)
{
    const struct CMUnitTest tests[] = {
        over_both(replies_may_be_late_split_reordered_or_rewritten),
        over_both(a_refusal_or_a_malformed_reply_fails_only_its_call),
        over_both(a_listener_hears_its_own_session_in_order),
        over_both(a_crash_a_detach_a_cancel_and_a_disconnect_end_the_wait),
        over_both(listeners_know_of_a_detach_before_its_calls_fail),
        over_both(what_is_no_reply_answers_nothing),
        over_both(a_reply_that_is_nested_too_deeply_fails_only_its_call),
        over_both(a_huge_reply_arrives_whole_and_so_does_the_next),
        over_both(a_reply_that_is_cut_short_times_out_or_ends_with_the_connection),
        over_both(sending_does_not_wait_for_a_peer_that_is_not_reading),
        cmocka_unit_test(fragments_may_be_empty_or_have_a_ping_between_them),
        cmocka_unit_test(a_closing_malformed_or_oversized_frame_ends_the_connection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
