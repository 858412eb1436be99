#include "scene/scene_file.h"
#include "support/check.h"

static bool read_particles(const char *text, Scene *scene, Error *error) {
    return scene_file_read("particles.txt", text, strlen(text), scene, error);
}

TEST(any_white_space_and_spelling_of_numbers_will_do) {
    Scene scene;
    Error error;
    const char *text = " 2\r\n .25\t0.5 1.0E-4 -.01 .05 2 255 0 16\r\n\r\n0.75 .5 0 0\n.1 1 0 0 0";
    assert_true(read_particles(text, &scene, &error));
    assert_int_equal(scene.balls->count, 2);
    ListedBall ball = scene.balls->balls[0];
    assert_exactly(ball.def.x, 0.25);
    assert_exactly(ball.def.vx, 1e-4);
    assert_exactly(ball.def.mass, 2);
    assert_int_equal(ball.color, 0xff0010);
    assert_exactly(scene_number(&scene, KEY_WIDTH), 1);
    scene_clear(&scene);
}

TEST(a_fault_is_named_with_its_line) {
    static const char *const CASES[][2] = {
        {"", "line 1: the file ends before the count"},
        {"2\n.5 .5 0 0 .1 1 0 0 0\n", "line 2: the count is 2, but the file ends after 1"},
        {"0\n.5 .5 0 0 .1 1 0 0 0\n", "line 2: the count is 0, but more follows"},
        {"1\n\n0,5 .5 0 0 .1 1 0 0 0", "line 3: ball 0: x must be a number with a decimal point"},
        {"1\n.5 .5 0 0 .1 1 0 0 256", "line 2: ball 0: blue must be a whole number from 0 to 255"},
        {"1\n.5 .5 0 0 0 1 0 0 0", "line 2: ball 0: radius must be"},
        {"1\n.5 .5 nan 0 .1 1 0 0 0", "vx must be a number"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Scene scene;
        Error error;
        assert_false(read_particles(CASES[i][0], &scene, &error));
        assert_contains(error.message, CASES[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_white_space_and_spelling_of_numbers_will_do),
        cmocka_unit_test(a_fault_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
