/* Gathering a message or a request's body, within the size that the sender's role allows. */
#pragma once

#include "server/net/connection.h"

/* Up to here a message is read on the network's thread, and claims no memory while it is gathered.
 */
enum { SHORT_MESSAGE_BYTES = 16384 };

/* Fails if a message of `size` bytes would be too large. */
bool inbound_check_size(const Connection *connection, uint64_t size, Error *error);
/* Call after adding `added` bytes to `connection->inbound`. Fails once, when the message passes its
 * limit or finds no memory; what follows is discarded, and `connection->oversized` is set. */
bool inbound_check(Connection *connection, size_t added, Error *error);
/* Gives up the claim of the message, to whoever takes its bytes. */
Claim inbound_take_memory(Connection *connection);
void inbound_discard(Connection *connection);

/* A deadline, put off by the time that `size` bytes have earned. So a trickle runs out of time. */
uint64_t inbound_extend_deadline(uint64_t deadline_ns, size_t size);
