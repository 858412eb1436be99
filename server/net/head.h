/* Reading the head of a request, HTTP or upgrade: who asks, and for what. */
#pragma once

#include "server/net/connection.h"

typedef struct {
    const char *method;
    char path[256];
    bool expects_continue;
} Head;

/* Also gives the connection its origin, token, role and body. Refuses a foreign Host or Origin, and
 * a wrong token. */
bool head_read(Connection *connection, Head *head, Error *error);
/* Reads the parameters into the connection's query. */
bool head_read_query(Connection *connection, Error *error);
