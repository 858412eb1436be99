#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "lib/lag_control.h"
#include "lib/playback.h"
#include "support/check.h"

static const double TOLERANCE = 1e-9;

static int read_cases(void **state) {
    Buffer text = {0};
    Error error;
    if (file_read(PLAYBACK_CASES, 1 << 20, &text, &error))
        *state = json_parse(text.data, text.size, &error);
    buffer_free(&text);
    return *state ? 0 : -1;
}

static int free_cases(void **state) {
    cJSON_Delete(*state);
    return 0;
}

static double number(const cJSON *object, const char *key) {
    return json_get_number(object, key, NAN);
}

static void add_json(Playback *playback, const cJSON *json) {
    Buffer text = {0};
    json_write(&text, json);
    Message *message = message_decode(text.data, text.size);
    buffer_free(&text);
    assert_non_null(message);
    playback_add(playback, message);
}

static void check_picture(const Playback *playback, const cJSON *expected) {
    const Frame *shown = &playback->shown;
    assert_exactly(shown->run, number(expected, "run"));
    assert_exactly(shown->tick, number(expected, "tick"));
    assert_near(shown->t, number(expected, "t"), TOLERANCE);
    assert_near(shown->width, json_get_number(expected, "width", 0), TOLERANCE);
    assert_int_equal(shown->running, cJSON_IsTrue(json_get(expected, "running")));
    const cJSON *balls = json_get(expected, "balls");
    assert_int_equal(shown->count, cJSON_GetArraySize(balls));
    size_t id = 0;
    for (const cJSON *row = balls->child; row; row = row->next) {
        BallMotion ball = playback_ball(playback, id++);
        double cells[] = {ball.x, ball.y, ball.vx, ball.vy};
        for (int i = 0; i < 4; i++)
            assert_near(cells[i], cJSON_GetArrayItem(row, i)->valuedouble, TOLERANCE);
    }
}

static const cJSON *first_of(const cJSON *object, const char *key) {
    const cJSON *list = json_get(object, key);
    assert_true(cJSON_GetArraySize(list) > 0);
    return list->child;
}

TEST(it_passes_the_shared_cases_of_playback) {
    for (const cJSON *one = first_of(*state, "playback"); one; one = one->next) {
        print_message("%s\n", json_get_string(one, "name", ""));
        Playback playback = {0};
        for (const cJSON *step = first_of(one, "steps"); step; step = step->next) {
            if (json_get(step, "message")) {
                add_json(&playback, json_get(step, "message"));
                continue;
            }
            playback_advance(&playback, number(step, "now"));
            check_picture(&playback, json_get(step, "expect"));
        }
        playback_clear(&playback);
    }
}

TEST(it_passes_the_shared_cases_of_the_clock) {
    for (const cJSON *one = first_of(*state, "clock"); one; one = one->next) {
        ServerClock clock = {0};
        for (const cJSON *trip = first_of(one, "trips"); trip; trip = trip->next) {
            server_clock_add(&clock, number(trip, "sent"), number(trip, "server"),
                             number(trip, "received"));
        }
        assert_near(clock.best.offset_ms, number(one, "offset"), TOLERANCE);
    }
}

TEST(a_small_correction_of_the_clock_is_gradual) {
    ServerClock clock = {0};
    assert_true(isnan(server_clock_read(&clock, 0)));
    server_clock_add(&clock, 0, 5040, 40);
    server_clock_add(&clock, 98, 5099, 100);
    assert_near(server_clock_read(&clock, 100), 5120, TOLERANCE);
    assert_near(server_clock_read(&clock, 200), 5215, TOLERANCE);
    assert_near(server_clock_read(&clock, 600), 5600, TOLERANCE);
}

TEST(frames_do_not_pile_up_when_nothing_is_drawn) {
    Playback playback = {0};
    for (int i = 0; i < 1000; i++) {
        Message *message = NEW(Message);
        message->type = MESSAGE_FRAME;
        message->frame = (Frame){.at_ms = 50 * i, .key = i == 0, .changes = NEW(BallChange)};
        playback_add(&playback, message);
    }
    assert_int_equal(playback.queue.count, 61);
    playback_clear(&playback);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_passes_the_shared_cases_of_playback),
        cmocka_unit_test(it_passes_the_shared_cases_of_the_clock),
        cmocka_unit_test(a_small_correction_of_the_clock_is_gradual),
        cmocka_unit_test(frames_do_not_pile_up_when_nothing_is_drawn),
    };
    return cmocka_run_group_tests(tests, read_cases, free_cases);
}
