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
    Errand errand;
    Connection *connection;
    Journal *journal;
    int64_t id;
    uint64_t first;
    Error error;
} Lookup;

static void look_up(Errand *errand) {
    Lookup *lookup = CONTAINER_OF(errand, Lookup, errand);
    journal_first_seq(lookup->journal, lookup->id, &lookup->first, &lookup->error);
}

static void answer_lookup(Errand *errand) {
    Lookup *lookup = CONTAINER_OF(errand, Lookup, errand);
    Connection *connection = lookup->connection;
    if (lookup->error.code == ERROR_NONE) {
        const Channel *channel = connection->channel;
        Buffer text = message_begin();
        wire_history(&text, channel->ledger.name, channel->ledger.history, lookup->first,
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
    const Tape *tape = connection->channel->tape;
    if (tape) {
        Buffer text = message_begin();
        wire_history(&text, tape->ledger.name, tape->ledger.history, tape_first(tape),
                     tape_last(tape), true);
        http_respond_json(connection, 200, &text);
        return true;
    }
    const Services *services = connection->site->services;
    Lookup *lookup = NEW(Lookup);
    *lookup = (Lookup){.errand = {.work = look_up, .done = answer_lookup},
                       .connection = connection_retain(connection),
                       .journal = services->journal,
                       .id = connection->channel->ledger.id};
    errand_start(services, services->background, &lookup->errand);
    return true;
}
