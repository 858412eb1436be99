/* Being a subscriber, over a WebSocket or a streamed response: a seat, a hello, and a feed for as
 * long as the role allows. */
#pragma once

#include "server/net/http.h"

/* Finds the table that the connection's query names. */
bool subscription_find_table(Connection *connection, Error *error);
/* After a change of tokens: works out the role again, and greets anew if it differs. */
void subscription_update_role(Connection *connection);

/* The life of a WebSocket, an event a function. */
/* Decides on an upgrade. If it is refused, the refusal has been written. */
bool subscription_accept_websocket(Connection *connection);
void subscription_open_websocket(Connection *connection);
bool subscription_open_stream(Connection *connection, const Head *head, Error *error);
