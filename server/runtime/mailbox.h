/* How other threads get something done on the network's thread. */
#pragma once

#include <uv.h>

#include "base/list.h"
#include "server/runtime/workers.h"

/* Lives inside whatever it is about. */
typedef struct Callback {
    Link link;
    void (*run)(struct Callback *callback);
} Callback;

typedef struct {
    uv_mutex_t lock;
    List callbacks;
    uv_rwlock_t wakeup_lock; /* For these two. Posters share it. */
    void (*wakeup)(void *reader);
    void *reader;
} Mailbox;

void mailbox_init(Mailbox *mailbox);
void mailbox_destroy(Mailbox *mailbox);
/* `ring` is called, on the poster's thread, to wake the reader. It may be NULL. */
void mailbox_set_wakeup(Mailbox *mailbox, void (*wakeup)(void *reader), void *reader);

void mailbox_post(Mailbox *mailbox, Callback *callback);
/* Opens the letters that are there now, in the order posted. */
void mailbox_run_all(Mailbox *mailbox);

/* Work too slow for the network's thread. Lives inside its owner. */
typedef struct AsyncWork {
    void (*work)(struct AsyncWork *work); /* On a worker. */
    void (*done)(struct AsyncWork *work); /* Then on the network's thread. */

    Job job;
    Callback callback;
    Mailbox *mailbox;
} AsyncWork;

void async_work_start(Mailbox *mailbox, Workers *workers, AsyncWork *work);
