#include "base/clock.h"
#include "server/feed/flow_control.h"
#include "support/check.h"

enum { SECONDS = 120, TICK_MS = 16, MAX_MESSAGES = SECONDS * 1000 / TICK_MS + 1 };

typedef struct {
    uint64_t message_ms;    /* The time that it spends on each message. */
    uint64_t round_trip_ms; /* All of this is added to the time that a pong takes. */
    size_t queue;           /* Its library reads this many messages ahead. */
    size_t max_pongs;       /* It stops answering after this many. */
} Reader;

typedef struct {
    size_t sent, pings;
    uint64_t worst_lag_ms, last_lag_ms;
} Outcome;

/* Offers the reader a state on every tick. Its socket never fills. */
static Outcome simulate(Reader reader) {
    static uint64_t sent_ms[MAX_MESSAGES];
    FlowControl flow = {0};
    Outcome outcome = {0};
    size_t taken = 0, ping_after = 0, pongs = 0;
    uint64_t free_ms = 0, pong_ms = NEVER;
    bool ping_unread = false;
    for (uint64_t ms = 1; ms <= SECONDS * 1000; ms++) {
        if (ms % TICK_MS == 0 && !flow_control_holds(&flow, ms * NS_PER_MS)) {
            sent_ms[outcome.sent++] = ms;
            flow_control_sent(&flow, ms * NS_PER_MS);
        }
        if (flow.ping_due) {
            if (flow.ping_ns == 0) ping_after = outcome.sent;
            flow_control_pinged(&flow, ms * NS_PER_MS);
            ping_unread = true;
            outcome.pings++;
        }
        if (taken < outcome.sent && ms >= free_ms) {
            outcome.last_lag_ms = ms - sent_ms[taken++];
            if (outcome.last_lag_ms > outcome.worst_lag_ms)
                outcome.worst_lag_ms = outcome.last_lag_ms;
            free_ms = ms + reader.message_ms;
        }
        if (ping_unread && ping_after <= taken + reader.queue && pongs < reader.max_pongs) {
            ping_unread = false;
            pongs++;
            pong_ms = ms + reader.round_trip_ms;
        }
        if (ms == pong_ms) flow_control_pong(&flow, flow.serial, ms * NS_PER_MS);
    }
    return outcome;
}

TEST(a_reader_that_keeps_up_gets_every_state_however_far_away_it_is) {
    for (uint64_t round_trip_ms = 0; round_trip_ms <= 1200; round_trip_ms += 300) {
        Outcome outcome = simulate((Reader){1, round_trip_ms, 32, SIZE_MAX});
        assert_int_equal(outcome.sent, SECONDS * 1000 / TICK_MS);
        assert_true(outcome.pings <= 1 + outcome.sent / 32);
    }
}

TEST(a_slow_reader_stays_near_the_present_and_is_kept_busy) {
    for (size_t queue = 0; queue <= 32; queue += 16) {
        Outcome outcome = simulate((Reader){100, 1, queue, SIZE_MAX});
        assert_in_range(outcome.worst_lag_ms, 0, 8000);
        assert_in_range(outcome.last_lag_ms, 0, 4500);
        assert_in_range(outcome.sent, SECONDS * 10 - 1, SECONDS * 10 + 45);
    }
}

TEST(a_reader_that_never_answers_is_never_held_back) {
    Outcome outcome = simulate((Reader){100, 1, 32, 0});
    assert_int_equal(outcome.sent, SECONDS * 1000 / TICK_MS);
    assert_int_equal(outcome.pings, 1);
}

TEST(a_reader_that_stops_answering_still_gets_a_state_and_a_ping_every_two_seconds) {
    Outcome outcome = simulate((Reader){1, 1, 32, 1});
    assert_in_range(outcome.sent, SECONDS / 2, SECONDS / 2 + 50);
    assert_in_range(outcome.pings, SECONDS / 2, SECONDS / 2 + 2);
}

TEST(a_pong_that_answers_no_ping_is_ignored) {
    FlowControl flow = {0};
    flow_control_pong(&flow, 0, 1);
    flow_control_sent(&flow, 2);
    flow_control_pinged(&flow, 3);
    flow_control_pong(&flow, flow.serial + 1, 4);
    assert_true(flow.awaits_pong);
    assert_false(flow_control_holds(&flow, NS_PER_S));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reader_that_keeps_up_gets_every_state_however_far_away_it_is),
        cmocka_unit_test(a_slow_reader_stays_near_the_present_and_is_kept_busy),
        cmocka_unit_test(a_reader_that_never_answers_is_never_held_back),
        cmocka_unit_test(
            a_reader_that_stops_answering_still_gets_a_state_and_a_ping_every_two_seconds),
        cmocka_unit_test(a_pong_that_answers_no_ping_is_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
