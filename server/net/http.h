/* Takes an HTTP request on a connection, and writes the response. A connection carries only one
 * request, because libwebsockets mishandles requests that follow each other closely. */
#pragma once

#include "server/net/connection.h"

#define JSON_TYPE "application/json"

/* Reads the request's head, and gives the connection its peer, origin, token, role and body. It
 * fails, and logs why, if head_read() does or the token is wrong. */
bool http_read_head(Connection *connection, Head *head, Error *error);
/* Arranges for `on_body` to be called once the whole body is in `connection->inbound`, which may be
 * at once. It fails if the announced body is too large. */
bool http_await_body(Connection *connection, void (*on_body)(Connection *), Error *error);
void http_receive(Connection *connection, const char *bytes, size_t size);

/* These three send a whole response and end the connection. http_respond() takes the reference to
 * `body`, and http_respond_json() takes the bytes of a buffer from message_begin(). */
void http_respond(Connection *connection, int status, const char *type, Message *body);
void http_respond_json(Connection *connection, int status, Buffer *body);
void http_refuse(Connection *connection, const Error *error);
/* Is like http_respond(), but the lines in `headers` replace the usual ones for caching and content
 * security. A 304 describes `body` without sending it. */
void http_respond_file(Connection *connection, int status, const char *type, const char *headers,
                       Message *body);
/* These two answer a browser's preflight request and a wrong method. `allowed` lists the methods
 * that the path takes. */
void http_respond_options(Connection *connection, const char *allowed);
void http_refuse_method(Connection *connection, const Head *request, const char *allowed);
/* Refuses a WebSocket upgrade, whose refusal must be written before its callback returns. */
void http_refuse_now(Connection *connection, const Error *error);

/* Sends the head of a response of JSON lines that has no end. */
void http_begin_stream(Connection *connection);
