#pragma once

#include "server/runtime/access.h"
#include "server/runtime/budget.h"

/* How long a client has to finish a request, to read more, or to show a token that it needs. */
#define CLIENT_TIMEOUT_NS (30 * NS_PER_S)

/* A message of up to this size is parsed on the network thread, and claims no memory while it is
 * being received. */
enum { SHORT_MESSAGE_BYTES = 16384 };

/* The request body or WebSocket message that is being received. */
typedef struct {
    Buffer text;
    Claim memory;
    uint64_t deadline_ns; /* While it holds a claim, more of it must arrive by this time. */
    bool oversized;       /* It has been refused, and the rest of it is being discarded. */
} Inbound;

/* Fails if a sender with `role` may not send a message of `size` bytes. */
bool inbound_check_size(const Config *config, Role role, uint64_t size, Error *error);
/* Checks the message after `added` bytes were appended to its text. The current body, chunk or
 * frame has `remaining` more to come. The check fails only once, when the message passes its limit
 * or finds no memory. After that `oversized` is set, and each call discards what has arrived. */
bool inbound_check(Inbound *inbound, const Config *config, Role role, size_t added,
                   uint64_t remaining, Error *error);
/* Passes the message's claim to the caller, who takes its text too. */
Claim inbound_take_memory(Inbound *inbound);
void inbound_discard(Inbound *inbound);
/* Postpones a deadline by a second for each 1,000 bytes received, but to no later than
 * CLIENT_TIMEOUT_NS from now. A sender who is slower than that therefore runs out of time. */
uint64_t inbound_extend_deadline(uint64_t deadline_ns, size_t size);
