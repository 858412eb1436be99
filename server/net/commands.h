/* Receives commands over a WebSocket or by POST, and sends their replies. Most go to the
 * connection's table; the server itself answers `auth`, `tables`, `sync` and `time`. */
#pragma once

#include "server/net/http.h"

/* Takes the next part of a WebSocket message, and submits the command once it is whole. */
void commands_receive(Connection *connection, const void *bytes, size_t size);
/* Serves POST /api/command. */
bool commands_post(Connection *connection, Error *error);
