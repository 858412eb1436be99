#include "base/file.h"
#include "base/json.h"
#include "lib/lag_control.h"
#include "support/check.h"

TEST(it_admits_what_the_shared_cases_say) {
    Buffer file = {0};
    Error error;
    assert_true(file_read(STREAM_SYNC_CASES, 1 << 20, &file, &error));
    cJSON *cases = json_parse(file.data, file.size, &error);
    assert_true(cJSON_GetArraySize(cases) > 0);
    for (const cJSON *steps = cases->child; steps; steps = steps->next) {
        StreamSync stream_sync = {0};
        for (const cJSON *step = steps->child; step; step = step->next) {
            char *text = cJSON_PrintUnformatted(step->child);
            if (stream_sync_accept(&stream_sync, text) != cJSON_IsTrue(step->child->next))
                fail_msg("%s: %s", steps->string, text);
            assert_int_equal(stream_sync.published, json_get(step->child, "serial") != NULL);
            free(text);
        }
    }
    cJSON_Delete(cases);
    buffer_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_admits_what_the_shared_cases_say)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
