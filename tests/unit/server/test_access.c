#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/runtime/access.h"
#include "support/check.h"

static const Token CONTROL = {"control"}, WATCH = {"watch"}, WRONG = {"contro"}, BLANK = {""};

/* Each test runs in a folder of its own, which is also where a generated token goes. */
static int enter_folder(void **state) {
    char *folder = *state = strdup("/tmp/carom-XXXXXX");
    return !mkdtemp(folder) || chdir(folder) || setenv("XDG_STATE_HOME", folder, 1);
}

static int leave_folder(void **state) {
    static const char *const MADE[] = {"control", "watch", "carom/token", "carom"};
    for (size_t i = 0; i < COUNT_OF(MADE); i++) remove(MADE[i]);
    int failed = chdir("/") || rmdir(*state);
    free(*state);
    return failed;
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static Access opened(Config config, bool loopback) {
    write_file("control", "control\n");
    write_file("watch", "watch\n");
    Access access;
    Error error;
    assert_true(access_open(&access, &config, loopback, &error));
    return access;
}

TEST(without_tokens_only_local_requests_control) {
    Access access = opened((Config){0}, true);
    assert_false(access.generated);
    assert_int_equal(access_role(&access, NULL, "main", true), ROLE_CONTROL);
    assert_int_equal(access_role(&access, NULL, "main", false), ROLE_WATCH);
    assert_int_equal(access_role(&access, &BLANK, "main", false), ROLE_WATCH);
}

TEST(with_a_token_being_local_counts_for_nothing) {
    Access access = opened((Config){.token_file = "control"}, true);
    Error error;
    assert_int_equal(access_role(&access, &CONTROL, "main", false), ROLE_CONTROL);
    assert_int_equal(access_role(&access, NULL, "main", true), ROLE_WATCH);
    assert_int_equal(access_role(&access, &WRONG, "main", true), ROLE_WATCH);
    assert_false(access_check_token(&access, &WRONG, &error));
    assert_false(access_check_token(&access, &BLANK, &error));
    assert_false(access_check_role(&access, NULL, ROLE_WATCH, ROLE_CONTROL, &error));
    assert_int_equal(error.code, ERROR_UNAUTHORIZED);
}

TEST(a_watch_token_leaves_strangers_no_role) {
    Access access = opened((Config){.token_file = "control", .watch_token_file = "watch"}, true);
    Error error;
    assert_int_equal(access_role(&access, &CONTROL, "main", true), ROLE_CONTROL);
    assert_int_equal(access_role(&access, &WATCH, "main", true), ROLE_WATCH);
    assert_int_equal(access_role(&access, &BLANK, "main", true), ROLE_NONE);
    assert_int_equal(access_role(&access, NULL, "main", true), ROLE_NONE);
    assert_false(access_check_role(&access, NULL, ROLE_WATCH, ROLE_CONTROL, &error));
    assert_int_equal(error.code, ERROR_FORBIDDEN);
}

TEST(off_loopback_a_token_is_made_once_for_its_owner_alone) {
    mode_t mask = umask(0);
    Access first = opened((Config){0}, false);
    umask(mask);
    struct stat status;
    assert_int_equal(stat("carom/token", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(access_role(&first, NULL, "main", true), ROLE_WATCH);

    Access second = opened((Config){0}, false);
    assert_int_equal(access_role(&second, &first.control, "main", false), ROLE_CONTROL);
    remove("carom/token");
    Access third = opened((Config){0}, false);
    assert_int_equal(access_role(&third, &first.control, "main", false), ROLE_WATCH);
}

TEST(with_nowhere_to_keep_a_token_it_does_not_open) {
    unsetenv("XDG_STATE_HOME");
    unsetenv("HOME");
    Access access;
    Error error;
    assert_false(access_open(&access, &(Config){0}, false, &error));
    assert_contains(error.message, "--token-file");
}

TEST(a_reload_takes_both_tokens_or_neither) {
    Access access = opened((Config){.token_file = "control", .watch_token_file = "watch"}, true);
    Error error;
    write_file("control", "watch");
    write_file("watch", "");
    assert_false(access_reload(&access, &error));
    assert_int_equal(access_role(&access, &WATCH, "main", true), ROLE_WATCH);
    write_file("watch", "other");
    assert_true(access_reload(&access, &error));
    assert_int_equal(access_role(&access, &WATCH, "main", true), ROLE_CONTROL);
    assert_int_equal(access_role(&access, &CONTROL, "main", true), ROLE_NONE);
}

#define IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(without_tokens_only_local_requests_control),
        IN_FOLDER(with_a_token_being_local_counts_for_nothing),
        IN_FOLDER(a_watch_token_leaves_strangers_no_role),
        IN_FOLDER(off_loopback_a_token_is_made_once_for_its_owner_alone),
        IN_FOLDER(with_nowhere_to_keep_a_token_it_does_not_open),
        IN_FOLDER(a_reload_takes_both_tokens_or_neither),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
