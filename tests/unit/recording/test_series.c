#include <string.h>

#include "base/memory.h"
#include "recording/series.h"
#include "support/check.h"

static void finished_files_sort_before_the_live_one(void **unused) {
    (void)unused;
    static const char *const NAMES[][2] = {
        {"/a.b/log.jsonl", "/a.b/log.000012.jsonl"},
        {"log.jsonl.zst", "log.000012.jsonl.zst"},
        {"log.zst", "log.000012.zst"},
        {"day.2.jsonl", "day.2.000012.jsonl"},
        {"/a.b/log", "/a.b/000012.log"},
    };
    Buffer name = {0};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        series_name(NAMES[i][0], 12, &name);
        assert_string_equal(name.data, NAMES[i][1]);
        assert_true(strcmp(name.data, NAMES[i][0]) < 0);
    }
    buffer_free(&name);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(finished_files_sort_before_the_live_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
