#include "base/memory.h"
#include "server/net/http_request.h"
#include "support/check.h"

/* Reads `text` in pieces of every size, and expects the same from each. */
static void check_read(Body start, const char *text, const char *expected, bool open) {
    size_t size = strlen(text);
    for (size_t piece = 1; piece <= size; piece++) {
        Body body = start;
        Buffer out = {0};
        for (size_t at = 0; at < size; at += piece) {
            assert_true(body_read(&body, text + at, size - at < piece ? size - at : piece, &out));
        }
        assert_string_equal(out.size > 0 ? out.data : "", expected);
        assert_int_equal(body_is_open(&body), open);
        buffer_free(&out);
    }
}

TEST(a_body_ends_at_its_length) {
    check_read(body_of_length(5), "hello, and more", "hello", false);
    check_read(body_of_length(5), "hell", "hell", true);
    check_read(body_of_length(0), "more", "", false);
}

TEST(chunks_are_joined_however_they_arrive) {
    check_read(body_in_chunks(), "2\r\nab\r\n00A\r\n0\r\n\r\n56789\r\n0\r\n\r\nmore",
               "ab0\r\n\r\n56789", false);
    check_read(body_in_chunks(), "b\r\nhello there\r\n0\r\n\r\n", "hello there", false);
    check_read(body_in_chunks(), "0\r\n\r\n", "", false);
}

TEST(extensions_and_trailers_are_passed_over) {
    check_read(body_in_chunks(), "2;face=1\r\nab\r\n0;a\r\nOne: 1\r\nTwo: 2\r\n\r\n", "ab", false);
}

TEST(chunks_end_only_at_the_blank_line) {
    check_read(body_in_chunks(), "2\r\nab\r\n", "ab", true);
    check_read(body_in_chunks(), "2\r\nab\r\n0\r\n", "ab", true);
    check_read(body_in_chunks(), "2\r\nab\r\n0\r\nOne: 1\r\n", "ab", true);
}

TEST(broken_chunks_fail_and_end_the_body) {
    static const char *const BROKEN[] = {"x\r\n",
                                         "-1\r\n",
                                         "0x2\r\nab",
                                         "2\r\nabc\r\n",
                                         "10000000000000002\r\nab\r\n",
                                         "{\"cmd\":\"step\"}",
                                         "\r\n\r\n",
                                         "2\r\nab\r\n;a\r\n\r\n"};
    for (size_t i = 0; i < COUNT_OF(BROKEN); i++) {
        Body body = body_in_chunks();
        Buffer out = {0};
        assert_false(body_read(&body, BROKEN[i], strlen(BROKEN[i]), &out));
        assert_false(body_is_open(&body));
        buffer_free(&out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_ends_at_its_length),
        cmocka_unit_test(chunks_are_joined_however_they_arrive),
        cmocka_unit_test(extensions_and_trailers_are_passed_over),
        cmocka_unit_test(chunks_end_only_at_the_blank_line),
        cmocka_unit_test(broken_chunks_fail_and_end_the_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
