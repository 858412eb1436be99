#include "server/runtime/commit_thread.h"

#include "base/clock.h"

#define RETRY_NS NS_PER_S
/* History is trimmed this often while anything is written, and else for its age alone. */
#define BUSY_TRIM_NS (NS_PER_S / 2)
#define IDLE_TRIM_NS (60 * NS_PER_S)
enum { MEMORY_BYTES = 64 << 20, DISK_BYTES = 1 << 30 };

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

static void commit(CommitThread *commit_thread, const List *writes) {
    Error error = {0};
    bool ok = journal_write(commit_thread->journal, writes, &error);
    if (!ok) error_prefix(&error, "the journal cannot be written: ");

    uv_mutex_lock(&commit_thread->lock);
    bool was_failing = commit_thread->health.failing;
    commit_thread->health.failing = !ok;
    commit_thread->health.error = error;
    uv_mutex_unlock(&commit_thread->lock);
    if (!ok && !was_failing)
        log_event(commit_thread->log, LOG_ERROR, "journal", "%s", error.message);
    if (ok && was_failing)
        log_event(commit_thread->log, LOG_INFO, "journal", "the journal can be written again");

    LIST_EACH(link, writes) {
        CommitRequest *commit = CONTAINER_OF(link, CommitRequest, write.link);
        commit->ok = ok;
        commit->error = error;
        uv_sem_post(&commit->done);
    }
}

static void trim(CommitThread *commit_thread) {
    const Config *config = commit_thread->config;
    uint64_t max_bytes = config->retain_bytes, bytes = 0;
    if (max_bytes == 0) max_bytes = config->data_dir ? DISK_BYTES : MEMORY_BYTES;
    int64_t before_ms = clock_utc_ms(clock_now_ns()) - (int64_t)config->retain_seconds * 1000;
    Error unused; /* The next write will meet the same fault, and report it. */
    if (!journal_trim(commit_thread->journal, before_ms, max_bytes, &bytes, &unused)) return;
    uv_mutex_lock(&commit_thread->lock);
    commit_thread->health.bytes = bytes;
    uv_mutex_unlock(&commit_thread->lock);
}

static void serve(void *argument) {
    CommitThread *commit_thread = argument;
    uint64_t trimmed_ns = 0;
    bool untrimmed = true;
    uv_mutex_lock(&commit_thread->lock);
    while (!commit_thread->stopping) {
        bool failing = commit_thread->health.failing;
        uint64_t rest_ns = failing ? RETRY_NS : untrimmed ? BUSY_TRIM_NS : IDLE_TRIM_NS;
        if (!commit_thread->waiting.first && trimmed_ns)
            uv_cond_timedwait(&commit_thread->wakeup, &commit_thread->lock, rest_ns);
        List writes = commit_thread->waiting;
        commit_thread->waiting = (List){0};
        uv_mutex_unlock(&commit_thread->lock);

        if (writes.first || failing) commit(commit_thread, &writes);
        untrimmed = clock_now_ns() < trimmed_ns + BUSY_TRIM_NS;
        if (!untrimmed) {
            trim(commit_thread);
            trimmed_ns = clock_now_ns();
        }
        uv_mutex_lock(&commit_thread->lock);
    }
    uv_mutex_unlock(&commit_thread->lock);
}

CommitThread *commit_thread_start(Journal *journal, const Config *config, Log *log) {
    CommitThread *commit_thread = NEW(CommitThread);
    *commit_thread = (CommitThread){.journal = journal, .config = config, .log = log};
    uv_mutex_init(&commit_thread->lock);
    uv_cond_init(&commit_thread->wakeup);
    if (uv_thread_create(&commit_thread->thread, serve, commit_thread) != 0) abort();
    return commit_thread;
}

void commit_thread_stop(CommitThread *commit_thread) {
    uv_mutex_lock(&commit_thread->lock);
    commit_thread->stopping = true;
    uv_cond_signal(&commit_thread->wakeup);
    uv_mutex_unlock(&commit_thread->lock);
    uv_thread_join(&commit_thread->thread);
    uv_cond_destroy(&commit_thread->wakeup);
    uv_mutex_destroy(&commit_thread->lock);
    free(commit_thread);
}

void commit_thread_submit(CommitThread *commit_thread, CommitRequest *commit) {
    uv_mutex_lock(&commit_thread->lock);
    list_append(&commit_thread->waiting, &commit->write.link);
    uv_cond_signal(&commit_thread->wakeup);
    uv_mutex_unlock(&commit_thread->lock);
}

CommitThreadHealth commit_thread_health(CommitThread *commit_thread) {
    uv_mutex_lock(&commit_thread->lock);
    CommitThreadHealth health = commit_thread->health;
    uv_mutex_unlock(&commit_thread->lock);
    return health;
}
