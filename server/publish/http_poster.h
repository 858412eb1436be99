/* Sends HTTP POST requests from a thread of its own, many at a time, over persistent
 * connections. */
#pragma once

#include "base/buffer.h"
#include "base/token.h"
#include "server/runtime/mailbox.h"

typedef struct HttpPoster HttpPoster;

/* One request. It is embedded in its sender, which must leave it alone from http_poster_send()
 * until `done` runs. */
typedef struct {
    Buffer url, body;
    Callback done;
    long status;         /* The HTTP status, or 0 if no response came. */
    const char *failure; /* Why no response came. */

    Link link; /* The fields from here on are private to the poster. */
    void *transfer;
} Post;

/* Each request carries `token`, and its `done` is posted to `mailbox`. Returns NULL on failure. */
HttpPoster *http_poster_start(Mailbox *mailbox, const Token *token, Error *error);
void http_poster_send(HttpPoster *poster, Post *post);
/* Posts `callback` once, within 100 ms. It is here because the mailbox's reader has no timers. */
void http_poster_set_timer(HttpPoster *poster, Callback *callback);
/* Abandons unfinished requests and frees the poster. Nothing reaches the mailbox afterwards. */
void http_poster_stop(HttpPoster *poster);
