/* Taking an HTTP request's body, and answering. A connection carries one request: libwebsockets
 * mishandles requests that follow each other closely. */
#pragma once

#include "server/net/connection.h"

#define JSON_TYPE "application/json"

/* Reads the request's head, and gives the connection its peer, origin, token, role and body. It
 * fails, and logs why, if head_read() does or the token is wrong. */
bool http_read_head(Connection *connection, Head *head, Error *error);
/* Has `on_body` called once the body is whole in `connection->inbound`. */
bool http_await_body(Connection *connection, const Head *head, void (*on_body)(Connection *),
                     Error *error);
void http_receive(Connection *connection, const char *bytes, size_t size);

/* Each sends a whole response and ends the connection. The first takes `body`'s reference; the
 * second, the bytes of a buffer from message_begin(). */
void http_respond(Connection *connection, int status, const char *type, Message *body);
void http_respond_json(Connection *connection, int status, Buffer *body);
void http_refuse(Connection *connection, const Error *error);
/* `allowed` lists the methods that the path takes. The first answers a browser's preflight. */
void http_respond_options(Connection *connection, const char *allowed);
void http_refuse_method(Connection *connection, const Head *request, const char *allowed);
/* For an upgrade, whose refusal must be written before its callback returns. */
void http_refuse_now(Connection *connection, const Error *error);

/* Sends the head of a response that has no end. */
void http_begin_stream(Connection *connection, const char *type);
