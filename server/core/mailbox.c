#include "core/mailbox.h"

void mailbox_init(Mailbox *mailbox) {
    *mailbox = (Mailbox){0};
    uv_mutex_init(&mailbox->lock);
}

void mailbox_destroy(Mailbox *mailbox) { uv_mutex_destroy(&mailbox->lock); }

void mailbox_set_bell(Mailbox *mailbox, void (*ring)(void *reader), void *reader) {
    uv_mutex_lock(&mailbox->lock);
    mailbox->ring = ring;
    mailbox->reader = reader;
    if (ring && mailbox->letters.first) ring(reader);
    uv_mutex_unlock(&mailbox->lock);
}

void mailbox_post(Mailbox *mailbox, Letter *letter) {
    uv_mutex_lock(&mailbox->lock);
    list_append(&mailbox->letters, &letter->link);
    if (mailbox->letters.count == 1 && mailbox->ring) mailbox->ring(mailbox->reader);
    uv_mutex_unlock(&mailbox->lock);
}

void mailbox_open_all(Mailbox *mailbox) {
    uv_mutex_lock(&mailbox->lock);
    List letters = mailbox->letters;
    mailbox->letters = (List){0};
    uv_mutex_unlock(&mailbox->lock);
    LIST_EACH(link, &letters) {
        Letter *letter = OWNER(link, Letter, link);
        letter->open(letter);
    }
}
