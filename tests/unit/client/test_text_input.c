#include "support/check.h"
#include "viewer/text_input.h"

static TextInput typed(const char *text) {
    TextInput input = text_input_begin(0.3);
    text_input_type(&input, text);
    return input;
}

static void assert_refused(TextInput input, const char *cause) {
    double value;
    Error error;
    assert_false(text_input_read(&input, "dt", &value, &error));
    assert_contains(error.message, cause);
}

TEST(typing_replaces_the_value) {
    TextInput input = typed(" 1e-3\n");
    double value;
    Error error;
    assert_true(input.edited);
    assert_true(text_input_read(&input, "dt", &value, &error));
    assert_exactly(value, 0.001);
}

TEST(keys_edit_at_the_caret) {
    TextInput input = text_input_begin(125);
    text_input_press(&input, TEXT_INPUT_RIGHT);
    text_input_press(&input, TEXT_INPUT_DELETE);
    assert_false(input.edited);
    text_input_press(&input, TEXT_INPUT_LEFT);
    text_input_press(&input, TEXT_INPUT_BACKSPACE);
    text_input_type(&input, "9.");
    text_input_press(&input, TEXT_INPUT_HOME);
    text_input_press(&input, TEXT_INPUT_BACKSPACE);
    text_input_press(&input, TEXT_INPUT_DELETE);
    assert_string_equal(input.text, "9.5");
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
