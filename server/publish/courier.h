/* Makes HTTP POSTs on a thread of its own, many at a time, over connections that it keeps. */
#pragma once

#include "base/buffer.h"
#include "base/token.h"
#include "core/mailbox.h"

typedef struct Courier Courier;

/* Lives inside its sender, which leaves it alone from courier_send() until `returned` is opened. */
typedef struct {
    Buffer url, body;
    Letter returned;
    long status;       /* Of the answer; 0 if none came. */
    const char *fault; /* Why none came. */

    Link link;
    void *transfer;
} Parcel;

/* Returns parcels to `mailbox`. Every request bears `token`. */
Courier *courier_start(Mailbox *mailbox, const Token *token, Error *error);
void courier_send(Courier *courier, Parcel *parcel);
/* Has `letter` posted once, within 100 ms: the mailbox's reader has no timers of its own. */
void courier_remind(Courier *courier, Letter *letter);
/* Abandons what is on its way. Nothing is posted after this returns. */
void courier_stop(Courier *courier);
