#include "net/websocket.h"

#include <string.h>

#include "net/commands.h"
#include "net/http.h"

static bool check(Connection *connection, Error *error) {
    const Site *site = connection->site;
    HttpRequest request;
    if (!http_read(connection, &request, error)) return false;
    if (strcmp(request.path, "/ws") != 0) {
        return error_set(error, ERROR_NOT_FOUND, "the WebSocket is at /ws, not %s", request.path);
    }
    if (site->subscribers >= site->max_subscribers) {
        error_set(error, ERROR_UNAVAILABLE, "the limit of %zu clients is reached (max_clients)",
                  site->max_subscribers);
        log_event(site->services->log, LOG_WARNING, "full", "refused %s: %s", connection->peer,
                  error->message);
        return false;
    }
    connection->channel = channel_retain(site->main);
    return true;
}

bool websocket_admit(Connection *connection) {
    Error error;
    if (check(connection, &error)) return true;
    http_refuse_now(connection, &error);
    return false;
}

void websocket_open(Connection *connection) {
    connection->websocket = true;
    connection_subscribe(connection);
}

void websocket_receive(Connection *connection, const void *bytes, size_t size) {
    commands_receive(connection, bytes, size);
    if (lws_is_final_fragment(connection->wsi)) commands_submit(connection);
}
