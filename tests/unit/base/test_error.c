#include "support/check.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

TEST(a_prefix_keeps_the_code_and_the_field) {
    Error error;
    assert_false(error_invalid(&error, "dt", "dt must be above %d", 0));
    assert_false(error_prefix(&error, "%s: ", "100%s.json"));
    assert_int_equal(error.code, ERROR_INVALID);
    assert_string_equal(error.field, "dt");
    assert_string_equal(error.message, "100%s.json: dt must be above 0");
}

TEST(added_text_keeps_the_code_the_field_and_the_items) {
    Error error;
    error_invalid(&error, "balls", "they overlap");
    assert_false(error_blame_items(&error, 3, 5));
    assert_false(error_append(&error, " by %d; %s", 2, "100%s"));
    assert_false(error_prefix(&error, "a.csv: "));
    assert_string_equal(error.message, "a.csv: they overlap by 2; 100%s");
    assert_int_equal(error.code, ERROR_INVALID);
    assert_string_equal(error.field, "balls");
    assert_true(error.has_items);
    assert_int_equal(error.items[0], 3);
    assert_int_equal(error.items[1], 5);
}

TEST(a_new_error_has_no_items) {
    Error error;
    error_invalid(&error, "balls", "outside");
    error_blame_items(&error, 1, 1);
    error_invalid(&error, "n", "too many");
    assert_false(error.has_items);
}

TEST(an_error_may_quote_the_one_that_it_replaces) {
    Error error;
    error_invalid(&error, "n", "too many");
    assert_false(error_set(&error, ERROR_BUSY, "%s: %s", error.field, error.message));
    assert_int_equal(error.code, ERROR_BUSY);
    assert_string_equal(error.field, "");
    assert_string_equal(error.message, "n: too many");
}

TEST(quoted_text_cannot_break_the_line) {
    Error error;
    error_invalid(&error, "a\nb", "unknown key \"%s\"", "\x1b[2J\r\n\xff");
    assert_string_equal(error.field, "a?b");
    assert_string_equal(error.message, "unknown key \"?[2J???\"");
}

TEST(long_text_is_cut_to_valid_utf8) {
    char text[1201] = "";
    for (char *end = text; end < text + sizeof text - 1;) end = stpcpy(end, "🎱");
    Error error;
    error_invalid(&error, text, "%s", text);
    assert_int_equal(strlen(error.field), 60);
    assert_int_equal(text_valid_length(error.message, sizeof error.message - 1),
                     sizeof error.message - 1);
}

TEST(codes_have_the_names_and_statuses_of_the_protocol) {
    static const struct {
        const char *name;
        ErrorCode code;
        int status;
    } CODES[] = {
        {"invalid", ERROR_INVALID, 400},         {"unauthorized", ERROR_UNAUTHORIZED, 401},
        {"forbidden", ERROR_FORBIDDEN, 403},     {"not_found", ERROR_NOT_FOUND, 404},
        {"conflict", ERROR_CONFLICT, 409},       {"cancelled", ERROR_CANCELLED, 409},
        {"too_large", ERROR_TOO_LARGE, 413},     {"busy", ERROR_BUSY, 429},
        {"unavailable", ERROR_UNAVAILABLE, 503},
    };
    for (size_t i = 0; i < COUNT_OF(CODES); i++) {
        assert_string_equal(error_code_name(CODES[i].code), CODES[i].name);
        assert_int_equal(error_http_status(CODES[i].code), CODES[i].status);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_keeps_the_code_and_the_field),
        cmocka_unit_test(added_text_keeps_the_code_the_field_and_the_items),
        cmocka_unit_test(a_new_error_has_no_items),
        cmocka_unit_test(an_error_may_quote_the_one_that_it_replaces),
        cmocka_unit_test(quoted_text_cannot_break_the_line),
        cmocka_unit_test(long_text_is_cut_to_valid_utf8),
        cmocka_unit_test(codes_have_the_names_and_statuses_of_the_protocol),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
