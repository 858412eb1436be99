#include "support/check.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"

TEST(reads_every_byte_up_to_the_limit) {
    static char bytes[150000];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (char)(i % 127);
    char path[] = P_tmpdir "/carom-XXXXXX";
    int descriptor = mkstemp(path);
    assert_int_equal(write(descriptor, bytes, sizeof bytes), sizeof bytes);
    close(descriptor);

    Buffer out = {0};
    Error error;
    assert_true(file_read(path, sizeof bytes, &out, &error));
    assert_int_equal(out.size, sizeof bytes);
    assert_memory_equal(out.data, bytes, sizeof bytes);
    assert_false(file_read(path, sizeof bytes - 1, &out, &error));
    assert_int_equal(error.code, ERROR_TOO_LARGE);

    unlink(path);
    assert_false(file_read(path, sizeof bytes, &out, &error));
    assert_int_equal(error.code, ERROR_NOT_FOUND);
    assert_contains(error.message, path);
    buffer_free(&out);
}

TEST(refuses_a_folder_and_an_endless_file) {
    Buffer out = {0};
    Error error;
    assert_false(file_read("/", 100, &out, &error));
    assert_string_equal(error.message, "cannot read /: Is a directory");
    assert_false(file_read("/dev/zero", 100, &out, &error));
    assert_string_equal(error.message, "/dev/zero is over the limit of 100 bytes");
    buffer_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_byte_up_to_the_limit),
        cmocka_unit_test(refuses_a_folder_and_an_endless_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
