/* A connection on a thread of its own, which also decodes, so that neither holds up the caller. */
#pragma once

#include "lib/address.h"
#include "lib/message.h"

typedef struct Session Session;

/* `wake` is called from the session's thread when a message arrives and none was waiting. Returns
 * NULL and fills `error` on failure. */
Session *session_create(const Address *address, void (*wake)(void), Error *error);
void session_destroy(Session *session);

/* The oldest waiting message, which the caller then owns, or NULL. A caller that falls behind
 * misses frames, and then gets a key frame. */
Message *session_take(Session *session);
/* As connection_send(). It also fails on a published feed. */
bool session_send(Session *session, const char *text, Error *error);
/* The server's clock in milliseconds; INFINITY until it is known, so that nothing waits for it. */
double session_now_ms(Session *session);
