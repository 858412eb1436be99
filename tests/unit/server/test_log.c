#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "server/runtime/log.h"
#include "support/check.h"

static uint64_t time_ns = NS_PER_S;
static uint64_t read_time(void) { return time_ns; }

TEST(a_flood_is_counted_and_hides_no_other_event) {
    char *text = NULL;
    size_t size = 0, lines = 0;
    FILE *out = open_memstream(&text, &size);
    Log *log = log_create(out, LOG_TEXT, read_time);
    for (int i = 0; i < 1000; i++) log_event(log, LOG_WARNING, "noise", "a\nb\x1b[2J");
    log_event(log, LOG_ERROR, "other", "still seen");
    time_ns += NS_PER_S;
    log_event(log, LOG_WARNING, "noise", "again");
    log_destroy(log);
    fclose(out);

    for (size_t i = 0; i < size; i++) lines += text[i] == '\n';
    assert_int_equal(lines, 22);
    assert_contains(text, "Z warning noise: a?b?[2J\n");
    assert_contains(text, "error other: still seen\n");
    assert_contains(text, "again (980 more like this were not logged)");
    free(text);
}

TEST(a_full_pipe_is_not_waited_for_and_the_loss_is_told) {
    enum { EVENTS = 5000 };
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    FILE *out = fdopen(ends[1], "w");
    setvbuf(out, NULL, _IONBF, 0);
    Log *log = log_create(out, LOG_JSON, read_time);
    for (int i = 0; i < EVENTS; i++, time_ns += NS_PER_S) log_event(log, LOG_INFO, "a", "%700d", i);

    int written = 0;
    for (char byte; read(ends[0], &byte, 1) == 1;) written += byte == '\n';
    log_event(log, LOG_INFO, "a", "say \"hi\"");
    char text[256] = "", expected[128];
    assert_true(read(ends[0], text, sizeof text - 1) > 0);
    snprintf(expected, sizeof expected, "\"message\":\"say \\\"hi\\\"\",\"dropped\":%d}\n",
             EVENTS - written);
    assert_contains(text, expected);
    log_destroy(log);
    fclose(out);
    close(ends[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flood_is_counted_and_hides_no_other_event),
        cmocka_unit_test(a_full_pipe_is_not_waited_for_and_the_loss_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
