#include "net/inbound.h"

#include <inttypes.h>

enum { WATCHER_MESSAGE_BYTES = 4096 };

bool inbound_check_size(const Connection *connection, uint64_t size, Error *error) {
    uint64_t most = connection->site->services->config->max_message_bytes;
    if (connection->role < ROLE_CONTROL && size > WATCHER_MESSAGE_BYTES) {
        return error_set(error, ERROR_TOO_LARGE,
                         "without the control token a message may be at most %d bytes",
                         WATCHER_MESSAGE_BYTES);
    }
    return size <= most ||
           error_set(error, ERROR_TOO_LARGE,
                     "a message may be at most %" PRIu64 " bytes (max_message_bytes)", most);
}

bool inbound_check(Connection *connection, Error *error) {
    connection_count_input(connection);
    bool ok =
        connection->oversized || inbound_check_size(connection, connection->inbound.size, error);
    connection->oversized |= !ok;
    if (connection->oversized) buffer_free(&connection->inbound);
    return ok;
}
