#include "server/net/state_routes.h"

#include "server/net/http.h"
#include "server/net/subscription.h"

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
    if (connection->open) {
        const Edition *edition = channel_edition(connection->channel, reading->kind, reading->seq);
        if (!edition) return;
        http_respond(connection, 200, JSON_TYPE,
                     message_retain(reading->scene ? edition->scene : edition->state));
    }
    list_remove(&connection->channel->listeners, &reading->listener.link);
    connection_release(connection);
    free(reading);
}

static bool begin(Connection *connection, EditionKind kind, bool scene, Error *error) {
    if (!subscription_find_table(connection, error) ||
        !feed_check_history(connection->channel, &connection->query, error)) {
        return false;
    }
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

/* A look into the journal, which may have to wait for the disk. */
typedef struct {
    AsyncWork async;
    Connection *connection;
    Journal *journal;
    int64_t id;
    uint64_t first;
    Error error;
} Lookup;

static void look_up(AsyncWork *async) {
    Lookup *lookup = CONTAINER_OF(async, Lookup, async);
    journal_first_seq(lookup->journal, lookup->id, &lookup->first, &lookup->error);
}

static void answer_lookup(AsyncWork *async) {
    Lookup *lookup = CONTAINER_OF(async, Lookup, async);
    Connection *connection = lookup->connection;
    if (lookup->error.code == ERROR_NONE) {
        const Channel *channel = connection->channel;
        Buffer text = message_begin();
        wire_history(&text, channel->record.name, channel->record.history, lookup->first,
                     channel->state->journaled_seq, false);
        http_respond_json(connection, 200, &text);
    } else {
        http_refuse(connection, &lookup->error);
    }
    connection_release(connection);
    free(lookup);
}

bool readings_history(Connection *connection, const Head *head, Error *error) {
    (void)head;
    if (!subscription_find_table(connection, error)) return false;
    const LoadedRecording *recording = connection->channel->recording;
    if (recording) {
        Buffer text = message_begin();
        wire_history(&text, recording->record.name, recording->record.history,
                     loaded_recording_first(recording), loaded_recording_last(recording), true);
        http_respond_json(connection, 200, &text);
        return true;
    }
    const Services *services = connection->server->services;
    Lookup *lookup = NEW(Lookup);
    *lookup = (Lookup){.async = {.work = look_up, .done = answer_lookup},
                       .connection = connection_retain(connection),
                       .journal = services->journal,
                       .id = connection->channel->record.id};
    async_work_start(services->mailbox, services->background, &lookup->async);
    return true;
}
