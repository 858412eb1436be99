/* The routes that make, fork and remove the table which the connection's query names. Each answers
 * later, unless it fails. */
#pragma once

#include "server/net/connection.h"

bool table_routes_put(Connection *connection, Error *error);
bool table_routes_delete(Connection *connection, Error *error);
