#include "server/net/shedding.h"

#include "server/net/connection.h"

typedef struct {
    Connection *connection;
    double burden;
} Laggard;

static int heaviest_first(const void *first, const void *second) {
    const Laggard *a = first, *b = second;
    return (a->burden < b->burden) - (a->burden > b->burden);
}

void shed_readers(Server *server) {
    const Services *services = server->services;
    const Share *share = &services->budget->readers;
    if (!share_is_overdrawn(share)) return;
    Laggard *laggards = memory_resize(NULL, server->connections.count, sizeof *laggards);
    size_t count = 0;
    uint64_t now_ns = clock_now_ns();
    LIST_EACH(link, &server->connections) {
        Connection *connection = CONTAINER_OF(link, Connection, link);
        double burden = (double)connection_unread_bytes(connection) *
                        (double)(now_ns - connection->last_sent_ns);
        if (burden > 0) laggards[count++] = (Laggard){connection, burden};
    }
    qsort(laggards, count, sizeof *laggards, heaviest_first);
    for (size_t i = 0; i < count && share_is_overdrawn(share); i++) {
        log_event(services->log, LOG_WARNING, "dropped",
                  "dropped %s, which is not reading: unread text has outgrown the %.1f MB for "
                  "readers (max_memory_bytes)",
                  laggards[i].connection->peer, (double)share->limit / 1e6);
        services->usage->dropped_readers++;
        connection_drop(laggards[i].connection);
    }
    free(laggards);
}

static bool is_idler(const Connection *connection) {
    return !connection->dropped && (!connection->has_request || body_is_open(&connection->body) ||
                                    connection->parting != STAYING);
}

/* Such as a controller's upload, or an answer that is still being written. */
static bool is_controllers(const Connection *connection) {
    return connection->role == ROLE_CONTROL && connection->parting != LEFT;
}

bool shed_idler(Server *server) {
    Connection *chosen = NULL;
    LIST_EACH(link, &server->connections) {
        Connection *connection = CONTAINER_OF(link, Connection, link);
        if (!is_idler(connection)) continue;
        /* Where strangers hold few places, theirs may be a request that is just arriving. */
        bool fresh = clock_now_ns() < connection->opened_ns + NS_PER_S;
        if (chosen && fresh) break;
        if (!chosen || !is_controllers(connection)) chosen = connection;
        if (!is_controllers(chosen)) break;
    }
    if (!chosen) return false;
    log_event(server->services->log, LOG_WARNING, "full",
              "dropped an idle connection of %s, to make room for a newcomer", chosen->peer);
    connection_drop(chosen);
    return true;
}
