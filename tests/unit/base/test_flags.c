#include "support/check.h"

#include "base/buffer.h"
#include "base/flags.h"
#include "base/memory.h"

static const Flag FLAGS[] = {
    {"--port", "PORT", "Where to listen"},
    {"--paused", NULL, "Start paused"},
    {"--help", NULL, "Show this"},
};

#define ARGUMENTS(...) ((char *[]){__VA_ARGS__, NULL})

/* `expected` has "flag(value)" for each flag and "(word)" for each word, then any error. */
static void check_reading(char **arguments, const char *expected) {
    FlagReader reader = {.flags = FLAGS, .count = COUNT_OF(FLAGS), .rest = arguments};
    Buffer got = {0};
    Error error;
    const char *value;
    int index;
    while ((index = flags_next(&reader, &value, &error)) != FLAG_END && index != FLAG_ERROR) {
        buffer_printf(&got, "%s(%s)", index == FLAG_WORD ? "" : FLAGS[index].name, value);
    }
    buffer_add_text(&got, index == FLAG_ERROR ? error.message : "");
    assert_string_equal(got.data, expected);
    buffer_free(&got);
}

TEST(reads_flags_values_and_words_in_order) {
    check_reading(ARGUMENTS("run", "--port", "80", "--paused", "gas", "--port=a=b", "-h"),
                  "(run)--port(80)--paused()(gas)--port(a=b)--help()");
    check_reading(ARGUMENTS("--port=", "--port", ""), "--port()--port()");
}

TEST(negative_numbers_and_a_lone_dash_are_not_flags) {
    check_reading(ARGUMENTS("-1", "-.5", "-", "--port", "-1"), "(-1)(-.5)(-)--port(-1)");
}

TEST(everything_after_two_dashes_is_a_word) {
    check_reading(ARGUMENTS("--", "--paused", "--", "-h"), "(--paused)(--)(-h)");
    check_reading(ARGUMENTS("--"), "");
}

TEST(a_missing_or_unwanted_value_names_the_flag) {
    check_reading(ARGUMENTS("--port"), "--port needs a value: --port PORT");
    check_reading(ARGUMENTS("--port", "--paused"), "--port needs a value: --port PORT");
    check_reading(ARGUMENTS("--paused=no"), "--paused takes no value");
}

TEST(slips_and_abbreviations_are_refused_with_advice) {
    check_reading(ARGUMENTS("--prot=80"), "unknown flag \"--prot\"; did you mean \"--port\"?");
    check_reading(ARGUMENTS("--pau"), "unknown flag \"--pau\"; did you mean \"--paused\"?");
    check_reading(ARGUMENTS("-x"), "unknown flag \"-x\"; choose from --port, --paused, --help");
}

TEST(help_lines_up) {
    char text[256] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    flags_print(out, FLAGS, 2);
    fclose(out);
    assert_string_equal(text, "  --port PORT                Where to listen\n"
                              "  --paused                   Start paused\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_flags_values_and_words_in_order),
        cmocka_unit_test(negative_numbers_and_a_lone_dash_are_not_flags),
        cmocka_unit_test(everything_after_two_dashes_is_a_word),
        cmocka_unit_test(a_missing_or_unwanted_value_names_the_flag),
        cmocka_unit_test(slips_and_abbreviations_are_refused_with_advice),
        cmocka_unit_test(help_lines_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
