#include "server/runtime/services.h"

static uint64_t run_async(Job *job) {
    AsyncWork *async = CONTAINER_OF(job, AsyncWork, job);
    async->work(async);
    return JOB_FINISHED;
}

static void finish_async(Job *job) {
    AsyncWork *async = CONTAINER_OF(job, AsyncWork, job);
    mailbox_post(async->mailbox, &async->callback);
}

static void open_async(Callback *callback) {
    AsyncWork *async = CONTAINER_OF(callback, AsyncWork, callback);
    async->done(async);
}

void async_work_start(const Services *services, Workers *workers, AsyncWork *async) {
    async->job = (Job){.run = run_async, .finish = finish_async};
    async->callback.run = open_async;
    async->mailbox = services->mailbox;
    workers_add(workers, &async->job);
}
