/* Routes each HTTP request to its handler, and serves the page, the join link, health and metrics.
 */
#pragma once

#include "server/net/connection.h"

/* Answers the request whose head has just arrived. */
void routes_serve(Connection *connection);
