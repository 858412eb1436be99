/* The routes that read a table's past, and change nothing. The connection's channel must have a
 * state. Each answers later, unless it fails. */
#pragma once

#include "server/net/connection.h"

typedef enum { READ_STATE, READ_SCENE, READ_SNAPSHOT } ReadKind;

/* Answers with what the table was at the query's `seq` or `at`. */
bool past_get_moment(Connection *connection, ReadKind kind, Error *error);
bool past_get_history(Connection *connection, Error *error);
bool past_get_commands(Connection *connection, Error *error);
