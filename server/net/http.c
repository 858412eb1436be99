#include "server/net/http.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

/* We go on discarding a refused body for this long, so that its sender sees the refusal. */
#define LINGER_NS (3 * NS_PER_S)

static const char *reason_phrase(int status) {
    switch (status) {
    case 200: return "OK";
    case 201: return "Created";
    case 304: return "Not Modified";
    case 400: return "Bad Request";
    case 401: return "Unauthorized";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 409: return "Conflict";
    case 413: return "Content Too Large";
    case 429: return "Too Many Requests";
    default: return "Service Unavailable";
    }
}

/* Begins a response's head. `policies` has the headers for caching and content security. The caller
 * adds the headers that frame the body, and the blank line. */
static Buffer begin_head_with(const Connection *connection, int status, const char *type,
                              const char *policies) {
    Buffer head = message_begin();
    buffer_printf(&head,
                  "HTTP/1.1 %d %s\r\n"
                  "Content-Type: %s\r\n"
                  "Connection: close\r\n"
                  "X-Content-Type-Options: nosniff\r\n%s",
                  status, reason_phrase(status), type, policies);
    if (status == 401) buffer_add_text(&head, "WWW-Authenticate: Bearer\r\n");
    if (connection->origin) {
        buffer_printf(&head, "Access-Control-Allow-Origin: %s\r\nVary: Origin\r\n",
                      connection->origin);
    }
    return head;
}

static Buffer begin_head(const Connection *connection, int status, const char *type) {
    return begin_head_with(
        connection, status, type,
        "Cache-Control: no-store\r\n"
        "Content-Security-Policy: default-src 'self'; frame-ancestors 'self'\r\n");
}

static void finish(Connection *connection, Buffer *head, Message *body) {
    buffer_printf(head, "Content-Length: %zu\r\n\r\n", body->size);
    connection_send(connection, message_finish(head), 0);
    if (!connection->head_only && body->size > 0)
        connection_send(connection, body, 0);
    else
        message_release(body);
    connection->on_body = NULL;
    inbound_discard(&connection->inbound);
    connection_end(connection, "");
}

void http_respond(Connection *connection, int status, const char *type, Message *body) {
    Buffer head = begin_head(connection, status, type);
    finish(connection, &head, body);
}

void http_respond_file(Connection *connection, int status, const char *type, const char *headers,
                       Message *body) {
    Buffer head = begin_head_with(connection, status, type, headers);
    if (status == 304) connection->head_only = true;
    finish(connection, &head, body);
}

void http_respond_json(Connection *connection, int status, Buffer *body) {
    http_respond(connection, status, JSON_TYPE, message_finish(body));
}

void http_refuse(Connection *connection, const Error *error) {
    http_respond(connection, error_http_status(error->code), JSON_TYPE, message_refusal(error));
}

void http_respond_options(Connection *connection, const char *allowed) {
    Buffer head = begin_head(connection, 200, "text/plain");
    buffer_printf(&head,
                  "Allow: %s\r\n"
                  "Access-Control-Allow-Methods: %s\r\n"
                  "Access-Control-Allow-Headers: Authorization, Content-Type\r\n",
                  allowed, allowed);
    finish(connection, &head, message_copy("", 0));
}

void http_refuse_method(Connection *connection, const Head *request, const char *allowed) {
    Error error;
    error_invalid(&error, "", "%s takes %s, not %s", request->path, allowed, request->method);
    Buffer head = begin_head(connection, 405, JSON_TYPE);
    buffer_printf(&head, "Allow: %s\r\n", allowed);
    finish(connection, &head, message_refusal(&error));
}

void http_refuse_now(Connection *connection, const Error *error) {
    Message *body = message_refusal(error);
    Buffer text = begin_head(connection, error_http_status(error->code), JSON_TYPE);
    buffer_printf(&text, "Content-Length: %zu\r\n\r\n%s", body->size, body->text);
    Message *whole = message_finish(&text);
    lws_write(connection->wsi, (unsigned char *)whole->text, whole->size, LWS_WRITE_HTTP);
    message_release(whole);
    message_release(body);
}

void http_begin_stream(Connection *connection) {
    Buffer head = begin_head(connection, 200, "application/x-ndjson");
    /* Without this header, nginx would hold lines back. */
    buffer_add_text(&head, "X-Accel-Buffering: no\r\n");
    if (connection->accepts_chunks && !connection->head_only) {
        buffer_add_text(&head, "Transfer-Encoding: chunked\r\n");
        connection->framing = FRAMING_CHUNKS_NEXT;
    }
    buffer_add_text(&head, "\r\n");
    connection_send(connection, message_finish(&head), 0);
    if (connection->head_only) connection_end(connection, "");
}

static bool read_role(Connection *connection, const Head *head, Error *error) {
    const Access *access = &connection->server->access;
    /* Any scheme other than Bearer is meant for a proxy in front of us. */
    if (strncasecmp(head->authorization, "Bearer ", 7) == 0) {
        connection->token = NEW(Token);
        token_parse(head->authorization + 7, connection->token, error);
        if (!access_check_token(access, connection->token, error)) return false;
    }
    /* Any site can give a page the origin "null", by putting it in a sandboxed frame. */
    connection->local = connection->server->listener.loopback && !head->forwarded &&
                        strcasecmp(head->origin, "null") != 0;
    connection->role =
        access_role(access, connection->token, connection->query.table, connection->local);
    return true;
}

bool http_read_head(Connection *connection, Head *head, Error *error) {
    const Server *server = connection->server;
    bool ok = head_read(connection->wsi, server->services->config, server->listener.loopback, head,
                        error);
    connection->head_only = strcmp(head->method, "HEAD") == 0;
    connection->accepts_chunks = head->accepts_chunks;
    connection->expects_continue = head->expects_continue;
    connection->body = head->body;
    connection->query = query_default();
    if (head->origin[0]) connection->origin = memory_copy(head->origin, strlen(head->origin));
    if (head->forwarded_peer[0])
        text_copy(connection->peer, sizeof connection->peer, head->forwarded_peer);
    if (ok && read_role(connection, head, error)) return true;
    log_event(server->services->log, LOG_WARNING, error_code_name(error->code),
              "refused %s with %d: %s", connection->peer, error_http_status(error->code),
              error->message);
    return false;
}

static void deliver(Connection *connection) {
    assert(connection->on_body && !body_is_open(&connection->body));
    void (*on_body)(Connection *) = connection->on_body;
    connection->on_body = NULL;
    connection->body_delivered = true;
    connection->deadline_ns = NEVER; /* The answer may take as long as an advance does. */
    on_body(connection);
}

bool http_await_body(Connection *connection, void (*on_body)(Connection *), Error *error) {
    assert(!connection->on_body);
    if (!inbound_check_size(connection->server->services->config, connection->role,
                            connection->body.remaining, error))
        return false;
    connection->on_body = on_body;
    if (!body_is_open(&connection->body)) {
        deliver(connection);
    } else if (connection->expects_continue) {
        const char *interim = "HTTP/1.1 100 Continue\r\n\r\n";
        connection_send(connection, message_copy(interim, strlen(interim)), 0);
    }
    return true;
}

void http_receive(Connection *connection, const char *bytes, size_t size) {
    bool intact = body_read(&connection->body, bytes, size, &connection->inbound.text);
    if (!connection->on_body) {
        inbound_discard(&connection->inbound);
        uint64_t soon_ns = clock_now_ns() + LINGER_NS;
        if (size > 0 && soon_ns < connection->deadline_ns) connection->deadline_ns = soon_ns;
        return;
    }
    Error error;
    bool ok = intact ? connection_check_inbound(connection, size, &error)
                     : error_invalid(&error, "", "the body's chunks are broken");
    if (!ok) {
        http_refuse(connection, &error);
    } else if (!body_is_open(&connection->body)) {
        deliver(connection);
    } else if (connection->role == ROLE_CONTROL) {
        connection->deadline_ns = inbound_extend_deadline(connection->deadline_ns, size);
    }
}
