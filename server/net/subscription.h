/* Being a subscriber, over a WebSocket or a streamed response: a seat, a hello, and a feed for as
 * long as the role allows. */
#pragma once

#include "server/net/connection.h"

/* Finds the table that the connection's query names. */
bool subscription_find_table(Connection *connection, Error *error);
/* Also makes sure that the table can give the feed. */
bool subscription_find_feed(Connection *connection, Error *error);
/* Takes one of the site's places for subscribers. */
bool subscription_claim_slot(Connection *connection, Error *error);
/* Says hello and, if the role may watch, follows the table. */
void subscription_start(Connection *connection);
/* After a change of tokens: works out the role again, and greets anew if it differs. */
void subscription_update_role(Connection *connection);
