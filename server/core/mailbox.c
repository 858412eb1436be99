#include "core/mailbox.h"

#include <stdbool.h>

void mailbox_init(Mailbox *mailbox) {
    *mailbox = (Mailbox){0};
    uv_mutex_init(&mailbox->lock);
    uv_rwlock_init(&mailbox->bell_lock);
}

void mailbox_destroy(Mailbox *mailbox) {
    uv_mutex_destroy(&mailbox->lock);
    uv_rwlock_destroy(&mailbox->bell_lock);
}

void mailbox_set_bell(Mailbox *mailbox, void (*ring)(void *reader), void *reader) {
    uv_rwlock_wrlock(&mailbox->bell_lock);
    mailbox->ring = ring;
    mailbox->reader = reader;
    uv_rwlock_wrunlock(&mailbox->bell_lock);
    if (ring) ring(reader); /* Letters may be waiting. */
}

void mailbox_post(Mailbox *mailbox, Letter *letter) {
    uv_mutex_lock(&mailbox->lock);
    list_append(&mailbox->letters, &letter->link);
    bool first = mailbox->letters.count == 1;
    uv_mutex_unlock(&mailbox->lock);
    if (!first) return;
    /* Ringing may cost the poster its core. On a busy machine a background worker waits long to get
     * it back, so it must not hold the lock that every table needs. */
    uv_rwlock_rdlock(&mailbox->bell_lock);
    if (mailbox->ring) mailbox->ring(mailbox->reader);
    uv_rwlock_rdunlock(&mailbox->bell_lock);
}

void mailbox_open_all(Mailbox *mailbox) {
    uv_mutex_lock(&mailbox->lock);
    List letters = mailbox->letters;
    mailbox->letters = (List){0};
    uv_mutex_unlock(&mailbox->lock);
    LIST_EACH(link, &letters) {
        Letter *letter = CONTAINER_OF(link, Letter, link);
        letter->open(letter);
    }
}
