/* The connection, against a peer whose every byte the test writes. */
#include "tests/unit/unit.h"

#include "capture/cdp/cdp.h"

#define PATIENT wait_for(20 * SECOND_US)

struct link {
    struct cdp *cdp;
    int peer_fd;
    struct cdp_session page;
};

static struct link link_open(void)
{
    struct link link;
    link.cdp = cdp_new_take(pipe_transport_new(&link.peer_fd, NULL), "the peer");
    link.page = cdp_session(link.cdp, "P");
    return link;
}

static void link_close(struct link *link)
{
    cdp_free(link->cdp);
    close(link->peer_fd);
}

/* Sends a message, with ' for ", in pieces of at most `piece` bytes. */
static void say_in_pieces(const struct link *link, const char *message, size_t piece)
{
    char *text = xstrdup(message);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    for (size_t at = 0, size = strlen(text) + 1; at < size;) {
        ssize_t written = write(link->peer_fd, text + at, size - at < piece ? size - at : piece);
        assert_true(written > 0);
        at += written;
    }
    free(text);
}

static void say(const struct link *link, const char *message)
{
    say_in_pieces(link, message, SIZE_MAX);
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
    struct link link = link_open();
    assert_failure(cdp_begin(&link.page, "A.late", "{}"), wait_for(1000), ERROR_TIMEOUT,
                   "timed out");
    struct cdp_request *second = cdp_begin(&link.page, "A.second", "{}");
    struct cdp_request *third = cdp_begin(&link.page, "A.third", "{}");
    say(&link, "{'id':1,'result':{'text':'late'}}");
    say(&link, "not JSON");
    say(&link, "{ 'result': {'text': 'third'}, 'id': 3 }");
    say_in_pieces(&link, "{'id':2,'result':{'text':'a\\ud800b\\u0000c'},'sessionId':'P'}", 1);
    assert_answer(second, "a\xEF\xBF\xBD"
                          "b\xEF\xBF\xBD"
                          "c");
    assert_answer(third, "third");
    link_close(&link);
}

TEST(a_refusal_or_a_malformed_reply_fails_only_its_call)
{
    struct link link = link_open();
    struct cdp_request *refused = cdp_begin(&link.page, "A.refused", "{}");
    struct cdp_request *garbled = cdp_begin(&link.page, "A.garbled", "{}");
    say(&link, "{'id':1,'error':{'message':'no','data':'why'}}");
    say(&link, "{'id':2,'result':{'text':");
    assert_failure(refused, PATIENT, ERROR_BROWSER, "A.refused: no: why");
    assert_failure(garbled, PATIENT, ERROR_BROWSER,
                   "the reply to A.garbled is malformed or nested too deeply");
    assert_true(cdp_check(&link.page, NULL));
    link_close(&link);
}

static void on_event(void *heard, const struct cdp_event *event)
{
    buffer_printf(heard, "%s ", json_string(event->params, "text", "none"));
}

TEST(a_listener_hears_its_own_session_in_order)
{
    static const struct cdp_handler handlers[] = {{"A.event", on_event}, {0}};
    struct link link = link_open();
    struct buffer heard = {0};
    cdp_listen(link.cdp, "P", handlers, &heard);
    struct cdp_request *last = cdp_begin(&link.page, "A.last", "{}");
    say(&link, "{'method':'A.event','params':{'text':'one'},'sessionId':'P'}");
    say(&link, "{'method':'A.event','params':{'text':'other'},'sessionId':'Q'}");
    say(&link, "{'method':'A.event','params':{'text':'inner','sessionId':'P'}}");
    say(&link, "{'sessionId':'P','params':{'text':'two'},'method':'A.event'}");
    say(&link, "{'id':1,'result':{}}");
    assert_answer(last, "none");
    cdp_unlisten(link.cdp, &heard);
    cdp_emit(&link.page, "A.event", "{text:'unheard'}");
    assert_drained(&heard, "one two ");
    link_close(&link);
}

TEST(a_crash_a_detach_a_cancel_and_a_disconnect_end_the_wait)
{
    struct link link = link_open();
    struct cdp_session other = cdp_session(link.cdp, "Q");
    struct cdp_session root = cdp_session(link.cdp, "");
    struct cdp_request *crashed = cdp_begin(&link.page, "A.call", "{}");
    struct cdp_request *detached = cdp_begin(&other, "A.call", "{}");
    struct cdp_request *disconnected = cdp_begin(&root, "A.call", "{}");
    say(&link, "{'method':'Inspector.targetCrashed','params':{},'sessionId':'P'}");
    assert_failure(crashed, PATIENT, ERROR_BROWSER, "the page's renderer crashed");
    assert_failure(cdp_begin(&link.page, "A.again", "{}"), PATIENT, ERROR_BROWSER,
                   "the page's renderer crashed");
    say(&link, "{'method':'Target.detachedFromTarget','params':{'sessionId':'Q'}}");
    assert_failure(detached, PATIENT, ERROR_BROWSER, "the page was closed");

    struct cancel parent = {0};
    struct cancel child = {.parent = &parent};
    cancel_request(&parent);
    assert_failure(cdp_begin(&root, "A.call", "{}"), (struct wait){INT64_MAX, &child},
                   ERROR_CANCELLED, "interrupted");
    close(link.peer_fd);
    assert_failure(disconnected, PATIENT, ERROR_BROWSER, "the peer exited");
    cdp_free(link.cdp);
}

TEST(sending_does_not_wait_for_a_peer_that_is_not_reading)
{
    enum {
        SIZE = 4 << 20
    };
    struct link link = link_open();
    char *big = memset(xalloc(SIZE + 1), 'x', SIZE);
    cdp_send(&link.page, "A.big", "{text:%s}", big);
    size_t xs = 0;
    for (bool ended = false; !ended;) {
        ssize_t size = read(link.peer_fd, big, SIZE);
        assert_true(size > 0);
        for (ssize_t i = 0; i < size; i++)
            xs += big[i] == 'x';
        ended = big[size - 1] == '\0';
    }
    assert_int_equal(xs, SIZE + 1); /* one is in "text" */
    free(big);
    link_close(&link);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replies_may_be_late_split_reordered_or_rewritten),
        cmocka_unit_test(a_refusal_or_a_malformed_reply_fails_only_its_call),
        cmocka_unit_test(a_listener_hears_its_own_session_in_order),
        cmocka_unit_test(a_crash_a_detach_a_cancel_and_a_disconnect_end_the_wait),
        cmocka_unit_test(sending_does_not_wait_for_a_peer_that_is_not_reading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
