/* Runs a connection on a thread of its own, decodes its messages there, and queues them for the
 * caller. So neither the network nor decoding holds up drawing. */
#pragma once

#include "lib/address.h"
#include "lib/message.h"

typedef struct Session Session;

/* `wake` is called from the session's thread when a message arrives and none was waiting. Returns
 * NULL and fills `error` on failure. */
Session *session_create(const Address *address, void (*wake)(void), Error *error);
void session_destroy(Session *session);

/* Returns the oldest queued message, which the caller then owns, or NULL. A caller that falls
 * behind misses frames, and then gets a key frame. */
Message *session_take(Session *session);
/* Works like connection_send(), but also fails on a published feed. */
bool session_send(Session *session, const char *text, Error *error);
/* Returns the server's clock in milliseconds. Until that is known it returns INFINITY, so that
 * playback does not wait for it. */
double session_now_ms(Session *session);
