#include "support/check.h"

#include "base/buffer.h"

TEST(stays_a_string_as_it_grows_and_shrinks) {
    Buffer buffer = {0};
    buffer_clear(&buffer);
    buffer_consume(&buffer, 0);
    for (int i = 0; i < 1000; i++) {
        buffer_printf(&buffer, "%03d,", i);
        assert_int_equal(strlen(buffer.data), buffer.size);
    }
    buffer_consume(&buffer, 998 * 4);
    assert_string_equal(buffer.data, "998,999,");
    buffer_clear(&buffer);
    assert_string_equal(buffer.data, "");
    buffer_free(&buffer);
    assert_null(buffer.data);
}

TEST(writes_json_values) {
    Buffer buffer = {0};
    buffer_add_number(&buffer, "[", 0.3);
    buffer_add_count(&buffer, ",", UINT64_MAX);
    buffer_add_bool(&buffer, ",", false);
    assert_string_equal(buffer.data, "[0.3,18446744073709551615,false");
    buffer_free(&buffer);
}

TEST(escapes_what_json_or_a_terminal_would_obey) {
    Buffer buffer = {0};
    buffer_add_string(&buffer, "", "\"\\\n\x1b\x7f\xc2\x9b £é");
    assert_string_equal(buffer.data, "\"\\\"\\\\\\u000a\\u001b\\u007f\\u009b £é\"");
    buffer_free(&buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stays_a_string_as_it_grows_and_shrinks),
        cmocka_unit_test(writes_json_values),
        cmocka_unit_test(escapes_what_json_or_a_terminal_would_obey),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
