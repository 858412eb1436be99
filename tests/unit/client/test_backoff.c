#include "lib/connection.h"
#include "support/check.h"

TEST(waits_double_up_to_a_limit) {
    assert_int_equal(backoff_ms(0, 0), 250);
    assert_int_equal(backoff_ms(3, 0), 2000);
    assert_int_equal(backoff_ms(5, 0), 5000);
    assert_int_equal(backoff_ms(UINT64_MAX, 0), 5000);
}

TEST(waits_are_spread_over_the_upper_half) {
    uint32_t least = UINT32_MAX;
    for (uint32_t bits = 0; bits < 10000; bits++) {
        uint32_t wait = backoff_ms(2, bits);
        assert_in_range(wait, 500, 1000);
        if (wait < least) least = wait;
    }
    assert_int_equal(least, 501);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_double_up_to_a_limit),
        cmocka_unit_test(waits_are_spread_over_the_upper_half),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
