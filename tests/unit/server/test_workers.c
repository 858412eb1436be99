#include <uv.h>

#include "server/runtime/workers.h"
#include "support/check.h"

enum { JOBS = 12 };

typedef struct {
    Job job;
    uv_barrier_t *meeting;
    uv_sem_t *ran;
    int runs, finishes;
} Counter;

static void count_finish(Job *job) { CONTAINER_OF(job, Counter, job)->finishes++; }

static uint64_t meet_the_others(Job *job) {
    Counter *counter = CONTAINER_OF(job, Counter, job);
    uv_barrier_wait(counter->meeting);
    return ++counter->runs < 50 ? clock_now_ns() + 1000 : JOB_FINISHED;
}

TEST(no_job_waits_for_another) {
    uv_barrier_t meeting;
    uv_barrier_init(&meeting, JOBS);
    Workers *workers = workers_create();
    Counter counters[JOBS];
    for (int i = 0; i < JOBS; i++) {
        counters[i] =
            (Counter){{.run = meet_the_others, .finish = count_finish}, .meeting = &meeting};
        workers_add(workers, &counters[i].job);
    }
    workers_destroy(workers);
    for (int i = 0; i < JOBS; i++) {
        assert_int_equal(counters[i].runs, 50);
        assert_int_equal(counters[i].finishes, 1);
    }
    uv_barrier_destroy(&meeting);
}

static uint64_t sleep_until_woken(Job *job) {
    Counter *counter = CONTAINER_OF(job, Counter, job);
    uv_sem_post(counter->ran);
    return ++counter->runs < 1000 ? NEVER : JOB_FINISHED;
}

TEST(a_waking_is_never_lost) {
    uv_sem_t ran;
    uv_sem_init(&ran, 0);
    Workers *workers = workers_create();
    Counter counter = {{.run = sleep_until_woken, .finish = count_finish}, .ran = &ran};
    workers_add(workers, &counter.job);
    for (int i = 0; i < 1000; i++) {
        uv_sem_wait(&ran);
        workers_wake(workers, &counter.job);
    }
    workers_destroy(workers);
    assert_int_equal(counter.runs, 1000);
    uv_sem_destroy(&ran);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_job_waits_for_another),
        cmocka_unit_test(a_waking_is_never_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
