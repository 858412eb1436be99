/* The life of a WebSocket, an event a function. */
#pragma once

#include "server/net/connection.h"

/* Decides on an upgrade. If it is refused, the refusal has been written. */
bool websocket_admit(Connection *connection);
void websocket_open(Connection *connection);
void websocket_receive(Connection *connection, const void *bytes, size_t size);
