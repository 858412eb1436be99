#include "support/check.h"

#include <errno.h>

#include "base/json.h"

static const Range COUNT = {.min = 0, .max = 1000000, .whole = true};
static const Range POSITIVE = {.min = 0, .max = 1e12, .above = true};
static const Range FRACTION = {.min = 0, .max = 1};

static cJSON *parse(const char *text) {
    Error error;
    cJSON *json = json_parse(text, strlen(text), &error);
    if (!json) fail_msg("%s: %s", text, error.message);
    return json;
}

/* Frees `json`. */
static void check_written(cJSON *json, const char *expected) {
    Buffer out = {0};
    json_write(&out, json);
    assert_string_equal(out.data, expected);
    buffer_free(&out);
    cJSON_Delete(json);
}

static void check_broken(const char *text, const char *cause) {
    Error error;
    if (json_parse(text, strlen(text), &error)) fail_msg("%s was accepted", text);
    assert_int_equal(error.code, ERROR_INVALID);
    assert_contains(error.message, cause);
}

static Error number_error(const char *text, Range range) {
    Error error = {0};
    double value;
    cJSON *json = parse(text);
    assert_false(json_number(json, "n", range, &value, &error));
    assert_string_equal(error.field, "n");
    cJSON_Delete(json);
    return error;
}

TEST(writes_back_what_it_read_with_exact_numbers) {
    static const char *const TEXTS[] = {
        "{\"a\":[1,0.30000000000000004,-2e-300,true,false,null],\"b\":{},\"c\":[]}",
        "\"quote \\\" slash \\\\ café /* ' # ], \\u001b\"",
        "\"\\\\u0000\"",
        "[1e999,-1e999]",
        "[[[[[[[[[[[[[[[[0]]]]]]]]]]]]]]]]",
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) check_written(parse(TEXTS[i]), TEXTS[i]);
}

TEST(takes_a_byte_order_mark_and_white_space) {
    check_written(parse("\xef\xbb\xbf {\r\n\t\"a\" : 1 }\r\n"), "{\"a\":1}");
}

TEST(takes_every_form_of_json_number) {
    check_written(parse("[0,-0,0.05,-0.5,100,1.05,1e05,1E-02,0e0,1.5e+01]"),
                  "[0,0,0.05,-0.5,100,1.05,100000,0.01,0,15]");
}

TEST(says_why_text_is_not_json) {
    check_broken("", "got nothing");
    check_broken(" \n", "got nothing");
    check_broken("{\"a\":1", "ends too soon");
    check_broken("\"a\\", "ends too soon");
    check_broken("{} {}", "more text follows");
    check_broken("[1,]", "a comma before");
    check_broken("{'a':1}", "double quotes");
    check_broken("{“a”:1}", "double quotes");
    check_broken("{} // why", "no comments");
    check_broken("\"a\nb\"", "control character");
    check_broken("\"a\\u0000b\"", "\\u0000");
    check_broken("\"\xff\"", "not UTF-8");
    check_broken("[NaN]", "unexpected text");
    check_broken("[[[[[[[[[[[[[[[[[0]]]]]]]]]]]]]]]]]", "16 levels");
    check_broken("{\n  \"a\": oops\n}", "line 2, column 8");
}

TEST(a_malformed_escape_does_not_cut_a_string_short) {
    check_broken("\"pause\\uZZZZ and more\"", "four hex digits");
    check_broken("\"\\u12\"", "four hex digits");
    check_written(parse("\"\\u00e9\\ud83c\\uDFB1\""), "\"é🎱\"");
}

TEST(never_reads_past_the_given_size) {
    const char text[] = "{\"a\":[\"\\u00e9é\\\\\",-1.5e3,true]}";
    for (size_t size = 1; size < sizeof text; size++) {
        char *part = memcpy(memory_zeroed(size, 1), text, size); /* No terminator. */
        Error error;
        cJSON *json = json_parse(part, size, &error);
        assert_int_equal(json != NULL, size == sizeof text - 1);
        cJSON_Delete(json);
        free(part);
    }
}

TEST(a_lazy_list_gives_its_items_one_at_a_time) {
    const char *text = "{\"scene\":{\"balls\": [ {\"x\":[1]} ,\n2,\"]\" ] ,\"n\":3},\"balls\":[ ]}";
    Error error;
    for (int lazy = 0; lazy < 2; lazy++) {
        cJSON *json = json_parse_lazy(text, strlen(text), lazy ? "balls" : NULL, &error);
        const cJSON *list = json_get(json_get(json, "scene"), "balls"), *item;
        assert_int_equal(list->child == NULL, lazy);
        Buffer out = {0};
        JsonItems items = json_items(list);
        while (json_items_next(&items, &item, &error) && item) json_write(&out, item);
        assert_string_equal(out.data, "{\"x\":[1]}2\"]\"");
        items = json_items(json_get(json, "balls"));
        assert_true(json_items_next(&items, &item, &error));
        assert_null(item);
        buffer_free(&out);
        cJSON_Delete(json);
    }
}

TEST(lazy_parsing_gives_the_same_verdict_after_any_change_of_one_character) {
    const char text[] = "{\"a\":{\"balls\":[{\"x\":1},\n [2], 3]},\"balls\":[],\"b\":{}} ";
    for (size_t i = 0; i < sizeof text - 1; i++) {
        for (const char *c = "{}[]\",: 1x"; *c; c++) {
            char *changed = memcpy(memory_zeroed(sizeof text - 1, 1), text, sizeof text - 1);
            changed[i] = *c;
            Error whole_error = {0}, lazy_error = {0};
            cJSON *whole = json_parse(changed, sizeof text - 1, &whole_error);
            cJSON *lazy = json_parse_lazy(changed, sizeof text - 1, "balls", &lazy_error);
            assert_int_equal(whole != NULL, lazy != NULL);
            assert_string_equal(whole_error.message, lazy_error.message);
            cJSON_Delete(whole);
            cJSON_Delete(lazy);
            free(changed);
        }
    }
}

static int allocations_left;

static void *allocate_until_none_are_left(size_t size) {
    if (allocations_left-- > 0) return malloc(size);
    errno = ENOMEM;
    return NULL;
}

TEST(a_lack_of_memory_is_not_called_broken_json) {
    const char *text = "{\"a\":\"b\",\"balls\":[{\"x\":1},2]}";
    cJSON_InitHooks(&(cJSON_Hooks){allocate_until_none_are_left, free});
    for (int lazy = 0; lazy < 2; lazy++) {
        cJSON *json = NULL;
        for (int allowed = 0; !json; allowed++) {
            Error error;
            allocations_left = allowed;
            json = json_parse_lazy(text, strlen(text), lazy ? "balls" : NULL, &error);
            if (!json) assert_string_equal(error.message, "out of memory while reading JSON");
        }
        cJSON_Delete(json);
    }
    cJSON_InitHooks(NULL);
}

TEST(sorts_members_by_key_and_refuses_strays) {
    static const char *const KEYS[] = {"width", "height", "n"};
    static const char *const BAD[][3] = {
        {"{\"widht\":1}", "widht", "did you mean \"width\"?"},
        {"{\"N\":1}", "N", "unknown key \"N\""},
        {"{\"n\":1,\"n\":2}", "n", "n is given twice"},
        {"[1]", "scene", "scene must be a JSON object, got a list"},
    };
    const cJSON *members[COUNT_OF(KEYS)];
    Error error;
    cJSON *json = parse("{\"n\":3,\"width\":4}");
    assert_true(json_members(json, "scene", NAMES(KEYS), members, &error));
    assert_ptr_equal(members[0], json_get(json, "width"));
    assert_null(members[1]);
    assert_ptr_equal(members[2], json_get(json, "n"));
    cJSON_Delete(json);

    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        json = parse(BAD[i][0]);
        assert_false(json_members(json, "scene", NAMES(KEYS), members, &error));
        assert_string_equal(error.field, BAD[i][1]);
        assert_contains(error.message, BAD[i][2]);
        cJSON_Delete(json);
    }
}

TEST(a_bad_number_names_the_range_and_what_came) {
    assert_string_equal(number_error("2.5", COUNT).message,
                        "n must be a whole number from 0 to 1000000, got 2.5");
    assert_string_equal(number_error("0", POSITIVE).message,
                        "n must be a number above 0 and at most 1e+12, got 0");
    assert_string_equal(number_error("\"1\"", FRACTION).message,
                        "n must be a number from 0 to 1, got \"1\"");
    assert_contains(number_error("1e999", POSITIVE).message, "too large to hold");
}

TEST(a_range_includes_its_ends_and_nothing_beyond) {
    Error error;
    assert_true(range_check(FRACTION, 0, "e", &error));
    assert_true(range_check(FRACTION, 1, "e", &error));
    assert_false(range_check(FRACTION, nextafter(1, 2), "e", &error));
    assert_false(range_check(FRACTION, nextafter(0, -1), "e", &error));
    assert_false(range_check(FRACTION, NAN, "e", &error));
}

TEST(strict_readers_take_only_their_own_type) {
    cJSON *json = parse("{\"on\":true,\"name\":\"abcd\",\"zero\":-0}");
    Error error;
    bool on = false;
    char name[5];
    double zero = 1;
    assert_true(json_bool(json_get(json, "on"), "on", &on, &error) && on);
    assert_false(json_bool(json_get(json, "zero"), "zero", &on, &error));
    assert_true(json_number(json_get(json, "zero"), "zero", COUNT, &zero, &error));
    assert_true(zero == 0 && !signbit(zero));
    assert_true(json_string(json_get(json, "name"), "name", name, sizeof name, &error));
    assert_string_equal(name, "abcd");
    assert_false(json_string(json_get(json, "name"), "name", name, 4, &error));
    assert_string_equal(error.message, "name must be at most 3 bytes long, got 4");
    assert_false(json_string(NULL, "name", name, sizeof name, &error));
    assert_string_equal(error.message, "name is missing: it must be a string");
    cJSON_Delete(json);
}

TEST(lenient_readers_fall_back) {
    cJSON *json = parse("{\"t\":2,\"type\":\"state\",\"huge\":1e999}");
    assert_exactly(json_get_number(json, "t", -1), 2);
    assert_exactly(json_get_number(json, "T", -1), -1);
    assert_exactly(json_get_number(json, "type", -1), -1);
    assert_exactly(json_get_number(json, "huge", -1), -1);
    assert_exactly(json_get_number(NULL, "t", -1), -1);
    assert_string_equal(json_get_string(json, "type", "?"), "state");
    assert_string_equal(json_get_string(json, "t", "?"), "?");
    cJSON_Delete(json);
}

TEST(an_assignment_is_a_number_json_or_else_a_string) {
    static const char *const GOOD[] = {"n=1",        "dt=.5", "seed=random", "mass=null",
                                       "balls=[{}]", "a=b=c", "name=\"7\"",  "n=20"};
    static const char *const BAD[] = {"n", "=1", "name=\xff", "balls=[{"};
    cJSON *object = cJSON_CreateObject();
    Error error;
    for (size_t i = 0; i < COUNT_OF(GOOD); i++) assert_true(json_assign(object, GOOD[i], &error));
    for (size_t i = 0; i < COUNT_OF(BAD); i++) assert_false(json_assign(object, BAD[i], &error));
    check_written(object, "{\"dt\":0.5,\"seed\":\"random\",\"mass\":null,\"balls\":[{}],"
                          "\"a\":\"b=c\",\"name\":\"7\",\"n\":20}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_back_what_it_read_with_exact_numbers),
        cmocka_unit_test(takes_a_byte_order_mark_and_white_space),
        cmocka_unit_test(takes_every_form_of_json_number),
        cmocka_unit_test(says_why_text_is_not_json),
        cmocka_unit_test(a_malformed_escape_does_not_cut_a_string_short),
        cmocka_unit_test(never_reads_past_the_given_size),
        cmocka_unit_test(a_lazy_list_gives_its_items_one_at_a_time),
        cmocka_unit_test(lazy_parsing_gives_the_same_verdict_after_any_change_of_one_character),
        cmocka_unit_test(a_lack_of_memory_is_not_called_broken_json),
        cmocka_unit_test(sorts_members_by_key_and_refuses_strays),
        cmocka_unit_test(a_bad_number_names_the_range_and_what_came),
        cmocka_unit_test(a_range_includes_its_ends_and_nothing_beyond),
        cmocka_unit_test(strict_readers_take_only_their_own_type),
        cmocka_unit_test(lenient_readers_fall_back),
        cmocka_unit_test(an_assignment_is_a_number_json_or_else_a_string),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
