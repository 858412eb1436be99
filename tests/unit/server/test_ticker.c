#include "base/clock.h"
#include "server/table/ticker.h"
#include "support/check.h"

TEST(an_hour_of_late_wakings_loses_no_time) {
    Ticker ticker = {0};
    Pace pace;
    ticker_update(&ticker, 60, NS_PER_S, &pace);
    uint64_t due_ns = 0;
    for (int tick = 0; tick < 3600 * 60; tick++) {
        uint64_t now_ns = ticker_due_ns(&ticker) + tick % 7 * NS_PER_MS;
        due_ns = ticker_take(&ticker, now_ns);
        assert_false(ticker_update(&ticker, 60, now_ns, &pace));
    }
    assert_int_equal(due_ns, 3601 * NS_PER_S);
}

TEST(tables_of_one_rate_tick_together) {
    Ticker first = {0}, second = {0};
    Pace pace;
    ticker_update(&first, 50, NS_PER_S + 3 * NS_PER_MS, &pace);
    ticker_update(&second, 50, NS_PER_S + 19 * NS_PER_MS, &pace);
    assert_int_equal(ticker_due_ns(&first), NS_PER_S + 20 * NS_PER_MS);
    assert_int_equal(ticker_due_ns(&second), NS_PER_S + 20 * NS_PER_MS);
}

TEST(after_a_stall_it_does_not_race) {
    Ticker ticker = {0};
    Pace pace;
    ticker_update(&ticker, 50, 0, &pace);
    assert_int_equal(ticker_take(&ticker, 10 * NS_PER_S), 10 * NS_PER_S);
    assert_int_equal(ticker_due_ns(&ticker), 10 * NS_PER_S + 20 * NS_PER_MS);
}

TEST(slow_ticks_are_reported_and_so_is_recovery) {
    Ticker ticker = {0};
    Pace pace = {0};
    ticker_update(&ticker, 60, 0, &pace);
    uint64_t now_ns = 0;
    while (!ticker_update(&ticker, 60, now_ns, &pace))
        ticker_take(&ticker, now_ns += 40 * NS_PER_MS);
    assert_true(pace.late);
    assert_near(pace.hz, 25, 0.01);
    while (!ticker_update(&ticker, 60, now_ns, &pace)) {
        ticker_take(&ticker, now_ns = ticker_due_ns(&ticker));
    }
    assert_false(pace.late);
    assert_false(ticker_update(&ticker, 0, 0, &pace));
}

TEST(a_tick_that_never_ends_is_late) {
    Ticker ticker = {0};
    Pace pace;
    ticker_update(&ticker, 60, 0, &pace);
    ticker_take(&ticker, ticker_due_ns(&ticker));
    assert_true(ticker_update(&ticker, 60, NS_PER_S, &pace));
    assert_true(pace.late);
    assert_true(ticker_update(&ticker, 0, 0, &pace));
    assert_false(pace.late);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_hour_of_late_wakings_loses_no_time),
        cmocka_unit_test(tables_of_one_rate_tick_together),
        cmocka_unit_test(after_a_stall_it_does_not_race),
        cmocka_unit_test(slow_ticks_are_reported_and_so_is_recovery),
        cmocka_unit_test(a_tick_that_never_ends_is_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
