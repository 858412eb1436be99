#include "support/check.h"
#include "viewer/field.h"

static Field typed(const char *text) {
    Field field = field_begin(0.3);
    field_type(&field, text);
    return field;
}

static void assert_refused(Field field, const char *cause) {
    double value;
    Error error;
    assert_false(field_read(&field, "dt", &value, &error));
    assert_contains(error.message, cause);
}

TEST(typing_replaces_the_value) {
    Field field = typed(" 1e-3\n");
    double value;
    Error error;
    assert_true(field.edited);
    assert_true(field_read(&field, "dt", &value, &error));
    assert_exactly(value, 0.001);
}

TEST(keys_edit_at_the_caret) {
    Field field = field_begin(125);
    field_press(&field, FIELD_RIGHT);
    field_press(&field, FIELD_DELETE);
    assert_false(field.edited);
    field_press(&field, FIELD_LEFT);
    field_press(&field, FIELD_BACKSPACE);
    field_type(&field, "9.");
    field_press(&field, FIELD_HOME);
    field_press(&field, FIELD_BACKSPACE);
    field_press(&field, FIELD_DELETE);
    assert_string_equal(field.text, "9.5");
}

TEST(nothing_is_read_as_another_number) {
    assert_refused(typed("0,5"), "without a comma");
    assert_refused(typed("1,000"), "without a comma");
    assert_refused(typed("1 000"), "must be a number");
    assert_refused(typed("1½"), "got \"1?\"");
    assert_refused(typed("1e999"), "must be a number");
    assert_refused(typed(""), "must be a number");
    assert_refused(typed("1.000000000000000000000000000000000000000000e5"), "at most 39");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typing_replaces_the_value),
        cmocka_unit_test(keys_edit_at_the_caret),
        cmocka_unit_test(nothing_is_read_as_another_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
