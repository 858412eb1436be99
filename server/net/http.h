/* Reading an HTTP request's head, and answering. A connection carries one request: libwebsockets
 * mishandles requests that follow each other closely. */
#pragma once

#include "net/connection.h"

typedef struct {
    const char *method;
    char path[256], host[256], origin[256];
} HttpRequest;

/* Reads the head, and refuses a foreign Host or Origin. */
bool http_read(Connection *connection, HttpRequest *request, Error *error);

/* Each sends a whole response and ends the connection. The first takes `body`'s reference. */
void http_respond(Connection *connection, int status, const char *type, Message *body);
void http_refuse(Connection *connection, const Error *error);
/* For an upgrade, whose refusal must be written before its callback returns. */
void http_refuse_now(Connection *connection, const Error *error);
