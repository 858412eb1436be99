#include "base/memory.h"
#include "lib/address.h"
#include "support/check.h"

TEST(an_address_leads_to_its_websocket) {
    static const struct {
        const char *url;
        struct {
            const char *host;
            int port;
            const char *authority, *target;
        } address;
    } CASES[] = {
        {"http://127.0.0.1:8642/", {"127.0.0.1", 8642, "127.0.0.1:8642", "/ws"}},
        {"localhost:9", {"localhost", 9, "localhost:9", "/ws"}},
        {"HTTP://pool.test", {"pool.test", 80, "pool.test", "/ws"}},
        {"http://[::1]:65535/", {"::1", 65535, "[::1]:65535", "/ws"}},
        {"http://[::1]", {"::1", 80, "[::1]", "/ws"}},
        {"http://h/a/carom/", {"h", 80, "h", "/a/carom/ws"}},
        {"http://h/news", {"h", 80, "h", "/news/ws"}},
        {"https://h", {"h", 443, "h", "/ws"}},
        {"127.1:080/a/../b%2f?&a=%2f+&", {"127.1", 80, "127.1:080", "/a/../b%2f/ws?a=%2f+"}},
        {"wss://h:1/ws?hz=5&table=b#token=t", {"h", 1, "h:1", "/ws?table=b&hz=5"}},
        {"ws://h:1/ws", {"h", 1, "h:1", "/ws"}},
        {"http://h?table=main#private", {"h", 80, "h", "/ws?table=main"}},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Address address;
        Error error;
        assert_true(address_parse(CASES[i].url, &address, &error));
        assert_string_equal(address.host, CASES[i].address.host);
        assert_int_equal(address.port, CASES[i].address.port);
        assert_string_equal(address.authority, CASES[i].address.authority);
        Buffer target = {0};
        address_write_target(&address, "ws", &target);
        assert_string_equal(target.data, CASES[i].address.target);
        buffer_free(&target);
    }
}

static void assert_refused(const char *url, const char *cause) {
    Address address;
    Error error;
    assert_false(address_parse(url, &address, &error));
    assert_contains(error.message, cause);
}

TEST(a_bad_address_is_refused_with_its_cause) {
    assert_refused("", "needs a host");
    assert_refused("http://:80/", "needs a host");
    assert_refused("ftp://h/", "must start with http://");
    assert_refused("http://h:0/", "port");
    assert_refused("http://h:65536/", "port");
    assert_refused("http://h:/", "port");
    assert_refused("http://h:80x/", "port");
    assert_refused("http://[::1]80/", "port");
    assert_refused("http://h:+80/", "port");
    assert_refused("http://[::1]@80/", "port");
    assert_refused("http:///h", "needs a host");
    assert_refused("http://%68/", "needs a host");
    assert_refused("http://[fe80::1%25lo]/", "brackets must hold");
    assert_refused("http://[pool]:0/", "brackets must hold");
    assert_refused("http://::1:80/", "needs brackets");
    assert_refused("http://[::1/", "brackets must hold");
    assert_refused("http://me@h/", "user name");
    assert_refused("http://h/\r\nX: 1", "no spaces");
}

TEST(a_long_address_is_refused_and_not_cut) {
    char url[1000] = {0};
    memset(url, 'a', sizeof url - 1);
    assert_refused(url, "too long");
    url[1] = '/';
    assert_refused(url, "too long");
}

TEST(a_link_gives_its_token_and_an_error_never_quotes_it) {
    Address address;
    Error error;
    assert_true(address_parse("https://h/#x=1&token=a%26b%2", &address, &error));
    assert_string_equal(address.token.text, "a&b%2");
    const char *bad[] = {"http://h:0/#token=secret", "http://h/?token=secret",
                         "http://me:secret@h/", "http://h/?table=A#token=secret"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(address_parse(bad[i], &address, &error));
        assert_null(strstr(error.message, "secret"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_leads_to_its_websocket),
        cmocka_unit_test(a_bad_address_is_refused_with_its_cause),
        cmocka_unit_test(a_long_address_is_refused_and_not_cut),
        cmocka_unit_test(a_link_gives_its_token_and_an_error_never_quotes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
