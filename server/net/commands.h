/* Commands from a connection, WebSocket or POST, to its table, and their replies back. */
#pragma once

#include "server/net/http.h"

void commands_receive(Connection *connection, const void *bytes, size_t size);
bool commands_post(Connection *connection, const Head *head, Error *error);
