#include "core/archive.h"

#include "base/clock.h"

#define RETRY_NS NS_PER_S
/* History is trimmed this often while anything is written, and else for its age alone. */
#define BUSY_TRIM_NS (NS_PER_S / 2)
#define IDLE_TRIM_NS (60 * NS_PER_S)
enum { MEMORY_BYTES = 64 << 20, DISK_BYTES = 1 << 30 };

struct Archive {
    Journal *journal;
    const Config *config;
    Log *log;
    uv_thread_t thread;

    uv_mutex_t lock;
    uv_cond_t bell;
    List waiting;
    bool stopping;
    ArchiveHealth health;
};

static void commit(Archive *archive, const List *writes) {
    Error error = {0};
    bool ok = journal_write(archive->journal, writes, &error);
    if (!ok) error_prefix(&error, "the journal cannot be written: ");

    uv_mutex_lock(&archive->lock);
    bool was_failing = archive->health.failing;
    archive->health.failing = !ok;
    archive->health.error = error;
    uv_mutex_unlock(&archive->lock);
    if (!ok && !was_failing) log_event(archive->log, LOG_ERROR, "journal", "%s", error.message);
    if (ok && was_failing)
        log_event(archive->log, LOG_INFO, "journal", "the journal can be written again");

    LIST_EACH(link, writes) {
        Deposit *deposit = CONTAINER_OF(link, Deposit, write.link);
        deposit->ok = ok;
        deposit->error = error;
        uv_sem_post(&deposit->done);
    }
}

static void trim(Archive *archive) {
    const Config *config = archive->config;
    uint64_t max_bytes = config->retain_bytes, bytes = 0;
    if (max_bytes == 0) max_bytes = config->data_dir ? DISK_BYTES : MEMORY_BYTES;
    int64_t before_ms = clock_utc_ms(clock_now_ns()) - (int64_t)config->retain_seconds * 1000;
    Error unused; /* The next write will meet the same fault, and report it. */
    if (!journal_trim(archive->journal, before_ms, max_bytes, &bytes, &unused)) return;
    uv_mutex_lock(&archive->lock);
    archive->health.bytes = bytes;
    uv_mutex_unlock(&archive->lock);
}

static void serve(void *argument) {
    Archive *archive = argument;
    uint64_t trimmed_ns = 0;
    bool untrimmed = true;
    uv_mutex_lock(&archive->lock);
    while (!archive->stopping) {
        bool failing = archive->health.failing;
        uint64_t rest_ns = failing ? RETRY_NS : untrimmed ? BUSY_TRIM_NS : IDLE_TRIM_NS;
        if (!archive->waiting.first && trimmed_ns)
            uv_cond_timedwait(&archive->bell, &archive->lock, rest_ns);
        List writes = archive->waiting;
        archive->waiting = (List){0};
        uv_mutex_unlock(&archive->lock);

        if (writes.first || failing) commit(archive, &writes);
        untrimmed = clock_now_ns() < trimmed_ns + BUSY_TRIM_NS;
        if (!untrimmed) {
            trim(archive);
            trimmed_ns = clock_now_ns();
        }
        uv_mutex_lock(&archive->lock);
    }
    uv_mutex_unlock(&archive->lock);
}

Archive *archive_start(Journal *journal, const Config *config, Log *log) {
    Archive *archive = NEW(Archive);
    *archive = (Archive){.journal = journal, .config = config, .log = log};
    uv_mutex_init(&archive->lock);
    uv_cond_init(&archive->bell);
    if (uv_thread_create(&archive->thread, serve, archive) != 0) abort();
    return archive;
}

void archive_stop(Archive *archive) {
    uv_mutex_lock(&archive->lock);
    archive->stopping = true;
    uv_cond_signal(&archive->bell);
    uv_mutex_unlock(&archive->lock);
    uv_thread_join(&archive->thread);
    uv_cond_destroy(&archive->bell);
    uv_mutex_destroy(&archive->lock);
    free(archive);
}

void archive_deposit(Archive *archive, Deposit *deposit) {
    uv_mutex_lock(&archive->lock);
    list_append(&archive->waiting, &deposit->write.link);
    uv_cond_signal(&archive->bell);
    uv_mutex_unlock(&archive->lock);
}

ArchiveHealth archive_health(Archive *archive) {
    uv_mutex_lock(&archive->lock);
    ArchiveHealth health = archive->health;
    uv_mutex_unlock(&archive->lock);
    return health;
}
