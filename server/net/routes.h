/* The HTTP routes: the page, the tables and their states, the join link, health and metrics. */
#pragma once

#include "server/net/connection.h"

/* Answers the request whose head has just arrived. */
void routes_serve(Connection *connection);
