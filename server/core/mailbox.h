/* How other threads get something done on the network's thread. */
#pragma once

#include <uv.h>

#include "base/list.h"

/* Lives inside whatever it is about. */
typedef struct Letter {
    Link link;
    void (*open)(struct Letter *letter);
} Letter;

typedef struct {
    uv_mutex_t lock;
    List letters;
    uv_rwlock_t bell_lock; /* For these two. Posters share it. */
    void (*ring)(void *reader);
    void *reader;
} Mailbox;

void mailbox_init(Mailbox *mailbox);
void mailbox_destroy(Mailbox *mailbox);
/* `ring` is called, on the poster's thread, to wake the reader. It may be NULL. */
void mailbox_set_bell(Mailbox *mailbox, void (*ring)(void *reader), void *reader);

void mailbox_post(Mailbox *mailbox, Letter *letter);
/* Opens the letters that are there now, in the order posted. */
void mailbox_open_all(Mailbox *mailbox);
