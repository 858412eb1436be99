#include "net/http.h"

#include <string.h>

#include "base/text.h"
#include "net/guard.h"

#define JSON_TYPE "application/json"

static const struct {
    enum lws_token_indexes token;
    const char *name;
} METHODS[] = {
    {WSI_TOKEN_GET_URI, "GET"},         {WSI_TOKEN_HEAD_URI, "HEAD"},
    {WSI_TOKEN_POST_URI, "POST"},       {WSI_TOKEN_PUT_URI, "PUT"},
    {WSI_TOKEN_DELETE_URI, "DELETE"},   {WSI_TOKEN_PATCH_URI, "PATCH"},
    {WSI_TOKEN_OPTIONS_URI, "OPTIONS"},
};

static bool copy_header(struct lws *wsi, enum lws_token_indexes token, char *out, size_t size,
                        const char *name, Error *error) {
    out[0] = '\0';
    return lws_hdr_copy(wsi, out, (int)size, token) >= 0 ||
           error_set(error, ERROR_FORBIDDEN, "the request's %s is too long", name);
}

/* Goes through the arguments, since lws_get_urlarg_by_name() passes over one that is too long. */
static bool check_table(struct lws *wsi, const Site *site, Error *error) {
    static const char KEY[] = "table=";
    bool ok = true;
    int size = lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_URI_ARGS) + 1;
    char *argument = memory_zeroed((size_t)size, 1);
    for (int i = 0;
         ok && lws_hdr_copy_fragment(wsi, argument, size, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0; i++) {
        if (!text_starts_with(argument, KEY)) continue;
        const char *name = argument + strlen(KEY);
        ok = strcmp(name, site->main->name) == 0 ||
             error_set(error, ERROR_NOT_FOUND, "there is no table \"%.64s\"", name);
    }
    free(argument);
    return ok;
}

bool http_read(Connection *connection, HttpRequest *request, Error *error) {
    struct lws *wsi = connection->wsi;
    const Site *site = connection->site;
    const Config *config = site->services->config;
    size_t i = 0;
    while (i < COUNT_OF(METHODS) - 1 && lws_hdr_total_length(wsi, METHODS[i].token) == 0) i++;
    request->method = METHODS[i].name;
    bool ok =
        copy_header(wsi, METHODS[i].token, request->path, sizeof request->path, "path", error) &&
        copy_header(wsi, WSI_TOKEN_HOST, request->host, sizeof request->host, "Host", error) &&
        copy_header(wsi, WSI_TOKEN_ORIGIN, request->origin, sizeof request->origin, "Origin",
                    error) &&
        guard_check_host(config, site->loopback, request->host, error) &&
        guard_check_origin(config, request->origin, request->host, error);
    if (!ok) {
        log_event(site->services->log, LOG_WARNING, "forbidden", "refused %s with 403: %s",
                  connection->peer, error->message);
    }
    return ok && check_table(wsi, site, error);
}

static const char *phrase(int status) {
    switch (status) {
    case 200: return "OK";
    case 400: return "Bad Request";
    case 403: return "Forbidden";
    case 404: return "Not Found";
    case 405: return "Method Not Allowed";
    case 503: return "Service Unavailable";
    default: return "";
    }
}

static void add_head(Buffer *out, int status, const char *type, size_t length) {
    buffer_printf(out,
                  "HTTP/1.1 %d %s\r\n"
                  "Content-Type: %s\r\n"
                  "Content-Length: %zu\r\n"
                  "Connection: close\r\n"
                  "Cache-Control: no-cache\r\n"
                  "X-Content-Type-Options: nosniff\r\n"
                  "Content-Security-Policy: default-src 'self'; img-src 'self' data:; "
                  "frame-ancestors 'self'\r\n\r\n",
                  status, phrase(status), type, length);
}

void http_respond(Connection *connection, int status, const char *type, Message *body) {
    Buffer head = message_begin();
    add_head(&head, status, type, body->size);
    connection_send(connection, message_finish(&head), 0);
    if (connection->wsi && lws_hdr_total_length(connection->wsi, WSI_TOKEN_HEAD_URI) == 0) {
        connection_send(connection, message_retain(body), 0);
    }
    message_release(body);
    connection_end(connection, "");
}

static Message *refusal(const Error *error) {
    Buffer text = message_begin();
    wire_refusal(&text, "", error);
    return message_finish(&text);
}

void http_refuse(Connection *connection, const Error *error) {
    http_respond(connection, error_http_status(error->code), JSON_TYPE, refusal(error));
}

void http_refuse_now(Connection *connection, const Error *error) {
    Message *body = refusal(error);
    Buffer text = message_begin();
    add_head(&text, error_http_status(error->code), JSON_TYPE, body->size);
    buffer_add(&text, body->text, body->size);
    Message *whole = message_finish(&text);
    lws_write(connection->wsi, (unsigned char *)whole->text, whole->size, LWS_WRITE_HTTP);
    message_release(whole);
    message_release(body);
}
