#include "core/services.h"

static uint64_t run_errand(Job *job) {
    Errand *errand = CONTAINER_OF(job, Errand, job);
    errand->work(errand);
    return JOB_FINISHED;
}

static void finish_errand(Job *job) {
    Errand *errand = CONTAINER_OF(job, Errand, job);
    mailbox_post(errand->mailbox, &errand->letter);
}

static void open_errand(Letter *letter) {
    Errand *errand = CONTAINER_OF(letter, Errand, letter);
    errand->done(errand);
}

void errand_start(const Services *services, Pool *pool, Errand *errand) {
    errand->job = (Job){.run = run_errand, .finish = finish_errand};
    errand->letter.open = open_errand;
    errand->mailbox = services->mailbox;
    pool_add(pool, &errand->job);
}
