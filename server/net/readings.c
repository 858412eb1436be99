#include "net/readings.h"

#include "net/http.h"
#include "net/subscription.h"

/* A request that waits for an edition. */
typedef struct {
    ChannelListener listener;
    Connection *connection;
    EditionKind kind;
    bool scene;
    uint64_t seq;
} Reading;

static void try_to_answer(void *owner) {
    Reading *reading = owner;
    Connection *connection = reading->connection;
    const Edition *edition = channel_edition(connection->channel, reading->kind, reading->seq);
    if (!edition) return;
    http_respond(connection, 200, JSON_TYPE,
                 message_retain(reading->scene ? edition->scene : edition->state));
    list_remove(&connection->channel->listeners, &reading->listener.link);
    connection_release(connection);
    free(reading);
}

static bool begin(Connection *connection, EditionKind kind, bool scene, Error *error) {
    if (!subscription_find_table(connection, error)) return false;
    Reading *reading = NEW(Reading);
    *reading = (Reading){.listener = {.wake = try_to_answer, .owner = reading},
                         .connection = connection_retain(connection),
                         .kind = kind,
                         .scene = scene,
                         .seq = connection->channel->state->status.seq};
    list_append(&connection->channel->listeners, &reading->listener.link);
    try_to_answer(reading);
    return true;
}

static EditionKind exact_edition(const Connection *connection) {
    return connection->query.without_balls ? EDITION_EXACT_BARE : EDITION_EXACT;
}

bool readings_state(Connection *connection, const Head *head, Error *error) {
    (void)head;
    return begin(connection, exact_edition(connection), false, error);
}

bool readings_scene(Connection *connection, const Head *head, Error *error) {
    (void)head;
    return begin(connection, exact_edition(connection), true, error);
}

bool readings_snapshot(Connection *connection, const Head *head, Error *error) {
    (void)head;
    return begin(connection, EDITION_SNAPSHOT, false, error);
}
