/* What each HTTP path does. */
#pragma once

#include "server/net/connection.h"

/* Answers the request whose head has arrived. */
void routes_serve(Connection *connection);
