#include "server/runtime/mailbox.h"

#include <assert.h>

void mailbox_init(Mailbox *mailbox) {
    *mailbox = (Mailbox){0};
    uv_mutex_init(&mailbox->lock);
    uv_rwlock_init(&mailbox->wakeup_lock);
}

void mailbox_destroy(Mailbox *mailbox) {
    uv_mutex_destroy(&mailbox->lock);
    uv_rwlock_destroy(&mailbox->wakeup_lock);
}

void mailbox_set_wakeup(Mailbox *mailbox, void (*wakeup)(void *reader), void *reader) {
    uv_rwlock_wrlock(&mailbox->wakeup_lock);
    mailbox->wakeup = wakeup;
    mailbox->reader = reader;
    uv_rwlock_wrunlock(&mailbox->wakeup_lock);
    if (wakeup) wakeup(reader); /* Callbacks may be waiting already. */
}

void mailbox_post(Mailbox *mailbox, Callback *callback) {
    assert(callback->run);
    uv_mutex_lock(&mailbox->lock);
    list_append(&mailbox->callbacks, &callback->link);
    bool first = mailbox->callbacks.count == 1;
    uv_mutex_unlock(&mailbox->lock);
    if (!first) return;
    /* Waking the reader may make this thread lose its core, and on a busy machine a background
     * worker waits long to get it back. So it must not hold `lock`, which every table needs. */
    uv_rwlock_rdlock(&mailbox->wakeup_lock);
    if (mailbox->wakeup) mailbox->wakeup(mailbox->reader);
    uv_rwlock_rdunlock(&mailbox->wakeup_lock);
}

void mailbox_run_all(Mailbox *mailbox) {
    uv_mutex_lock(&mailbox->lock);
    List callbacks = mailbox->callbacks;
    mailbox->callbacks = (List){0};
    uv_mutex_unlock(&mailbox->lock);
    LIST_EACH(link, &callbacks) {
        Callback *callback = CONTAINER_OF(link, Callback, link);
        callback->run(callback);
    }
}

static uint64_t run_work(Job *job) {
    AsyncWork *self = CONTAINER_OF(job, AsyncWork, job);
    self->work(self);
    return JOB_FINISHED;
}

static void post_done(Job *job) {
    AsyncWork *self = CONTAINER_OF(job, AsyncWork, job);
    mailbox_post(self->mailbox, &self->callback);
}

static void call_done(Callback *callback) {
    AsyncWork *self = CONTAINER_OF(callback, AsyncWork, callback);
    self->done(self);
}

void async_work_start(Mailbox *mailbox, Workers *workers, AsyncWork *work) {
    work->job = (Job){.run = run_work, .finish = post_done};
    work->callback.run = call_done;
    work->mailbox = mailbox;
    workers_add(workers, &work->job);
}
