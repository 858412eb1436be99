#include <math.h>

#include "support/check.h"
#include "viewer/clock_text.h"

static void check_text(double t, double dt, const char *expected) {
    char text[NUMBER_SIZE];
    clock_text_write(text, t, dt);
    assert_string_equal(text, expected);
}

TEST(the_clock_is_short) {
    check_text(0, 0.3, "0.0");
    check_text(0.1 + 0.2, 0.3, "0.3");
    check_text(1.0001, 1e-4, "1.0001");
    check_text(100000000.3, 0.3, "100000000.3");
    check_text(3e12, 1e12, "3.0000e+12");
    check_text(2e-20, 1e-20, "2.0000e-20");
}

TEST(every_tick_changes_the_clock) {
    for (int exponent = -20; exponent <= 12; exponent++) {
        for (int magnitude = 0; magnitude <= 13; magnitude++) {
            double dt = 3 * pow(10, exponent), ticks = pow(10, magnitude);
            char before[NUMBER_SIZE], after[NUMBER_SIZE];
            clock_text_write(before, ticks * dt, dt);
            clock_text_write(after, (ticks + 1) * dt, dt);
            assert_string_not_equal(before, after);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clock_is_short),
        cmocka_unit_test(every_tick_changes_the_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
