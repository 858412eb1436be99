#include "server/monitor/monitor.h"
#include "support/check.h"

#define START_NS (1000 * NS_PER_S)

static uint64_t second(uint64_t count) { return START_NS + count * NS_PER_S; }

TEST(a_table_stalls_after_ten_seconds_and_recovers_with_a_tick) {
    Meter meter = {0};
    meter_expect(&meter, 60, second(0));
    assert_int_equal(meter_stalled_ns(&meter, second(10)), 0);
    assert_int_equal(meter_stalled_ns(&meter, second(11)), 11 * NS_PER_S);
    meter_end_tick(&meter, second(0), second(12));
    assert_int_equal(meter_stalled_ns(&meter, second(11)), 0); /* The reader's clock was first. */
    assert_int_equal(meter_stalled_ns(&meter, second(21)), 0);
}

TEST(the_time_of_a_command_does_not_count_towards_a_stall) {
    Meter meter = {0};
    meter_expect(&meter, 60, second(0));
    meter_begin_command(&meter);
    meter_end_command(&meter, second(4), second(34));
    assert_int_equal(meter_stalled_ns(&meter, second(40)), 0);
    assert_int_equal(meter_stalled_ns(&meter, second(41)), 11 * NS_PER_S);
}

TEST(a_slow_rate_has_ten_periods_and_a_pause_has_for_ever) {
    Meter meter = {0};
    meter_expect(&meter, 0.01, second(0));
    assert_int_equal(meter_stalled_ns(&meter, second(999)), 0);
    assert_int_equal(meter_stalled_ns(&meter, second(1001)), 1001 * NS_PER_S);
    meter_expect(&meter, 0, second(1002));
    assert_int_equal(meter_stalled_ns(&meter, second(90000)), 0);
    meter_expect(&meter, 60, second(90000));
    assert_int_equal(meter_stalled_ns(&meter, second(90001)), 0);
}

static void check_health(const Tables *tables, CommitThreadHealth journal, bool detailed,
                         const char *problems) {
    Buffer text = {0}, expected = {0};
    assert_int_equal(health_write(&text, tables, &journal, second(12), detailed), !problems[0]);
    buffer_printf(&expected, "{'ok':%s,'problems':[%s]}\n", problems[0] ? "false" : "true",
                  problems);
    for (char *at = expected.data; *at; at++) {
        if (*at == '\'') *at = '"';
    }
    assert_string_equal(text.data, expected.data);
    buffer_free(&text);
    buffer_free(&expected);
}

TEST(health_gives_strangers_the_cause_alone) {
    Channel a = {.record.name = "a"}, b = {.record.name = "b"};
    Tables tables = {.channels = (Channel *[]){&a, &b}, .count = 2};
    CommitThreadHealth well = {0}, full = {.failing = true, .error.message = "/data is full"};
    check_health(&tables, well, true, "");
    check_health(&tables, full, true, "{'cause':'journal','message':'/data is full'}");
    check_health(&tables, full, false,
                 "{'cause':'journal','message':'the journal cannot be written'}");

    meter_expect(&a.driver.meter, 60, second(0));
    meter_expect(&b.driver.meter, 60, second(0));
    check_health(&tables, well, false,
                 "{'cause':'stalled','message':'a running table has stopped ticking'}");
    b.driver.meter.held = true;
    check_health(&tables, well, true,
                 "{'cause':'stalled','table':'a','message':'no tick has ended for 12 s'},"
                 "{'cause':'held','table':'b','message':'a table is waiting for the journal'}");
}

TEST(a_histogram_is_cumulative_and_its_bounds_are_inclusive) {
    Tables tables = {.services = &(Services){.usage = &(Usage){0},
                                             .budget = &(Budget){.tables.name = "tables",
                                                                 .readers.name = "readers",
                                                                 .commands.name = "commands"}}};
    histogram_observe(&tables.retired.lateness, NS_PER_MS);
    histogram_observe(&tables.retired.lateness, NS_PER_MS + 1);
    histogram_observe(&tables.retired.lateness, 20 * NS_PER_S);
    Buffer text = {0};
    metrics_write(&text, &tables, &(ServerMetrics){0});
    assert_contains(text.data, "lateness_seconds_bucket{le=\"0.0005\"} 0\n");
    assert_contains(text.data, "lateness_seconds_bucket{le=\"0.001\"} 1\n");
    assert_contains(text.data, "lateness_seconds_bucket{le=\"10\"} 2\n");
    assert_contains(text.data, "lateness_seconds_bucket{le=\"+Inf\"} 3\n");
    assert_contains(text.data, "lateness_seconds_sum 20.002000001\n");
    buffer_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_stalls_after_ten_seconds_and_recovers_with_a_tick),
        cmocka_unit_test(the_time_of_a_command_does_not_count_towards_a_stall),
        cmocka_unit_test(a_slow_rate_has_ten_periods_and_a_pause_has_for_ever),
        cmocka_unit_test(health_gives_strangers_the_cause_alone),
        cmocka_unit_test(a_histogram_is_cumulative_and_its_bounds_are_inclusive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
