#include "server/runtime/commit_thread.h"

#include <assert.h>

#include "base/clock.h"

#define RETRY_NS NS_PER_S
/* History is trimmed at most this often while the journal is being written. */
#define BUSY_TRIM_NS (NS_PER_S / 2)
/* An idle journal is trimmed this often, because its history still ages. */
#define IDLE_TRIM_NS (60 * NS_PER_S)
enum { DEFAULT_BYTES_IN_MEMORY = 64 << 20, DEFAULT_BYTES_ON_DISK = 1 << 30 };

struct CommitThread {
    Journal *journal;
    const Config *config;
    Log *log;
    uv_thread_t thread;

    uv_mutex_t lock;
    uv_cond_t wakeup;
    List waiting;
    bool stopping;
    CommitThreadHealth health;
};

static void commit(CommitThread *self, const List *writes) {
    Error error = {0};
    bool ok = journal_write(self->journal, writes, &error);
    if (!ok) error_prefix(&error, "the journal cannot be written: ");

    uv_mutex_lock(&self->lock);
    bool was_failing = self->health.failing;
    self->health.failing = !ok;
    self->health.error = error;
    uv_mutex_unlock(&self->lock);
    if (!ok && !was_failing) log_event(self->log, LOG_ERROR, "journal", "%s", error.message);
    if (ok && was_failing)
        log_event(self->log, LOG_INFO, "journal", "the journal can be written again");

    LIST_EACH(link, writes) {
        CommitRequest *request = CONTAINER_OF(link, CommitRequest, write.link);
        request->ok = ok;
        request->error = error;
        uv_sem_post(&request->done);
    }
}

static void trim(CommitThread *self) {
    const Config *config = self->config;
    uint64_t max_bytes = config->retain_bytes, bytes = 0;
    if (max_bytes == 0)
        max_bytes = config->data_dir ? DEFAULT_BYTES_ON_DISK : DEFAULT_BYTES_IN_MEMORY;
    int64_t before_ms = clock_utc_ms(clock_now_ns()) - (int64_t)config->retain_seconds * 1000;
    Error unused; /* The next write will meet the same fault, and report it. */
    if (!journal_trim(self->journal, before_ms, max_bytes, &bytes, &unused)) return;
    uv_mutex_lock(&self->lock);
    self->health.bytes = bytes;
    uv_mutex_unlock(&self->lock);
}

static void run_thread(void *argument) {
    CommitThread *self = argument;
    uint64_t trimmed_ns = 0;
    bool trim_pending = true;
    uv_mutex_lock(&self->lock);
    while (!self->stopping) {
        bool failing = self->health.failing;
        uint64_t wait_ns = failing ? RETRY_NS : trim_pending ? BUSY_TRIM_NS : IDLE_TRIM_NS;
        if (!self->waiting.first && trimmed_ns)
            uv_cond_timedwait(&self->wakeup, &self->lock, wait_ns);
        List writes = self->waiting;
        self->waiting = (List){0};
        uv_mutex_unlock(&self->lock);

        if (writes.first || failing) commit(self, &writes);
        trim_pending = clock_now_ns() < trimmed_ns + BUSY_TRIM_NS;
        if (!trim_pending) {
            trim(self);
            trimmed_ns = clock_now_ns();
        }
        uv_mutex_lock(&self->lock);
    }
    uv_mutex_unlock(&self->lock);
}

CommitThread *commit_thread_start(Journal *journal, const Config *config, Log *log) {
    CommitThread *self = NEW(CommitThread);
    *self = (CommitThread){.journal = journal, .config = config, .log = log};
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->wakeup);
    if (uv_thread_create(&self->thread, run_thread, self) != 0) abort();
    return self;
}

void commit_thread_stop(CommitThread *self) {
    uv_mutex_lock(&self->lock);
    assert(!self->waiting.first);
    self->stopping = true;
    uv_cond_signal(&self->wakeup);
    uv_mutex_unlock(&self->lock);
    uv_thread_join(&self->thread);
    uv_cond_destroy(&self->wakeup);
    uv_mutex_destroy(&self->lock);
    free(self);
}

void commit_thread_submit(CommitThread *self, CommitRequest *request) {
    uv_mutex_lock(&self->lock);
    assert(!self->stopping);
    list_append(&self->waiting, &request->write.link);
    uv_cond_signal(&self->wakeup);
    uv_mutex_unlock(&self->lock);
}

CommitThreadHealth commit_thread_health(CommitThread *self) {
    uv_mutex_lock(&self->lock);
    CommitThreadHealth health = self->health;
    uv_mutex_unlock(&self->lock);
    return health;
}
