#include <string.h>

#include "base/clock.h"
#include "server/feed/aims.h"
#include "support/check.h"

/* The address of each of these stands for one WebSocket. */
static const char SOCKETS[MAX_CUES + 1];

static Aimer aimer(size_t socket) { return (Aimer){.socket = &SOCKETS[socket]}; }

static bool aim(Aims *aims, size_t socket, uint32_t ball, uint64_t now_ns) {
    Aimer who = aimer(socket);
    Error error;
    bool ok = aims_raise(aims, &who, &(Command){.ball = ball}, now_ns, &error);
    if (!ok) assert_int_equal(error.code, ERROR_BUSY);
    aims_update(aims, now_ns);
    return ok;
}

static void put_down(Aims *aims, size_t socket) {
    Aimer who = aimer(socket);
    aims_put_down(aims, &who);
}

/* Checks that the reader has exactly one message waiting, and that this holds `text`. */
static void assert_only_news(const Aims *aims, AimReader *reader, const char *text) {
    assert_true(aims_have_news(aims, reader));
    Message *message = aims_pull(aims, reader);
    assert_contains(message->text, text);
    message_release(message);
    assert_false(aims_have_news(aims, reader));
    assert_null(aims_pull(aims, reader));
}

/* Counts the messages that a prompt reader gets in 10 s, while each player aims every 2 ms. */
static int count_messages(size_t players) {
    Aims aims = {0};
    AimReader reader = {0};
    int count = 0;
    for (uint64_t now_ns = 0; now_ns < 10 * NS_PER_S; now_ns += 2 * NS_PER_MS) {
        for (size_t i = 0; i < players; i++) aim(&aims, i, 0, now_ns);
        for (Message *message; (message = aims_pull(&aims, &reader)); count++)
            message_release(message);
    }
    assert_int_equal(__builtin_popcount(reader.raised), players);
    aims_put_down_all(&aims);
    return count;
}

TEST(the_rate_is_bounded_for_each_cue_and_for_the_table) {
    assert_in_range(count_messages(1), 290, 301);
    assert_in_range(count_messages(2), 580, 602);
    assert_in_range(count_messages(MAX_CUES), 580, 600 + MAX_CUES);
}

TEST(a_slow_reader_gets_only_the_newest_aim) {
    Aims aims = {0};
    AimReader reader = {0};
    for (uint32_t ball = 0; ball < 5; ball++) aim(&aims, 0, ball, ball * NS_PER_S);
    aim(&aims, 1, 9, 5 * NS_PER_S);
    put_down(&aims, 1);
    assert_only_news(&aims, &reader, "\"player\":1,\"ball\":4,");
    aims_put_down_all(&aims);
}

TEST(a_cue_that_is_left_alone_is_put_down_after_a_minute) {
    Aims aims = {0};
    AimReader reader = {0};
    aim(&aims, 0, 0, 0);
    assert_int_equal(aims_update(&aims, 59 * NS_PER_S), 60 * NS_PER_S);
    assert_only_news(&aims, &reader, "\"ball\":0");
    assert_int_equal(aims_update(&aims, 60 * NS_PER_S), NEVER);
    assert_only_news(&aims, &reader, "\"player\":1}");
}

TEST(a_cue_passes_to_a_newcomer_only_once_it_is_down) {
    Aims aims = {0};
    AimReader newcomer = {.socket = &SOCKETS[MAX_CUES]};
    for (size_t i = 0; i < MAX_CUES; i++) assert_true(aim(&aims, i, 0, i * NS_PER_S));
    for (Message *message; (message = aims_pull(&aims, &newcomer));) message_release(message);
    assert_false(aim(&aims, MAX_CUES, 0, 40 * NS_PER_S));
    put_down(&aims, 6);
    assert_true(aim(&aims, MAX_CUES, 0, 41 * NS_PER_S));
    /* The newcomer is not sent its own aim, but must not go on showing the one before. */
    assert_only_news(&aims, &newcomer, "\"player\":7}");
    aims_put_down_all(&aims);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rate_is_bounded_for_each_cue_and_for_the_table),
        cmocka_unit_test(a_slow_reader_gets_only_the_newest_aim),
        cmocka_unit_test(a_cue_that_is_left_alone_is_put_down_after_a_minute),
        cmocka_unit_test(a_cue_passes_to_a_newcomer_only_once_it_is_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
