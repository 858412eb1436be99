#include "server/net/head.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "server/net/guard.h"

enum { HEADER_SIZE = 512 };

static const struct {
    enum lws_token_indexes token;
    const char *name;
} METHODS[] = {
    {WSI_TOKEN_GET_URI, "GET"},         {WSI_TOKEN_HEAD_URI, "HEAD"},
    {WSI_TOKEN_POST_URI, "POST"},       {WSI_TOKEN_PUT_URI, "PUT"},
    {WSI_TOKEN_DELETE_URI, "DELETE"},   {WSI_TOKEN_PATCH_URI, "PATCH"},
    {WSI_TOKEN_OPTIONS_URI, "OPTIONS"},
};

static bool has_header(struct lws *wsi, enum lws_token_indexes token) {
    return lws_hdr_total_length(wsi, token) > 0;
}

/* One that is too long reads as a value that nothing accepts. */
static const char *header(struct lws *wsi, enum lws_token_indexes token, char out[HEADER_SIZE]) {
    out[0] = '\0';
    return lws_hdr_copy(wsi, out, HEADER_SIZE, token) < 0 ? "(too long)" : out;
}

/* Even with no value. */
static bool has_header_name(struct lws *wsi, enum lws_token_indexes token) {
    char text[HEADER_SIZE];
    return has_header(wsi, token) || lws_hdr_copy_fragment(wsi, text, sizeof text, token, 0) == 0;
}

static bool is_forwarded(struct lws *wsi) {
    static const char *const OTHERS[] = {
        "forwarded:",          "x-forwarded-host:", "x-forwarded-proto:", "x-forwarded-port:",
        "x-forwarded-server:", "cf-connecting-ip:", "true-client-ip:",    "x-client-ip:"};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        if (lws_hdr_custom_length(wsi, OTHERS[i], (int)strlen(OTHERS[i])) >= 0) return true;
    }
    return has_header_name(wsi, WSI_TOKEN_X_FORWARDED_FOR) ||
           has_header_name(wsi, WSI_TOKEN_HTTP_X_REAL_IP) ||
           has_header_name(wsi, WSI_TOKEN_HTTP_VIA);
}

/* A proxy on this machine names its client last; what comes before is the client's own word. The
 * address goes to the log and the journal, and has no say in the role. */
static void read_forwarded_peer(Connection *connection) {
    char text[HEADER_SIZE];
    const char *list = header(connection->wsi, WSI_TOKEN_X_FORWARDED_FOR, text);
    const char *last = list + strlen(list);
    while (last > list && !strchr(", ", last[-1])) last--;
    struct in6_addr bits;
    if (inet_pton(AF_INET, last, &bits) == 1 || inet_pton(AF_INET6, last, &bits) == 1)
        text_copy(connection->peer, sizeof connection->peer, last);
}

static void read_framing(Connection *connection, Head *head) {
    struct lws *wsi = connection->wsi;
    char text[HEADER_SIZE];
    connection->head_only = strcmp(head->method, "HEAD") == 0;
    connection->accepts_chunks = strcmp(header(wsi, WSI_TOKEN_HTTP, text), "HTTP/1.1") == 0;
    head->expects_continue = has_header(wsi, WSI_TOKEN_HTTP_EXPECT);
    if (has_header(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH)) {
        long long length = strtoll(header(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH, text), NULL, 10);
        connection->body = body_of_length(length > 0 ? (uint64_t)length : 0);
    } else if (head->method[0] == 'P' && has_header(wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING)) {
        connection->body = body_in_chunks();
    }
}

/* libwebsockets takes a %0D in a URL for the end of the line, and a %0A for the end of the whole
 * head, so that we would see no Origin, Host or forwarding header. Either loses the version. */
static bool check_request_line(struct lws *wsi, Error *error) {
    return has_header(wsi, WSI_TOKEN_HTTP) ||
           error_invalid(error, "", "the URL holds a line break, or no HTTP version follows it");
}

static bool check_server(Connection *connection, Error *error) {
    const Server *server = connection->server;
    char host_text[HEADER_SIZE], origin_text[HEADER_SIZE];
    const char *host = header(connection->wsi, WSI_TOKEN_HOST, host_text);
    const char *origin = header(connection->wsi, WSI_TOKEN_ORIGIN, origin_text);
    if (!origin_check_host(server->services->config, server->loopback, host, error) ||
        !origin_check(server->services->config, origin, host, error)) {
        return false;
    }
    if (origin[0] && !strpbrk(origin, "\r\n"))
        connection->origin = memory_copy(origin, strlen(origin));
    return true;
}

static bool read_role(Connection *connection, Error *error) {
    const Access *access = &connection->server->access;
    char text[HEADER_SIZE];
    const char *authorization = header(connection->wsi, WSI_TOKEN_HTTP_AUTHORIZATION, text);
    /* Another scheme is meant for a proxy in front of us. */
    if (strncasecmp(authorization, "Bearer ", 7) == 0) {
        connection->token = NEW(Token);
        token_parse(authorization + 7, connection->token, error);
        if (!access_check_token(access, connection->token, error)) return false;
    }
    connection->local = connection->server->loopback && !is_forwarded(connection->wsi);
    connection->role = access_role(access, connection->token, connection->local);
    return true;
}

bool head_read(Connection *connection, Head *head, Error *error) {
    size_t i = 0;
    while (i < COUNT_OF(METHODS) - 1 && !has_header(connection->wsi, METHODS[i].token)) i++;
    char text[HEADER_SIZE];
    head->method = METHODS[i].name;
    snprintf(head->path, sizeof head->path, "%.255s",
             header(connection->wsi, METHODS[i].token, text));
    read_framing(connection, head);
    if (connection->server->loopback) read_forwarded_peer(connection);
    connection->query = query_default();
    if (check_request_line(connection->wsi, error) && check_server(connection, error) &&
        read_role(connection, error)) {
        return true;
    }
    log_event(connection->server->services->log, LOG_WARNING, error_code_name(error->code),
              "refused %s with %d: %s", connection->peer, error_http_status(error->code),
              error->message);
    return false;
}

bool head_read_query(Connection *connection, Error *error) {
    struct lws *wsi = connection->wsi;
    if (lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_URI_ARGS) >= HEADER_SIZE) {
        return error_invalid(error, "", "the query must be shorter than %d bytes", HEADER_SIZE);
    }
    char text[HEADER_SIZE];
    for (int i = 0; lws_hdr_copy_fragment(wsi, text, sizeof text, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
         i++) {
        if (!has_header(wsi, WSI_TOKEN_HTTP_URI_ARGS)) break;
        if (text[0] && !query_read(&connection->query, text, error)) return false;
    }
    return true;
}
