/* Gathering a message or a request's body, within the size that the sender's role allows. */
#pragma once

#include "net/connection.h"

/* Fails if a message of `size` bytes would be too large. */
bool inbound_check_size(const Connection *connection, uint64_t size, Error *error);
/* Call after adding to `connection->inbound`. Fails once, when the message passes its limit; what
 * follows is discarded, and `connection->oversized` is set. */
bool inbound_check(Connection *connection, Error *error);
