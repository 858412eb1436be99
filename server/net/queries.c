#include "server/net/queries.h"

#include "server/feed/motion_feed.h"
#include "server/net/subscription.h"

static bool authenticate(Connection *connection, const Token *token, Buffer *more, Error *error) {
    if (!access_check_token(&connection->server->access, token, error)) return false;
    free(connection->token);
    connection->token = memory_copy(token, sizeof *token);
    subscription_update_role(connection);
    buffer_add_string(more, ",\"role\":", role_name(connection->role));
    return true;
}

static bool list_table_names(const Connection *connection, Buffer *more, Error *error) {
    const Server *server = connection->server;
    if (!access_check_role(&server->access, connection->role, ROLE_WATCH, error)) return false;
    buffer_add_text(more, ",\"names\":[");
    for (size_t i = 0; i < server->tables.count; i++) {
        buffer_add_string(more, i == 0 ? "" : ",", server->tables.channels[i]->record.name);
    }
    buffer_add_text(more, "]");
    return true;
}

static bool restart_feed(const Connection *connection, double hz, Error *error) {
    if (!connection->feed || connection->query.feed != FEED_MOTION) {
        return error_set(error, ERROR_CONFLICT,
                         "sync is for a WebSocket that follows the motion feed");
    }
    motion_feed_restart(connection->feed, hz);
    return true;
}

bool run_server_command(Connection *connection, const Command *command, Buffer *more,
                        Error *error) {
    switch (command->kind) {
    case COMMAND_AUTH: return authenticate(connection, &command->token, more, error);
    case COMMAND_TABLES: return list_table_names(connection, more, error);
    case COMMAND_SYNC: return restart_feed(connection, command->hz, error);
    default:
        buffer_add_number(more, ",\"now\":", (double)clock_utc_us(clock_now_ns()) / 1000);
        return true;
    }
}
