/* Commands from a connection, WebSocket or POST, to its table, and their replies back. */
#pragma once

#include "server/net/connection.h"

/* Takes the command in `connection->inbound`. */
void commands_submit(Connection *connection);
/* Answers, in its turn, a command that could not be gathered. */
void commands_refuse(Connection *connection, const Error *error);
/* Counts and logs a refusal. For one that is answered by other means than the above. */
void record_refusal(const Connection *connection, const Error *error);
