#include "base/file.h"
#include "base/memory.h"
#include "support/check.h"

typedef struct {
    const char *bytes;
    size_t size;
    const char *expected;
} Case;

#define BYTES(literal) (literal), sizeof(literal) - 1

TEST(every_encoding_gives_the_same_text) {
    static const Case CASES[] = {
        {BYTES("x é\n€"), "x é\n€"},
        {BYTES("\xef\xbb\xbfx é\r\n€"), "x é\n€"},
        {BYTES("x \xe9\r\x80\x1a"), "x é\n€"},
        {BYTES("\xff\xfex\0 \0\xe9\0\r\0\n\0\xac\x20"), "x é\n€"},
        {BYTES("x\0 \0\xe9\0\n\0\xac\x20"), "x é\n€"},
        {BYTES("\xfe\xff\0x\0 \0\xe9\0\n\x20\xac"), "x é\n€"},
        {BYTES("\0x\0 \0\xe9\0\n\x20\xac"), "x é\n€"},
        {BYTES("\xff\xfe\0\0x\0\0\0"), "x"},
        {BYTES("\0\0\xfe\xff\0\0\0x"), "x"},
        {BYTES("\0\x4e\x03\x74\n\0x\0"), "一球\nx"},
        {BYTES("\x4e\0\x74\x03\0\n\0x"), "一球\nx"},
        {BYTES("\xef\xbb\xbf"), ""},
        {BYTES(""), ""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Buffer text = {0};
        Error error;
        assert_true(file_decode_text(CASES[i].bytes, CASES[i].size, &text, &error));
        assert_string_equal(text.data, CASES[i].expected);
        buffer_free(&text);
    }
}

TEST(what_is_not_text_is_refused) {
    static const Case CASES[] = {
        {BYTES("PK\3\4x"), "workbook"},
        {BYTES("\x1f\x8b\x08\0\0\0"), "compressed"},
        {BYTES("\x28\xb5\x2f\xfd\0"), "compressed"},
        {BYTES("x,y\n1,2\0\n3,4"), "not text"},
        {BYTES("\xff\xfex\0\n\0y"), "line 2: this is not text in UTF-16LE"},
        {BYTES("\xef\xbb\xbfx\n\n\xe9"), "line 3: this is not text in UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Buffer text = {0};
        Error error;
        assert_false(file_decode_text(CASES[i].bytes, CASES[i].size, &text, &error));
        assert_contains(error.message, CASES[i].expected);
        buffer_free(&text);
    }
}

TEST(base64_is_read_whole_or_refused) {
    static const char *const CASES[][2] = {
        {"", ""},           {"eA==", "x"},        {"eCx5", "x,y"},
        {"eC\r\nw", "x,"},  {"+/8=", "\xfb\xff"}, {"e", NULL},
        {"eA==eA==", NULL}, {"data:,eA", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Buffer bytes = {0};
        assert_int_equal(buffer_add_from_base64(CASES[i][0], &bytes), CASES[i][1] != NULL);
        if (CASES[i][1]) assert_string_equal(bytes.data, CASES[i][1]);
        buffer_free(&bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_the_same_text),
        cmocka_unit_test(what_is_not_text_is_refused),
        cmocka_unit_test(base64_is_read_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
