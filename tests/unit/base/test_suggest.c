#include "support/check.h"

#include "base/suggest.h"

static const struct {
    const char *name;
    double other_column;
} KEYS[] = {{"n", 0}, {"dt", 0}, {"width", 0}, {"restitution", 0}, {"wall_restitution", 0}};

TEST(finds_only_the_exact_name) {
    assert_int_equal(names_find(NAMES(KEYS), "width"), 2);
    assert_int_equal(names_find(NAMES(KEYS), "Width"), -1);
    assert_int_equal(names_find(NAMES(KEYS), "wid"), -1);
}

TEST(suggests_the_name_behind_a_slip) {
    static const char *const SLIPS[][2] = {
        {"N", "n"},
        {"td", "dt"},
        {"with", "width"},
        {"widdth", "width"},
        {"WIDTH", "width"},
        {"rest", "restitution"},
        {"wall-restitution", "wall_restitution"},
    };
    for (size_t i = 0; i < COUNT_OF(SLIPS); i++) {
        const char *nearest = names_nearest(NAMES(KEYS), SLIPS[i][0]);
        assert_string_equal(nearest ? nearest : "nothing", SLIPS[i][1]);
    }
}

TEST(suggests_nothing_for_a_stranger) {
    char long_name[1000] = "";
    memset(long_name, 'w', sizeof long_name - 1);
    assert_null(names_nearest(NAMES(KEYS), long_name));
    assert_null(names_nearest(NAMES(KEYS), "gravity"));
    assert_null(names_nearest(NAMES(KEYS), "x"));
    assert_null(names_nearest(NAMES(KEYS), ""));
}

TEST(an_unknown_name_gets_the_nearest_or_else_all) {
    Error error;
    assert_false(names_unknown(NAMES(KEYS), "key", "with", "with", &error));
    assert_int_equal(error.code, ERROR_INVALID);
    assert_string_equal(error.field, "with");
    assert_string_equal(error.message, "unknown key \"with\"; did you mean \"width\"?");
    names_unknown(NAMES(KEYS), "key", "spin", "", &error);
    assert_string_equal(
        error.message,
        "unknown key \"spin\"; choose from n, dt, width, restitution, wall_restitution");
    names_unknown((Names){0}, "table", "spin", "", &error);
    assert_string_equal(error.message, "unknown table \"spin\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_only_the_exact_name),
        cmocka_unit_test(suggests_the_name_behind_a_slip),
        cmocka_unit_test(suggests_nothing_for_a_stranger),
        cmocka_unit_test(an_unknown_name_gets_the_nearest_or_else_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
