/* Whom to drop when memory or sockets run short. */
#pragma once

#include "server/net/server.h"

/* While unread text overdraws its share of the budget, drops the reader who has kept the most of it
 * waiting for the longest. */
void drop_slow_readers(Server *server);
/* Drops the oldest connection that only waits for its client, if there is one: it has not finished
 * its request, or has been answered. Its socket is free after the next turn of the loop. */
bool drop_idle_connection(Server *server);
