/* Subscribes a client to a table over a WebSocket or a streamed HTTP response. A subscriber takes
 * one of the server's slots, is sent a hello, and follows a feed for as long as its role allows. */
#pragma once

#include "server/net/connection.h"

/* Sets `connection->channel` to the table that the connection's query names. */
bool subscription_find_table(Connection *connection, Error *error);
/* Calls `serve` once the query's table has a state, which is at once unless it is being restored.
 * The request is refused if `serve` fails, the table is damaged, or the wait is too long. */
bool subscription_await_table(Connection *connection, bool (*serve)(Connection *, Error *),
                              Error *error);
/* Works out the role again after a token or the table has changed. If it differs, a subscriber is
 * sent a new hello, and its feed starts or stops. */
void subscription_update_role(Connection *connection);

/* Fails if the server has no slot left for this client. */
bool subscription_check_room(const Connection *connection, Error *error);
/* Decides whether to accept a WebSocket upgrade. If not, it has written the refusal. */
bool subscription_accept_websocket(Connection *connection);
/* Starts the subscription once the WebSocket is established. */
void subscription_open_websocket(Connection *connection);
/* Serves GET /api/feed. */
bool subscription_open_stream(Connection *connection, Error *error);
