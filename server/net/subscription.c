#include "server/net/subscription.h"

bool subscription_find_table(Connection *connection, Error *error) {
    if (connection->channel) return true;
    Channel *channel = tables_find(&connection->server->tables, connection->query.table, error);
    if (channel) connection->channel = channel_retain(channel);
    return channel != NULL;
}

bool subscription_find_feed(Connection *connection, Error *error) {
    return subscription_find_table(connection, error) &&
           feed_check(connection->channel, &connection->query, connection->role == ROLE_CONTROL,
                      error);
}

bool subscription_claim_slot(Connection *connection, Error *error) {
    Server *server = connection->server;
    bool has_control_token = connection->token && connection->role == ROLE_CONTROL;
    if (server->subscribers >=
        server->max_subscribers + (has_control_token ? server->reserved_subscribers : 0)) {
        error_set(error, ERROR_UNAVAILABLE, "the limit of %zu clients is reached (max_clients)",
                  server->max_subscribers);
        log_event(server->services->log, LOG_WARNING, "full", "refused %s: %s", connection->peer,
                  error->message);
        return false;
    }
    server->subscribers++;
    connection->subscribed = true;
    return true;
}

void subscription_start(Connection *connection) {
    if (connection->close_state != CLOSE_NONE) return;
    bool watches = connection->role >= ROLE_WATCH;
    Error error;
    if (watches && !connection->feed && !subscription_find_feed(connection, &error)) {
        Buffer text = message_begin();
        wire_refusal(&text, "", &error);
        connection_send(connection, message_finish(&text), 0);
        connection_end(connection,
                       connection->channel ? "the feed is refused" : "there is no such table");
        return;
    }
    if (query_wants(&connection->query, TYPE_HELLO)) {
        Buffer text = message_begin();
        wire_hello(&text, &(Hello){connection->query.table, role_name(connection->role),
                                   watches ? connection->channel->record.history : NULL,
                                   connection->server->services->config->replay != NULL});
        connection_send(connection, message_finish(&text), 0);
    }
    connection->deadline_ns = watches ? NEVER : clock_now_ns() + CLIENT_TIMEOUT_NS;
    if (watches && !connection->feed) connection_follow(connection);
    if (!watches) connection_unfollow(connection);
    if (!watches && connection->framing != FRAMING_WEBSOCKET) connection_end(connection, "");
}

void subscription_update_role(Connection *connection) {
    Role role = access_role(&connection->server->access, connection->token, connection->local);
    if (role == connection->role) return;
    connection->role = role;
    if (connection->subscribed) subscription_start(connection);
}
