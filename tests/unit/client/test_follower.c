#include "lib/follower.h"
#include "support/check.h"

/* The server's clock agrees with ours, and answers take no time. */
static Verdict answer(Follower *follower, double now_ms) {
    Message message = {.type = MESSAGE_TIME, .time = {now_ms, now_ms}};
    return follower_hear(follower, &message, false, now_ms);
}

static Verdict frame(Follower *follower, Frame frame, double now_ms) {
    frame.motion = frame.running = true;
    frame.delay_ms = 150;
    return follower_hear(follower, &(Message){.type = MESSAGE_FRAME, .frame = frame}, false,
                         now_ms);
}

static Follower following(void) {
    Follower follower = {0};
    Verdict verdict = follower_hear(&follower, &(Message){.type = MESSAGE_HELLO}, false, 1000);
    int trips = 0;
    for (; *verdict.command; trips++) verdict = answer(&follower, 1000);
    assert_int_equal(trips, SERVER_CLOCK_TRIPS);
    assert_true(frame(&follower, (Frame){.key = true, .at_ms = 1000}, 1000).keep);
    return follower;
}

/* Returns the request for a key frame. */
static Verdict stall(Follower *follower, double now_ms) {
    assert_false(frame(follower, (Frame){.at_ms = now_ms - 900}, now_ms).keep);
    assert_false(frame(follower, (Frame){.key = true, .at_ms = now_ms - 800}, now_ms).keep);
    Verdict request = answer(follower, now_ms);
    assert_false(frame(follower, (Frame){.at_ms = now_ms}, now_ms).keep);
    assert_true(frame(follower, (Frame){.key = true, .at_ms = now_ms}, now_ms).keep);
    return request;
}

TEST(the_time_is_asked_in_a_burst_and_then_now_and_then) {
    Follower follower = following();
    Message heartbeat = {.type = MESSAGE_HEARTBEAT};
    assert_string_equal(follower_hear(&follower, &heartbeat, false, 2000).command, "");
    assert_contains(follower_hear(&follower, &heartbeat, false, 3000).command, "time");
    assert_false(*answer(&follower, 3000).command);
}

TEST(only_repeated_stalls_lower_the_rate_and_calm_restores_it) {
    Follower follower = following();
    assert_false(strstr(stall(&follower, 2000).command, "hz"));
    assert_contains(stall(&follower, 4000).command, "\"hz\":10}");
    assert_contains(frame(&follower, (Frame){.at_ms = 40000}, 40000).command, "\"hz\":20}");
}

TEST(changes_are_not_played_across_missed_frames) {
    Follower follower = following();
    Message message = {.type = MESSAGE_FRAME, .frame = {.motion = true, .at_ms = 1100}};
    assert_false(follower_hear(&follower, &message, true, 1100).keep);
    assert_contains(answer(&follower, 1100).command, "sync");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_time_is_asked_in_a_burst_and_then_now_and_then),
        cmocka_unit_test(only_repeated_stalls_lower_the_rate_and_calm_restores_it),
        cmocka_unit_test(changes_are_not_played_across_missed_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
