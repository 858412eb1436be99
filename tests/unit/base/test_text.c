#include "support/check.h"

#include "base/memory.h"
#include "base/text.h"

TEST(accepts_the_first_and_last_character_of_each_length) {
    const char text[] = "\x00\x7f\xc2\x80\xdf\xbf\xe0\xa0\x80\xed\x9f\xbf\xee\x80\x80\xef\xbf\xbf"
                        "\xf0\x90\x80\x80\xf4\x8f\xbf\xbf";
    assert_int_equal(text_valid_length(text, sizeof text - 1), sizeof text - 1);
}

TEST(stops_at_the_first_invalid_character) {
    static const char *const TEXTS[] = {
        "ok\x80",                 /* A stray continuation. */
        "ok\xc3",                 /* Cut short. */
        "ok\xe2\x82!",            /* Interrupted. */
        "ok\xc0\xaf",             /* Overlong. */
        "ok\xe0\x9f\xbf",         /* Overlong. */
        "ok\xf0\x8f\xbf\xbf",     /* Overlong. */
        "ok\xed\xa0\x80",         /* A surrogate. */
        "ok\xf4\x90\x80\x80",     /* Beyond U+10FFFF. */
        "ok\xf8\x88\x80\x80\x80", /* Five bytes. */
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        assert_int_equal(text_valid_length(TEXTS[i], strlen(TEXTS[i])), 2);
    }
}

TEST(printable_text_keeps_letters_and_loses_controls) {
    char text[] = "é\x1b[2J\r\n\x7f|\xc2\x9b|\xff|🎱";
    text_make_printable(text);
    assert_string_equal(text, "é?[2J???|?|?|🎱");
}

TEST(a_copy_never_splits_a_character) {
    static const char *const BY_CAPACITY[] = {"", "a", "a", "aé", "aé", "aé", "aé", "aé🎱", "aé🎱"};
    for (size_t i = 0; i < COUNT_OF(BY_CAPACITY); i++) {
        char *out = memory_zeroed(i + 1, 1);
        text_copy(out, i + 1, "aé🎱");
        assert_string_equal(out, BY_CAPACITY[i]);
        free(out);
    }
}

TEST(only_endings_ignore_case) {
    assert_true(text_starts_with("/api/state", "/api/"));
    assert_false(text_starts_with("/API/state", "/api/"));
    assert_false(text_starts_with("/a", "/api/"));
    assert_true(text_ends_with("GAS.JSON", ".json"));
    assert_false(text_ends_with("gas.json.old", ".json"));
    assert_false(text_ends_with("son", ".json"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_the_first_and_last_character_of_each_length),
        cmocka_unit_test(stops_at_the_first_invalid_character),
        cmocka_unit_test(printable_text_keeps_letters_and_loses_controls),
        cmocka_unit_test(a_copy_never_splits_a_character),
        cmocka_unit_test(only_endings_ignore_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
