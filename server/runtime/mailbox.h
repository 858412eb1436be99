/* The mailbox is the queue through which other threads run callbacks on the network thread.
 * AsyncWork uses it to bring back the result of slow work. */
#pragma once

#include <uv.h>

#include "base/list.h"
#include "server/runtime/workers.h"

/* A callback is embedded in the struct that it acts on, which `run` finds with CONTAINER_OF. */
typedef struct Callback {
    Link link;
    void (*run)(struct Callback *callback);
} Callback;

typedef struct {
    uv_mutex_t lock;
    List callbacks;
    uv_rwlock_t wakeup_lock; /* Guards `wakeup` and `reader`. Posting takes it for reading. */
    void (*wakeup)(void *reader);
    void *reader;
} Mailbox;

void mailbox_init(Mailbox *mailbox);
void mailbox_destroy(Mailbox *mailbox);
/* Sets the function that wakes the mailbox's reader, or NULL. It is called on the posting
 * thread. */
void mailbox_set_wakeup(Mailbox *mailbox, void (*wakeup)(void *reader), void *reader);

/* Any thread may post. A callback must not be posted again until it has started to run. */
void mailbox_post(Mailbox *mailbox, Callback *callback);
/* Runs the callbacks that are waiting now, in the order in which they were posted. */
void mailbox_run_all(Mailbox *mailbox);

/* Work that is too slow for the network thread. It is embedded in its owner, which sets the two
 * functions. */
typedef struct AsyncWork {
    void (*work)(struct AsyncWork *work); /* Runs on a worker thread. */
    void (*done)(struct AsyncWork *work); /* Runs afterwards, on the network thread. */

    Job job;
    Callback callback;
    Mailbox *mailbox;
} AsyncWork;

void async_work_start(Mailbox *mailbox, Workers *workers, AsyncWork *work);
