#include "recording/compare.h"
#include "support/check.h"

static void a_later_field_on_either_side_is_passed_over(void **unused) {
    (void)unused;
    Error error;
    const char *old = "{\"stats\":{\"energy\":2}}",
               *later = "{\"stats\":{\"spin\":1,\"energy\":2.0}}";
    assert_true(compare_lines(old, later, &error));
    assert_true(compare_lines(later, old, &error));
    assert_false(compare_lines("{\"stats\":{}}", later, &error));
    assert_string_equal(error.message, "stats.energy is absent, but should be 2");
}

static void neighbouring_doubles_differ(void **unused) {
    (void)unused;
    Error error;
    assert_false(compare_lines("{\"t\":0.3}", "{\"t\":0.30000000000000004}", &error));
}

static void only_rightly_rounded_digits_pass(void **unused) {
    (void)unused;
    Error error;
    assert_true(compare_last_digits("[0.30000000000000004,0.10000000000000001,1.5000e3]", &error));
    assert_true(compare_last_digits("\"\\\"0.30000000000000005\"", &error));
    assert_false(compare_last_digits("[1,-0.30000000000000005]", &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_later_field_on_either_side_is_passed_over),
        cmocka_unit_test(neighbouring_doubles_differ),
        cmocka_unit_test(only_rightly_rounded_digits_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
