/* Makes HTTP POSTs on a thread of its own, many at a time, over connections that it keeps. */
#pragma once

#include "base/buffer.h"
#include "base/token.h"
#include "server/runtime/mailbox.h"

typedef struct HttpPoster HttpPoster;

/* Lives inside its sender, which leaves it alone from courier_send() until `returned` is opened. */
typedef struct {
    Buffer url, body;
    Callback done;
    long status;         /* Of the answer; 0 if none came. */
    const char *failure; /* Why none came. */

    Link link;
    void *transfer;
} Post;

/* Returns parcels to `mailbox`. Every request bears `token`. */
HttpPoster *http_poster_start(Mailbox *mailbox, const Token *token, Error *error);
void http_poster_send(HttpPoster *poster, Post *post);
/* Has `letter` posted once, within 100 ms: the mailbox's reader has no timers of its own. */
void http_poster_set_timer(HttpPoster *poster, Callback *callback);
/* Abandons what is on its way. Nothing is posted after this returns. */
void http_poster_stop(HttpPoster *poster);
