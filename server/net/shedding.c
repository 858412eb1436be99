#include "server/net/shedding.h"

#include "server/net/connection.h"

typedef struct {
    Connection *connection;
    double cost;
} SlowReader;

static int costliest_first(const void *first, const void *second) {
    const SlowReader *a = first, *b = second;
    return (a->cost < b->cost) - (a->cost > b->cost);
}

void drop_slow_readers(Server *server) {
    const Services *services = server->services;
    const Share *share = &services->budget->readers;
    if (!share_is_overdrawn(share)) return;
    SlowReader *readers = memory_resize(NULL, server->connections.count, sizeof *readers);
    size_t count = 0;
    uint64_t now_ns = clock_now_ns();
    LIST_EACH(link, &server->connections) {
        Connection *connection = CONTAINER_OF(link, Connection, link);
        double cost = (double)connection_unread_bytes(connection) *
                      (double)(now_ns - connection->last_sent_ns);
        if (cost > 0) readers[count++] = (SlowReader){connection, cost};
    }
    qsort(readers, count, sizeof *readers, costliest_first);
    for (size_t i = 0; i < count && share_is_overdrawn(share); i++) {
        log_event(services->log, LOG_WARNING, "dropped",
                  "dropped %s, which is not reading: unread text has outgrown the %.1f MB for "
                  "readers (max_memory_bytes)",
                  readers[i].connection->peer, (double)share->limit / 1e6);
        services->usage->dropped_readers++;
        connection_drop(readers[i].connection);
    }
    free(readers);
}

static bool is_idle(const Connection *connection) {
    return !connection->dropped && (!connection->has_request || body_is_open(&connection->body) ||
                                    connection->close_state != CLOSE_NONE);
}

/* Such as a controller's upload, or an answer that is still being written. */
static bool serves_controller(const Connection *connection) {
    return connection->role == ROLE_CONTROL && connection->close_state != CLOSE_DONE;
}

bool drop_idle_connection(Server *server) {
    Connection *chosen = NULL;
    LIST_EACH(link, &server->connections) {
        Connection *connection = CONTAINER_OF(link, Connection, link);
        if (!is_idle(connection)) continue;
        /* Where strangers hold few places, theirs may be a request that is just arriving. */
        bool fresh = clock_now_ns() < connection->opened_ns + NS_PER_S;
        if (chosen && fresh) break;
        if (!chosen || !serves_controller(connection)) chosen = connection;
        if (!serves_controller(chosen)) break;
    }
    if (!chosen) return false;
    log_event(server->services->log, LOG_WARNING, "full",
              "dropped an idle connection of %s, to make room for a newcomer", chosen->peer);
    connection_drop(chosen);
    return true;
}
