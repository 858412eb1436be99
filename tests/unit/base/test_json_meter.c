#include "support/check.h"

#include <stdio.h>

#include "base/json_meter.h"

/* The text arrives one byte at a time. */
static void check_measure(const char *text, uint64_t listed, uint64_t items) {
    JsonMeter meter = {0};
    for (const char *c = text; *c; c++) json_meter_add(&meter, "balls", c, 1);
    assert_int_equal(meter.size, strlen(text));
    assert_int_equal(meter.listed, listed);
    assert_int_equal(meter.items, items);
}

TEST(counts_the_bytes_and_items_of_lazy_lists) {
    check_measure("{\"balls\":[{\"x\":1,\"y\":[2,3]},4],\"n\":[5,6]}", 20, 2);
    check_measure("{\"scene\":{\"balls\" :\n[1]},\"set\":{\"balls\":[2]}}", 4, 2);
    check_measure("{\"a\":\"[\\\\\",\"balls\":[\"\\\"],\"]}", 7, 1);
}

TEST(counts_no_list_that_becomes_a_tree) {
    check_measure("[{\"balls\":[1]}]", 0, 0);
    check_measure("{\"balls\":{\"a\":[1]}}", 0, 0);
    check_measure("{\"balls \":[1],\"ball\":[1],\"xballs\":[1],\"\\\"balls\":[1]}", 0, 0);
    check_measure("{\"a\":\"balls\",\"b\":[1]}", 0, 0);
}

TEST(counts_only_the_start_of_a_long_item) {
    char text[4096];
    snprintf(text, sizeof text, "{\"balls\":[[1,%2000d],2]}", 0);
    check_measure(text, JSON_LISTED_ITEM_BYTES + 2, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_the_bytes_and_items_of_lazy_lists),
        cmocka_unit_test(counts_no_list_that_becomes_a_tree),
        cmocka_unit_test(counts_only_the_start_of_a_long_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
