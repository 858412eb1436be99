#include "server/net/websocket.h"

#include <string.h>

#include "server/net/commands.h"
#include "server/net/http.h"
#include "server/net/inbound.h"
#include "server/net/subscription.h"

static bool check_upgrade(Connection *connection, Error *error) {
    Head head;
    if (!head_read(connection, &head, error)) return false;
    if (strcmp(head.path, "/ws") != 0) {
        return error_set(error, ERROR_NOT_FOUND, "the WebSocket is at /ws, not %s", head.path);
    }
    connection->body = (Body){0};
    /* A browser can show its token only once it is in. Until then it learns nothing of tables. */
    return head_read_query(connection, error) &&
           (connection->role == ROLE_NONE || subscription_find_feed(connection, error)) &&
           subscription_claim_slot(connection, error);
}

bool websocket_admit(Connection *connection) {
    Error error;
    if (check_upgrade(connection, &error)) return true;
    http_refuse_now(connection, &error);
    return false;
}

void websocket_open(Connection *connection) {
    connection->framing = FRAMING_WEBSOCKET;
    subscription_start(connection);
}

void websocket_receive(Connection *connection, const void *bytes, size_t size) {
    buffer_add(&connection->inbound, bytes, size);
    Error error;
    if (!inbound_check(connection, size, &error)) commands_refuse(connection, &error);
    if (!lws_is_final_fragment(connection->wsi)) return;
    if (!connection->oversized) commands_submit(connection);
    connection->oversized = false;
}
