#include "base/clock.h"
#include "base/memory.h"
#include "lib/playback.h"
#include "support/check.h"

/* Adds a state that was due at `at_ms`, when its one ball had come as far. */
static void add(Playback *playback, int run, bool running, int at_ms, int arrived_ms) {
    Message *message = NEW(Message);
    message->type = MESSAGE_STATE;
    message->arrived_ns = arrived_ms * NS_PER_MS;
    message->state = (StateMessage){.run = run,
                                    .t = at_ms,
                                    .at_ms = at_ms,
                                    .running = running,
                                    .n = 1,
                                    .balls = NEW(BallMotion)};
    message->state.balls[0].x = at_ms;
    playback_add(playback, message);
}

static double x_at(const Playback *playback, int ms) {
    return blend_ball(playback_blend(playback, ms * NS_PER_MS), 0).x;
}

static Playback two_ticks(void) {
    Playback playback = {0};
    add(&playback, 1, true, 0, 0);
    add(&playback, 1, true, 75, 100);
    return playback;
}

TEST(frames_blend_between_states_and_stop_at_the_newest) {
    Playback playback = two_ticks();
    assert_exactly(x_at(&playback, 100), 0);
    assert_near(x_at(&playback, 150), 37.5, 1e-9);
    assert_true(playback_moving(&playback, 150 * NS_PER_MS));
    assert_exactly(x_at(&playback, 9000), 75);
    assert_false(playback_moving(&playback, 200 * NS_PER_MS));
    playback_clear(&playback);
}

TEST(a_new_run_is_never_blended_with_the_last) {
    Playback playback = two_ticks();
    add(&playback, 2, true, 500, 110);
    assert_exactly(x_at(&playback, 110), 500);
    playback_clear(&playback);
}

TEST(a_pause_and_each_step_show_at_once) {
    Playback playback = two_ticks();
    add(&playback, 1, false, 75, 110);
    assert_exactly(x_at(&playback, 110), 75);
    add(&playback, 1, false, 150, 111);
    assert_exactly(x_at(&playback, 111), 150);
    assert_false(playback_moving(&playback, 111 * NS_PER_MS));
    playback_clear(&playback);
}

TEST(a_command_between_ticks_does_not_disturb_the_motion) {
    Playback playback = two_ticks();
    add(&playback, 1, true, 75, 120);
    assert_near(x_at(&playback, 150), 37.5, 1e-9);
    playback_clear(&playback);
}

TEST(uneven_arrival_gives_even_motion) {
    static const int PERIODS_MS[] = {16, 100, 1000};
    for (size_t i = 0; i < COUNT_OF(PERIODS_MS); i++) {
        Playback playback = {0};
        int period = PERIODS_MS[i], tick = 0;
        double last = 0;
        for (int ms = 0; ms < 100 * period; ms++) {
            if (ms == tick * period + tick * 7 % 15) add(&playback, 1, true, tick++ * period, ms);
            double x = x_at(&playback, ms);
            if (tick > 5) assert_near(x - last, 1, 0.1);
            if (tick > 5) assert_near(ms - x, period + PLAYBACK_MARGIN_MS, 20);
            last = x;
        }
        playback_clear(&playback);
    }
}

TEST(after_a_stall_it_returns_to_the_present_without_going_back) {
    Playback playback = two_ticks();
    double last = 0;
    for (int ms = 4000; ms < 4500; ms++) {
        if (ms % 16 == 0) add(&playback, 1, true, ms, ms);
        assert_true(x_at(&playback, ms) >= last);
        last = x_at(&playback, ms);
    }
    assert_near(last, 4500, 100);
    playback_clear(&playback);
}

TEST(a_flood_of_states_takes_bounded_room) {
    Playback playback = {0};
    for (int at_ms = 0; at_ms <= 1000; at_ms++) add(&playback, 1, true, at_ms, 5);
    assert_in_range(playback.count, 1, PLAYBACK_CAPACITY);
    assert_exactly(x_at(&playback, 1000), 1000);
    playback_clear(&playback);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_blend_between_states_and_stop_at_the_newest),
        cmocka_unit_test(a_new_run_is_never_blended_with_the_last),
        cmocka_unit_test(a_pause_and_each_step_show_at_once),
        cmocka_unit_test(a_command_between_ticks_does_not_disturb_the_motion),
        cmocka_unit_test(uneven_arrival_gives_even_motion),
        cmocka_unit_test(after_a_stall_it_returns_to_the_present_without_going_back),
        cmocka_unit_test(a_flood_of_states_takes_bounded_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
