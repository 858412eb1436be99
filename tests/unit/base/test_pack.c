#include "base/buffer.h"
#include "support/check.h"

static void flip(unsigned char *bytes, size_t bit) { bytes[bit / 8] ^= 1U << bit % 8; }

TEST(no_two_flipped_bits_cancel_in_a_checksum) {
    unsigned char bytes[] = "four words of eight bytes, and a rest";
    const char *text = (const char *)bytes;
    uint64_t sound = pack_checksum(text, sizeof bytes);
    for (size_t first = 0; first < 8 * sizeof bytes; first++) {
        flip(bytes, first);
        assert_int_not_equal(pack_checksum(text, sizeof bytes), sound);
        for (size_t second = 0; second < first; second++) {
            flip(bytes, second);
            assert_int_not_equal(pack_checksum(text, sizeof bytes), sound);
            flip(bytes, second);
        }
        flip(bytes, first);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_two_flipped_bits_cancel_in_a_checksum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
