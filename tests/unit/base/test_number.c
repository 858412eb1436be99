#include "support/check.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/number.h"

static int sample_count(void) { return testing_long() ? 3000000 : 30000; }

static uint64_t random_bits(unsigned short seed[3]) {
    uint64_t high = (uint32_t)jrand48(seed);
    return high << 32 | (uint32_t)jrand48(seed);
}

/* Either sign, with a full mantissa, from 2^-`spread` to 2^`spread`. */
static double random_double(unsigned short seed[3], int spread) {
    double mantissa = (double)(random_bits(seed) >> 11 | UINT64_C(1) << 52) * 0x1p-52;
    double magnitude = ldexp(mantissa, (int)(nrand48(seed) % (2 * spread)) - spread);
    return jrand48(seed) < 0 ? -magnitude : magnitude;
}

static NumberText rounded(char *(*write)(char *, double, int), double value, int precision) {
    NumberText number;
    *write(number.text, value, precision) = '\0';
    return number;
}

static int significant_digits(const char *text) {
    int seen = 0, count = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        if (*text == '.') continue;
        seen++;
        if (*text != '0') count = seen;
    }
    return count;
}

/* Whole numbers below 2^53 are written in full, so printf has no say in their length. */
static void check_exact_and_short(double value) {
    NumberText number = number_text(value);
    assert_exactly(strtod(number.text, NULL), value);
    if (fabs(value) < 0x1p53 && value == floor(value)) return;
    char reference[NUMBER_SIZE];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(reference, sizeof reference, "%.*g", digits, value);
        if (strtod(reference, NULL) == value) break;
    }
    if (significant_digits(number.text) > significant_digits(reference)) {
        fail_msg("wrote %s where %s would do", number.text, reference);
    }
}

static void check_with_neighbours(double value) {
    check_exact_and_short(nextafter(value, 0));
    check_exact_and_short(value);
    check_exact_and_short(nextafter(value, DBL_MAX));
}

TEST(writes_familiar_numbers_plainly) {
    assert_string_equal(number_text(36).text, "36");
    assert_string_equal(number_text(-0.3).text, "-0.3");
    assert_string_equal(number_text(0.001).text, "0.001");
    assert_string_equal(number_text(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(number_text(0x1p53 - 1).text, "9007199254740991");
    assert_string_equal(number_text(1e20).text, "1e+20");
}

TEST(writes_only_what_json_can_hold) {
    static const double NOT_FINITE[] = {INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < COUNT_OF(NOT_FINITE); i++) {
        assert_string_equal(number_text(NOT_FINITE[i]).text, "null");
        assert_string_equal(rounded(number_write_fixed, NOT_FINITE[i], 3).text, "null");
        assert_string_equal(rounded(number_write_significant, NOT_FINITE[i], 7).text, "null");
    }
    assert_string_equal(number_text(-0.0).text, "0");
    assert_string_equal(rounded(number_write_fixed, -1e-9, 3).text, "0");
    assert_string_equal(rounded(number_write_significant, -0.0, 7).text, "0");
}

TEST(random_doubles_read_back_in_no_more_digits_than_printf_needs) {
    unsigned short seed[3] = {1};
    for (int i = 0; i < sample_count(); i++) {
        check_exact_and_short(random_double(seed, i % 8 == 0 ? 1023 : 60));
        check_exact_and_short((double)nrand48(seed) / pow(10, i % 16));
    }
}

TEST(powers_of_two_and_ten_and_their_neighbours_read_back) {
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        check_with_neighbours(ldexp(1, exponent));
    }
    for (int exponent = -323; exponent <= 308; exponent++) check_with_neighbours(pow(10, exponent));
    check_with_neighbours(DBL_MAX);
}

TEST(counts_match_printf) {
    unsigned short seed[3] = {2};
    for (int i = 0; i < 2000; i++) {
        uint64_t value = i == 0 ? UINT64_MAX : i <= 1001 ? i - 1U : random_bits(seed) >> i % 64;
        char text[NUMBER_SIZE], expected[NUMBER_SIZE];
        *number_write_count(text, value) = '\0';
        snprintf(expected, sizeof expected, "%" PRIu64, value);
        assert_string_equal(text, expected);
    }
}

TEST(rounding_carries_and_drops_trailing_zeros) {
    assert_string_equal(rounded(number_write_fixed, 120.5, 5).text, "120.5");
    assert_string_equal(rounded(number_write_fixed, -0.0123456, 4).text, "-0.0123");
    assert_string_equal(rounded(number_write_fixed, 99.99996, 4).text, "100");
    assert_string_equal(rounded(number_write_fixed, 1234.56, -2).text, "1235");
    assert_string_equal(rounded(number_write_significant, 1234.56789, 7).text, "1234.568");
    assert_string_equal(rounded(number_write_significant, -9.99999996, 7).text, "-10");
}

TEST(fixed_is_within_half_of_the_last_place) {
    unsigned short seed[3] = {3};
    for (int i = 0; i < sample_count(); i++) {
        double value = random_double(seed, 70);
        int decimals = i % 26;
        assert_near(strtod(rounded(number_write_fixed, value, decimals).text, NULL), value,
                    0.5 * pow(10, -decimals) + 2 * DBL_EPSILON * fabs(value));
    }
}

TEST(significant_gives_that_many_digits) {
    unsigned short seed[3] = {4};
    for (int i = 0; i < sample_count(); i++) {
        double value = random_double(seed, i % 8 == 0 ? 1000 : 70);
        int digits = 1 + i % 15;
        NumberText number = rounded(number_write_significant, value, digits);
        double last_place = pow(10, floor(log10(fabs(value))) + 1 - digits);
        assert_in_range(significant_digits(number.text), 1, digits);
        assert_near(strtod(number.text, NULL), value,
                    0.5 * last_place + 2 * DBL_EPSILON * fabs(value));
    }
}

TEST(parses_finite_decimals_and_nothing_else) {
    static const struct {
        const char *text;
        double value;
    } GOOD[] = {{"-3", -3}, {".01", 0.01}, {"1.0E-4", 1e-4}, {"+2.", 2}};
    static const char *const BAD[] = {"",    " 1",  "1 ",   "1,5",   "1e",    "-",
                                      "inf", "nan", "0x10", "1e999", "1.2.3", "--1"};
    double value;
    for (size_t i = 0; i < COUNT_OF(GOOD); i++) {
        assert_true(number_parse(GOOD[i].text, &value));
        assert_exactly(value, GOOD[i].value);
    }
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        if (number_parse(BAD[i], &value)) fail_msg("\"%s\" was taken for a number", BAD[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_familiar_numbers_plainly),
        cmocka_unit_test(writes_only_what_json_can_hold),
        cmocka_unit_test(random_doubles_read_back_in_no_more_digits_than_printf_needs),
        cmocka_unit_test(powers_of_two_and_ten_and_their_neighbours_read_back),
        cmocka_unit_test(counts_match_printf),
        cmocka_unit_test(rounding_carries_and_drops_trailing_zeros),
        cmocka_unit_test(fixed_is_within_half_of_the_last_place),
        cmocka_unit_test(significant_gives_that_many_digits),
        cmocka_unit_test(parses_finite_decimals_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
