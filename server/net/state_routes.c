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
} StateRead;

static void try_to_answer(void *owner) {
    StateRead *read = owner;
    Connection *connection = read->connection;
    if (connection->open) {
        const Edition *edition = channel_edition(connection->channel, read->kind, read->seq);
        if (!edition) return;
        http_respond(connection, 200, JSON_TYPE,
                     message_retain(read->scene ? edition->scene : edition->state));
    }
    list_remove(&connection->channel->listeners, &read->listener.link);
    connection_release(connection);
    free(read);
}

static bool start_read(Connection *connection, EditionKind kind, bool scene, Error *error) {
    if (!subscription_find_table(connection, error) ||
        !feed_check_history(connection->channel, &connection->query, error)) {
        return false;
    }
    StateRead *read = NEW(StateRead);
    *read = (StateRead){.listener = {.wake = try_to_answer, .owner = read},
                        .connection = connection_retain(connection),
                        .kind = kind,
                        .scene = scene,
                        .seq = connection->channel->state->status.seq};
    list_append(&connection->channel->listeners, &read->listener.link);
    try_to_answer(read);
    return true;
}

static EditionKind exact_edition(const Connection *connection) {
    return connection->query.without_balls ? EDITION_EXACT_BARE : EDITION_EXACT;
}

bool table_routes_state(Connection *connection, const Head *head, Error *error) {
    (void)head;
    return start_read(connection, exact_edition(connection), false, error);
}

bool table_routes_scene(Connection *connection, const Head *head, Error *error) {
    (void)head;
    return start_read(connection, exact_edition(connection), true, error);
}

bool table_routes_snapshot(Connection *connection, const Head *head, Error *error) {
    (void)head;
    return start_read(connection, EDITION_SNAPSHOT, false, error);
}

/* A look into the journal, which may have to wait for the disk. */
typedef struct {
    AsyncWork async;
    Connection *connection;
    Journal *journal;
    int64_t id;
    uint64_t first;
    Error error;
} HistoryLookup;

static void look_up(AsyncWork *async) {
    HistoryLookup *lookup = CONTAINER_OF(async, HistoryLookup, async);
    journal_first_seq(lookup->journal, lookup->id, &lookup->first, &lookup->error);
}

static void answer_lookup(AsyncWork *async) {
    HistoryLookup *lookup = CONTAINER_OF(async, HistoryLookup, async);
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

bool table_routes_history(Connection *connection, const Head *head, Error *error) {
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
    HistoryLookup *lookup = NEW(HistoryLookup);
    *lookup = (HistoryLookup){.async = {.work = look_up, .done = answer_lookup},
                              .connection = connection_retain(connection),
                              .journal = services->journal,
                              .id = connection->channel->record.id};
    async_work_start(services->mailbox, services->background, &lookup->async);
    return true;
}
