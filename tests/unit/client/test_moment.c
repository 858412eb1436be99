#include <stdlib.h>
#include <string.h>

#include "base/flags.h"
#include "base/memory.h"
#include "cli/moment.h"
#include "support/check.h"

/* Central Europe, where the clocks change on 29 March and 25 October 2026. */
#define ZONE "CET-1CEST,M3.5.0,M10.5.0/3"
#define NOW "2026-12-26T14:05:00Z"
#define NOW_MS INT64_C(1798293900000)

static int64_t time_of(const char *text, int64_t now_ms) {
    Moment moment;
    Error error;
    if (!moment_parse_at(text, "--from", now_ms, &moment, &error)) fail_msg("%s", error.message);
    assert_true(moment.is_time);
    return moment.at_ms;
}

static void a_number_is_a_seq(void **unused) {
    (void)unused;
    Moment moment;
    Error error;
    assert_true(moment_parse("2026", "--from", &moment, &error));
    assert_false(moment.is_time);
    assert_int_equal(moment.seq, 2026);
}

static void each_form_gives_its_time(void **unused) {
    (void)unused;
    static const struct {
        const char *text;
        int64_t from_now_ms;
    } CASES[] = {
        {NOW, 0},
        {"2026-12-26T14:05Z", 0},
        {"2026-12-26T14:05:01.25Z", 1250},
        {"2026-12-26T14:05:00,123999999+00:00", 123},
        {"2026-12-26T19:35:00+05:30", 0},
        {"2026-12-26 06:05:00 -0800", 0},
        {"2026-12-26 16:05+02", 0},
        {"2026-12-26 15:05", 0},
        {"15:05", 0},
        {"14:05Z", 0},
        {"9:05:30", -6 * 3600000 + 30000},
        {"15:06", 60000 - 86400000},
        {"15:05:00.001", 1 - 86400000},
        {"-0s", 0},
        {"-90s", -90000},
        {"-5m", -300000},
        {"-1.5h", -5400000},
        {"-2d", -172800000},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_int_equal(time_of(CASES[i].text, NOW_MS), NOW_MS + CASES[i].from_now_ms);
}

static void assert_refused(const char *text, const char *now, const char *reason) {
    Moment moment;
    Error error;
    assert_false(moment_parse_at(text, "--from", time_of(now, 0), &moment, &error));
    if (!strstr(error.message, reason) || !strstr(error.message, "--from"))
        fail_msg("%s: %s", text, error.message);
}

static void a_refusal_names_the_cause(void **unused) {
    (void)unused;
    static const char *const MALFORMED[] = {"",        "noon",       "5m",       "-5w",
                                            "-5mm",    "-1.2.3s",    "14:5",     "14:05pm",
                                            "14:05+1", "2026-12-26", "14:05:00."};
    for (size_t i = 0; i < COUNT_OF(MALFORMED); i++)
        assert_refused(MALFORMED[i], NOW, "must be a seq, or a time such as");
    assert_refused("-5", NOW, "needs a unit");
    assert_refused("1.5", NOW, "whole");
    assert_refused("24:00", NOW, "no such time");
    assert_refused("14:05:60", NOW, "no such time");
    assert_refused("2026-02-29 10:00", NOW, "no such date");
    assert_refused("1969-12-31T10:00Z", NOW, "before 1970");
    assert_refused("-99999999999999999999d", NOW, "before 1970");
}

static void a_change_of_the_clocks_is_not_guessed_at(void **unused) {
    (void)unused;
    static const char BOTH[] = "2026-10-25T02:30:00+02:00 or 2026-10-25T02:30:00+01:00";
    assert_refused("2026-03-29 02:30", NOW, "skipped");
    assert_refused("02:30", "2026-03-29 12:00", "skipped");
    assert_refused("2026-10-25 02:30", NOW, BOTH);
    assert_refused("02:30", "2026-10-25 12:00", BOTH);
    /* Each row has a time of day, the present, and the only time that it can mean. */
    static const char *const CLEAR[][3] = {
        {"02:30", "2026-10-25T02:10+01:00", "2026-10-25T02:30+02:00"},
        {"02:30", "2026-03-29 01:00", "2026-03-28T02:30+01:00"},
        {"14:05", "2026-03-29 12:00", "2026-03-28T14:05+01:00"},
        {"03:00", "2026-03-29 12:00", "2026-03-29T03:00+02:00"},
    };
    for (size_t i = 0; i < COUNT_OF(CLEAR); i++)
        assert_int_equal(time_of(CLEAR[i][0], time_of(CLEAR[i][1], 0)), time_of(CLEAR[i][2], 0));
}

static void a_written_time_reads_back(void **unused) {
    (void)unused;
    assert_string_equal(moment_time_text(NOW_MS + 7).text, "2026-12-26T15:05:00.007+01:00");
    for (int64_t at_ms = NOW_MS - INT64_C(366) * 86400000; at_ms < NOW_MS; at_ms += 3000001)
        assert_int_equal(time_of(moment_time_text(at_ms).text, 0), at_ms);
}

static void a_time_ago_is_not_taken_for_a_flag(void **unused) {
    (void)unused;
    static const Flag FROM = {"--from", "MOMENT", ""};
    char from[] = "--from", ago[] = "-5m", *arguments[] = {from, ago, ago, NULL};
    FlagReader reader = {.flags = &FROM, .count = 1, .rest = arguments};
    const char *value;
    Error error;
    assert_int_equal(flags_next(&reader, &value, &error), 0);
    assert_string_equal(value, "-5m");
    assert_int_equal(flags_next(&reader, &value, &error), FLAG_WORD);
}

int main(void) {
    setenv("TZ", ZONE, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_is_a_seq),
        cmocka_unit_test(each_form_gives_its_time),
        cmocka_unit_test(a_refusal_names_the_cause),
        cmocka_unit_test(a_change_of_the_clocks_is_not_guessed_at),
        cmocka_unit_test(a_written_time_reads_back),
        cmocka_unit_test(a_time_ago_is_not_taken_for_a_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
