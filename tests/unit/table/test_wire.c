#include "support/tables.h"
#include "wire/wire.h"

static void check_balls(const char *scene, WireStyle style, double position_error,
                        double velocity_error) {
    Table *table = make_table(scene);
    execute(table, "{'cmd':'step','ticks':50}");
    State *sample = table_state(table);
    Buffer text = {0};
    wire_state(&text, sample, style);
    Error error;
    cJSON *json = json_parse(text.data, text.size, &error);
    assert_int_equal(json_get(json, "hash") != NULL, style.exact);
    const BallSample *ball = sample->balls;
    for (const cJSON *item = json_get(json, "balls")->child; item; item = item->next, ball++) {
        assert_near(json_get_number(item, "x", NAN), ball->x, position_error);
        assert_near(json_get_number(item, "y", NAN), ball->y, position_error);
        assert_near(json_get_number(item, "vx", NAN), ball->vx, velocity_error * fabs(ball->vx));
        assert_near(json_get_number(item, "vy", NAN), ball->vy, velocity_error * fabs(ball->vy));
    }
    assert_int_equal(ball - sample->balls, sample->status.count);
    cJSON_Delete(json);
    buffer_free(&text);
    state_release(sample);
    table_destroy(table);
}

TEST(an_exact_state_reads_back_to_the_bit) {
    check_balls("{'n':300,'temperature':5}", (WireStyle){.exact = true}, 0, 0);
}

TEST(a_rounded_state_keeps_a_millionth_of_a_radius_and_seven_digits) {
    check_balls("{'n':300,'temperature':5}", (WireStyle){0}, 25e-6 / 2, 5e-7);
    check_balls("{'n':300,'radius':1e-4,'temperature':1e-12}", (WireStyle){0}, 1e-10 / 1.9, 5e-7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exact_state_reads_back_to_the_bit),
        cmocka_unit_test(a_rounded_state_keeps_a_millionth_of_a_radius_and_seven_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
