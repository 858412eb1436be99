#include "core/pool.h"

#include <sys/resource.h>
#include <unistd.h>
#include <uv.h>

#include "base/memory.h"

enum { MAX_WORKERS = 1024, STACK_SIZE = 1 << 20 };
/* Beside a busy table, a background worker gets a quarter of the core: a logger must not starve. */
enum { BACKGROUND_WORKERS = 2, BACKGROUND_NICENESS = 5 };

/* While a worker is busy, a job that falls due is left to it for this long. Most jobs take
 * microseconds, and waking another thread for each would cost more than they do. */
#define GRACE_NS (NS_PER_MS / 2)

/* Of the idle workers one, the leader, sleeps until the next deadline. The followers sleep until
 * they are needed to take its place. */
struct Pool {
    uv_mutex_t lock;
    uv_cond_t leader_bell, follower_bell;
    List jobs;
    bool background, has_leader, closing;
    uint64_t leader_due_ns;
    size_t busy, followers, starting, worker_count;
    uv_thread_t workers[MAX_WORKERS];
};

static void work(void *argument);

static Job *earliest(const Pool *pool) {
    Job *best = NULL;
    LIST_EACH(link, &pool->jobs) {
        Job *job = CONTAINER_OF(link, Job, link);
        if (!job->running && job->due_ns < (best ? best->due_ns : NEVER)) best = job;
    }
    return best;
}

/* Makes sure that some worker will be awake at `due_ns`. */
static void cover(Pool *pool, uint64_t due_ns) {
    if (pool->has_leader) {
        if (due_ns < pool->leader_due_ns) uv_cond_signal(&pool->leader_bell);
    } else if (pool->followers > 0) {
        uv_cond_signal(&pool->follower_bell);
    } else if (pool->starting == 0 &&
               pool->worker_count < (pool->background ? BACKGROUND_WORKERS : MAX_WORKERS)) {
        uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_SIZE};
        /* If the system has no thread to give, the job waits for a worker to come free. */
        if (uv_thread_create_ex(&pool->workers[pool->worker_count], &options, work, pool) == 0) {
            pool->worker_count++;
            pool->starting++;
        }
    }
}

static void run_job(Pool *pool, Job *job, uint64_t now_ns) {
    job->running = true;
    job->began_ns = now_ns;
    job->due_ns = NEVER;
    const Job *next = earliest(pool);
    if (next) cover(pool, next->due_ns + GRACE_NS);

    pool->busy++;
    uv_mutex_unlock(&pool->lock);
    uint64_t due_ns = job->run(job);
    uv_mutex_lock(&pool->lock);
    pool->busy--;

    if (due_ns == JOB_FINISHED) {
        list_remove(&pool->jobs, &job->link);
        uv_mutex_unlock(&pool->lock);
        job->finish(job);
        uv_mutex_lock(&pool->lock);
        return;
    }
    job->running = false;
    if (due_ns < job->due_ns) job->due_ns = due_ns; /* Unless it was woken meanwhile. */
}

static void rest(Pool *pool, uint64_t due_ns, uint64_t now_ns) {
    if (pool->has_leader) {
        cover(pool, due_ns);
        pool->followers++;
        uv_cond_wait(&pool->follower_bell, &pool->lock);
        pool->followers--;
        return;
    }
    pool->has_leader = true;
    pool->leader_due_ns = due_ns;
    if (due_ns == NEVER) {
        uv_cond_wait(&pool->leader_bell, &pool->lock);
    } else {
        uv_cond_timedwait(&pool->leader_bell, &pool->lock, due_ns - now_ns);
    }
    pool->has_leader = false;
}

static void wake_all(Pool *pool) {
    uv_cond_broadcast(&pool->leader_bell);
    uv_cond_broadcast(&pool->follower_bell);
}

static void work(void *argument) {
    Pool *pool = argument;
    /* On Linux a thread has a niceness of its own. */
    if (pool->background) setpriority(PRIO_PROCESS, (id_t)gettid(), BACKGROUND_NICENESS);
    uv_mutex_lock(&pool->lock);
    pool->starting--;
    while (!pool->closing || pool->jobs.first) {
        Job *job = earliest(pool);
        uint64_t now_ns = clock_now_ns();
        uint64_t due_ns = job ? job->due_ns + (pool->busy > 0 ? GRACE_NS : 0) : NEVER;
        if (job && due_ns <= now_ns) {
            run_job(pool, job, now_ns);
        } else {
            rest(pool, due_ns, now_ns);
        }
    }
    wake_all(pool);
    uv_mutex_unlock(&pool->lock);
}

Pool *pool_create(void) {
    Pool *pool = NEW(Pool);
    uv_mutex_init(&pool->lock);
    uv_cond_init(&pool->leader_bell);
    uv_cond_init(&pool->follower_bell);
    return pool;
}

Pool *pool_create_background(void) {
    Pool *pool = pool_create();
    pool->background = true;
    return pool;
}

void pool_destroy(Pool *pool) {
    if (!pool) return;
    uv_mutex_lock(&pool->lock);
    pool->closing = true;
    wake_all(pool);
    for (size_t i = 0; i < pool->worker_count; i++) {
        uv_mutex_unlock(&pool->lock);
        uv_thread_join(&pool->workers[i]);
        uv_mutex_lock(&pool->lock);
    }
    uv_mutex_unlock(&pool->lock);
    uv_cond_destroy(&pool->leader_bell);
    uv_cond_destroy(&pool->follower_bell);
    uv_mutex_destroy(&pool->lock);
    free(pool);
}

void pool_add(Pool *pool, Job *job) {
    uv_mutex_lock(&pool->lock);
    job->running = false;
    job->due_ns = 0;
    list_append(&pool->jobs, &job->link);
    cover(pool, 0);
    uv_mutex_unlock(&pool->lock);
}

void pool_wake(Pool *pool, Job *job) {
    uv_mutex_lock(&pool->lock);
    job->due_ns = 0;
    if (!job->running) cover(pool, 0);
    uv_mutex_unlock(&pool->lock);
}

uint64_t pool_longest_run_ns(Pool *pool) {
    uv_mutex_lock(&pool->lock);
    uint64_t now_ns = clock_now_ns(), earliest_ns = now_ns;
    LIST_EACH(link, &pool->jobs) {
        const Job *job = CONTAINER_OF(link, Job, link);
        if (job->running && job->began_ns < earliest_ns) earliest_ns = job->began_ns;
    }
    uv_mutex_unlock(&pool->lock);
    return now_ns - earliest_ns;
}
