#include "server/net/http_request.h"
#include "support/check.h"

TEST(a_loopback_server_answers_only_to_its_own_names) {
    static const char *const OWN[] = {"127.0.0.1:8642", "localhost",     "LOCALHOST.:1",
                                      "[::1]:80",       "app.localhost", "Lab.example:443"};
    static const char *const FOREIGN[] = {"example.org", "127.0.0.1.example.org", "notlocalhost",
                                          "localhost.example.org:8642"};
    cJSON *listed = cJSON_Parse("[\"lab.example\"]");
    Config config = {.host = "127.0.0.1", .allow_host = listed};
    Error error;
    for (size_t i = 0; i < COUNT_OF(OWN); i++) {
        assert_true(origin_check_host(&config, true, OWN[i], &error));
    }
    for (size_t i = 0; i < COUNT_OF(FOREIGN); i++) {
        assert_false(origin_check_host(&config, true, FOREIGN[i], &error));
        assert_contains(error.message, FOREIGN[i]);
        assert_true(origin_check_host(&config, false, FOREIGN[i], &error));
    }
    cJSON_Delete(listed);
}

TEST(only_the_own_origin_and_listed_ones_pass) {
    static const char *const FOREIGN[] = {"null", "http://localhost:3000", "http://localhost",
                                          "http://lab.example", "https://lab.example.org"};
    cJSON *listed = cJSON_Parse("[\"https://Lab.example:443/\"]");
    Config config = {.allow_origin = listed};
    Error error;
    assert_true(origin_check(&config, "", "localhost:8642", &error));
    assert_true(origin_check(&config, "http://localhost:8642", "localhost:8642", &error));
    assert_true(origin_check(&config, "https://lab.example", "localhost:8642", &error));
    for (size_t i = 0; i < COUNT_OF(FOREIGN); i++) {
        assert_false(origin_check(&config, FOREIGN[i], "localhost:8642", &error));
        assert_int_equal(error.code, ERROR_FORBIDDEN);
    }
    cJSON_Delete(listed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loopback_server_answers_only_to_its_own_names),
        cmocka_unit_test(only_the_own_origin_and_listed_ones_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
