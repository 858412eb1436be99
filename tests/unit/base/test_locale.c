/* A program that links the library may have chosen a locale with a decimal comma. */
#include "support/check.h"

#include <locale.h>
#include <stdio.h>

#include "base/json.h"
#include "base/number.h"

static void check_printf_writes_a_comma(void) {
    char text[8];
    snprintf(text, sizeof text, "%g", 1.5);
    assert_string_equal(text, "1,5");
}

static void use_comma_locale(void) {
    setenv("LOCPATH", LOCALE_FOLDER, 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    check_printf_writes_a_comma();
}

TEST(numbers_use_a_point_and_leave_the_locale_as_it_was) {
    use_comma_locale();
    assert_string_equal(number_text(1.5).text, "1.5");
    assert_string_equal(number_text(1.1e-30).text, "1.1e-30");
    char text[NUMBER_SIZE];
    *number_write_significant(text, 1.2345e30, 3) = '\0';
    assert_string_equal(text, "1.23e+30");
    double value;
    assert_true(number_parse("1.5", &value));
    assert_exactly(value, 1.5);
    assert_false(number_parse("1,5", &value));
    check_printf_writes_a_comma();
}

TEST(json_keeps_its_fractions) {
    use_comma_locale();
    const char *text = "[0.25,1.5e-30,2]";
    Error error;
    cJSON *json = json_parse(text, strlen(text), &error);
    assert_non_null(json);
    Buffer out = {0};
    json_write(&out, json);
    assert_string_equal(out.data, text);
    buffer_free(&out);
    cJSON_Delete(json);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_use_a_point_and_leave_the_locale_as_it_was),
        cmocka_unit_test(json_keeps_its_fractions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
