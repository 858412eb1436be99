#include <stdatomic.h>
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

typedef struct {
    Job job;
    atomic_bool computes;
    uv_sem_t began, woken;
} LongJob;

static uint64_t compute_then_wait(Job *job) {
    LongJob *self = CONTAINER_OF(job, LongJob, job);
    uv_sem_post(&self->began);
    while (self->computes) {
    }
    uv_sem_wait(&self->woken);
    return JOB_FINISHED;
}

static void ignore_finish(Job *job) { (void)job; }

#define STUCK_NS (50 * NS_PER_MS)

TEST(a_job_is_stuck_if_it_waits_or_computes_beyond_its_allowance) {
    LongJob job = {{.run = compute_then_wait, .finish = ignore_finish}, .computes = true};
    uv_sem_init(&job.began, 0);
    uv_sem_init(&job.woken, 0);
    Workers *workers = workers_create();
    workers_add(workers, &job.job);
    uv_sem_wait(&job.began);
    while (workers_stuck_ns(workers, 0) < STUCK_NS) uv_sleep(1);
    while (workers_stuck_ns(workers, NEVER) > 0) uv_sleep(1);
    job.computes = false;
    while (workers_job_stuck_ns(workers, &job.job, NEVER) < STUCK_NS) uv_sleep(1);
    uv_sem_post(&job.woken);
    while (workers_stuck_ns(workers, NEVER) > 0) uv_sleep(1);
    workers_destroy(workers);
    assert_int_equal(uv_sem_trywait(&job.woken), UV_EAGAIN);
    uv_sem_destroy(&job.began);
    uv_sem_destroy(&job.woken);
}

static atomic_int jobs_begun;

static uint64_t run_until_all_have_begun(Job *job) {
    if (CONTAINER_OF(job, Counter, job)->runs++ == 0) jobs_begun++;
    return jobs_begun < JOBS ? 0 : JOB_FINISHED;
}

TEST(jobs_take_turns_when_there_are_too_few_workers) {
    Workers *workers = workers_create_background();
    Counter counters[JOBS];
    for (int i = 0; i < JOBS; i++) {
        counters[i] = (Counter){.job = {.run = run_until_all_have_begun, .finish = count_finish}};
        workers_add(workers, &counters[i].job);
    }
    workers_destroy(workers);
    for (int i = 0; i < JOBS; i++) assert_int_equal(counters[i].finishes, 1);
}

static uint64_t wait_for_post(Job *job) {
    uv_sem_wait(CONTAINER_OF(job, Counter, job)->ran);
    return JOB_FINISHED;
}

static uint64_t post_twice(Job *job) {
    for (int i = 0; i < 2; i++) uv_sem_post(CONTAINER_OF(job, Counter, job)->ran);
    return JOB_FINISHED;
}

/* If the two serial jobs took both workers, the job that they wait for would never run. */
TEST(serial_jobs_leave_a_background_worker_free) {
    uv_sem_t ran;
    uv_sem_init(&ran, 0);
    Workers *workers = workers_create_background();
    Counter counters[] = {
        {{.run = wait_for_post, .finish = count_finish, .serial = true}, .ran = &ran},
        {{.run = wait_for_post, .finish = count_finish, .serial = true}, .ran = &ran},
        {{.run = post_twice, .finish = count_finish}, .ran = &ran}};
    for (int i = 0; i < 3; i++) workers_add(workers, &counters[i].job);
    workers_destroy(workers);
    for (int i = 0; i < 3; i++) assert_int_equal(counters[i].finishes, 1);
    uv_sem_destroy(&ran);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_job_waits_for_another),
        cmocka_unit_test(a_waking_is_never_lost),
        cmocka_unit_test(a_job_is_stuck_if_it_waits_or_computes_beyond_its_allowance),
        cmocka_unit_test(jobs_take_turns_when_there_are_too_few_workers),
        cmocka_unit_test(serial_jobs_leave_a_background_worker_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
