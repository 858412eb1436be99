#include "server/net/inbound.h"

#include <inttypes.h>

#include "server/runtime/budget.h"

enum { WATCHER_MESSAGE_BYTES = 4096, MIN_BYTES_PER_SECOND = 1000 };

bool inbound_check_size(const Connection *connection, uint64_t size, Error *error) {
    uint64_t limit = connection->server->services->config->max_message_bytes;
    if (connection->role < ROLE_CONTROL && size > WATCHER_MESSAGE_BYTES) {
        return error_set(error, ERROR_TOO_LARGE,
                         "without the control token a message may be at most %d bytes",
                         WATCHER_MESSAGE_BYTES);
    }
    return size <= limit ||
           error_set(error, ERROR_TOO_LARGE,
                     "a message may be at most %" PRIu64 " bytes (max_message_bytes)", limit);
}

uint64_t inbound_extend_deadline(uint64_t deadline_ns, size_t size) {
    uint64_t latest_ns = clock_now_ns() + CLIENT_TIMEOUT_NS;
    uint64_t extended_ns = deadline_ns + size * NS_PER_S / MIN_BYTES_PER_SECOND;
    return extended_ns < latest_ns ? extended_ns : latest_ns;
}

/* What has come, and the rest of the body, chunk or frame that it is in. */
static uint64_t announced_size(const Connection *connection) {
    bool framed = connection->framing == FRAMING_WEBSOCKET;
    uint64_t in_body = connection->body.stage == BODY_DATA ? connection->body.remaining : 0;
    return connection->inbound.size +
           (framed ? lws_remaining_packet_payload(connection->wsi) : in_body);
}

/* Only for what has come, or a bare announcement could take it all; but one that could never fit is
 * told so. */
static bool claim_memory(Connection *connection, size_t added, Error *error) {
    size_t size = connection->inbound.size;
    if (size <= SHORT_MESSAGE_BYTES) return true;
    connection->inbound_deadline_ns =
        connection->inbound_memory.bytes > 0
            ? inbound_extend_deadline(connection->inbound_deadline_ns, added)
            : clock_now_ns() + CLIENT_TIMEOUT_NS;
    uint64_t whole = footprint_of_message(announced_size(connection));
    bool can_never_fit = whole > connection->inbound_memory.share->limit;
    return claim_grow(&connection->inbound_memory,
                      can_never_fit ? whole : footprint_of_message(size), "reading the message",
                      error);
}

bool inbound_check(Connection *connection, size_t added, Error *error) {
    connection_count_read(connection);
    bool ok = connection->oversized ||
              (inbound_check_size(connection, announced_size(connection), error) &&
               claim_memory(connection, added, error));
    connection->oversized |= !ok;
    if (connection->oversized) inbound_discard(connection);
    return ok;
}

Claim inbound_take_memory(Connection *connection) {
    Claim claim = connection->inbound_memory;
    connection->inbound_memory.bytes = 0;
    return claim;
}

void inbound_discard(Connection *connection) {
    buffer_free(&connection->inbound);
    claim_set(&connection->inbound_memory, 0);
}
