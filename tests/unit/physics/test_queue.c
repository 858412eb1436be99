#include "support/check.h"

#include "physics/queue.h"
#include "physics/random.h"

enum { BALLS = 200 };

TEST(the_first_event_is_right_through_bursts_and_lulls) {
    Random random = random_seeded(1);
    Queue *queue = queue_create(BALLS);
    Event events[BALLS];
    for (uint32_t ball = 0; ball < BALLS; ball++) events[ball] = (Event){INFINITY, ball, NOTHING};

    const double waits[] = {1, 0, 1e-12, 1e3, 1e-6, 1e9};
    double now = 0;
    uint32_t ball = 0;
    for (int step = 0; step < 60000; step++) {
        double wait = step % 50 ? waits[step / 10000] * random_uniform(&random) : INFINITY;
        events[ball] = (Event){now + wait, ball, WALL_LEFT};
        queue_set(queue, events[ball], 0);

        Event expected = events[0];
        for (int i = 1; i < BALLS; i++) {
            if (event_before(events[i], expected)) expected = events[i];
        }
        Event first = queue_first(queue);
        assert_true(first.t == expected.t);
        if (first.t < INFINITY) assert_int_equal(first.ball, expected.ball);

        bool serve = step % 2 && first.t < INFINITY;
        if (serve) now = first.t;
        ball = serve ? first.ball : random_below(&random, BALLS);
    }
    queue_destroy(queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_event_is_right_through_bursts_and_lulls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
