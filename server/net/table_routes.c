#include "server/net/table_routes.h"

#include <assert.h>
#include <string.h>

#include "base/text.h"
#include "server/net/subscription.h"
#include "server/table/live_source.h"

/* A request that waits for a state to be encoded. */
typedef struct {
    ChannelListener listener;
    Connection *connection;
    EncodeKey key;
    bool scene;
    uint64_t seq;
} StateRead;

static void try_to_answer(void *owner) {
    StateRead *read = owner;
    Connection *connection = read->connection;
    if (connection->open) {
        const CacheEntry *entry = channel_encode_state(connection->channel, read->key, read->seq);
        if (!entry) return;
        http_respond(connection, 200, JSON_TYPE,
                     message_retain(read->scene ? entry->scene : entry->message));
    }
    list_remove(&connection->channel->listeners, &read->listener.link);
    connection_release(connection);
    free(read);
}

static bool start_read(Connection *connection, EncodeKey key, bool scene, Error *error) {
    if (!subscription_find_table(connection, error) ||
        !feed_check_history(connection->channel, &connection->query, error)) {
        return false;
    }
    StateRead *read = NEW(StateRead);
    *read = (StateRead){.listener = {.wake = try_to_answer, .owner = read},
                        .connection = connection_retain(connection),
                        .key = key,
                        .scene = scene,
                        .seq = connection->channel->state->status.seq};
    list_append(&connection->channel->listeners, &read->listener.link);
    try_to_answer(read);
    return true;
}

static EncodeKey exact_key(const Connection *connection) {
    return (EncodeKey){.format = FORMAT_EXACT, .without_balls = connection->query.without_balls};
}

bool table_routes_state(Connection *connection, const Head *head, Error *error) {
    (void)head;
    return start_read(connection, exact_key(connection), false, error);
}

bool table_routes_scene(Connection *connection, const Head *head, Error *error) {
    (void)head;
    return start_read(connection, exact_key(connection), true, error);
}

bool table_routes_snapshot(Connection *connection, const Head *head, Error *error) {
    (void)head;
    return start_read(connection, (EncodeKey){.format = FORMAT_SNAPSHOT}, false, error);
}

/* A lookup in the journal. It runs on a worker, because it may have to wait for the disk. */
typedef struct {
    AsyncWork async;
    Connection *connection;
    const Source *source;
    HistoryRange range;
    Error error;
} HistoryLookup;

static void look_up(AsyncWork *async) {
    HistoryLookup *lookup = CONTAINER_OF(async, HistoryLookup, async);
    lookup->source->kind->read_history(lookup->source, &lookup->range, &lookup->error);
}

static void answer_lookup(AsyncWork *async) {
    HistoryLookup *lookup = CONTAINER_OF(async, HistoryLookup, async);
    Connection *connection = lookup->connection;
    if (lookup->error.code == ERROR_NONE) {
        const Channel *channel = connection->channel;
        Buffer text = message_begin();
        HistoryRange range = lookup->range;
        wire_history(&text, channel->record.name, channel->record.history, range.first,
                     range.last ? range.last : channel->state->journaled_seq,
                     channel->services->config->replay != NULL);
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
    const Services *services = connection->server->services;
    HistoryLookup *lookup = NEW(HistoryLookup);
    *lookup = (HistoryLookup){.async = {.work = look_up, .done = answer_lookup},
                              .connection = connection_retain(connection),
                              .source = connection->channel->driver.source};
    async_work_start(services->mailbox, services->background, &lookup->async);
    return true;
}

bool table_routes_list(Connection *connection, const Head *head, Error *error) {
    (void)head, (void)error;
    const Tables *tables = &connection->server->tables;
    Buffer text = message_begin();
    buffer_add_text(&text, "{\"tables\":[");
    for (size_t i = 0; i < tables->count; i++) {
        const Channel *channel = tables->channels[i];
        if (i > 0) buffer_add_text(&text, ",");
        wire_table_summary(&text, channel->record.name, channel->state, channel->subscribers);
    }
    buffer_add_text(&text, "]}\n");
    http_respond_json(connection, 200, &text);
    return true;
}

static bool read_name(Connection *connection, const Head *head, Error *error) {
    const char *name = head->path + strlen(TABLE_PATH);
    text_copy(connection->query.table, sizeof connection->query.table, name);
    return query_check_table_name(name, error);
}

static void confirm(Connection *connection, int status, const TableStatus *table,
                    const char *verb) {
    log_event(connection->server->services->log, LOG_INFO, "table", "%s %s table %s",
              connection->peer, verb, connection->query.table);
    Buffer text = message_begin();
    wire_reply(&text, "", table, NULL);
    http_respond_json(connection, status, &text);
}

/* A table that is being created on a worker. */
typedef struct {
    AsyncWork async;
    Connection *connection;
    Buffer body;
    Claim body_memory, table_memory;
    const Services *services;
    Table *table; /* Once this is set, the table is in the journal too. */
    TableRecord record;
    Error error;
} Creation;

/* The body is a scene, a built-in's name, the arguments of a `load`, or nothing. */
static bool parse_load(const Buffer *body, Command *load, Error *error) {
    cJSON *json = body->size > 0 ? json_parse(body->data, body->size, error) : cJSON_CreateObject();
    if (!json) return false;
    if (!json_get(json, "scene") && !json_get(json, "file")) {
        cJSON *arguments = cJSON_CreateObject();
        cJSON_AddItemToObject(arguments, "scene", json);
        json = arguments;
    }
    bool ok = command_read(COMMAND_LOAD, json, load, error);
    cJSON_Delete(json);
    return ok;
}

static void create_on_worker(AsyncWork *async) {
    Creation *creation = CONTAINER_OF(async, Creation, async);
    Command load = {0};
    const Services *services = creation->services;
    Error *error = &creation->error;
    uint32_t max_balls = (uint32_t)services->config->max_balls;
    Table *table = NULL;
    if (parse_load(&creation->body, &load, error) &&
        footprint_claim_new_table(&creation->table_memory, &load.scene, max_balls, error))
        table = table_create(&load.scene, load.seed, max_balls, false, error);
    command_clear(&load);
    const char *name = creation->connection->query.table;
    if (table && journal_add(services->journal, name, table, clock_utc_ms(clock_now_ns()),
                             &creation->record, error)) {
        creation->table = table;
    } else {
        table_destroy(table);
    }
}

static void finish_creation(AsyncWork *async) {
    Creation *creation = CONTAINER_OF(async, Creation, async);
    Connection *connection = creation->connection;
    Tables *tables = &connection->server->tables;
    assert(tables->closed || tables->reserved > 0);
    if (!tables->closed) tables->reserved--;
    if (creation->table && tables_check_room(tables, connection->query.table, &creation->error)) {
        const Channel *channel =
            tables_add(tables, live_source_create(&creation->record, creation->table));
        confirm(connection, 201, &channel->state->status, "made");
    } else {
        table_destroy(creation->table);
        http_refuse(connection, &creation->error);
    }
    connection_release(connection);
    buffer_free(&creation->body);
    claim_set(&creation->body_memory, 0);
    claim_set(&creation->table_memory, 0); /* The channel has its own claim. */
    free(creation);
}

static void start_creation(Connection *connection) {
    Server *server = connection->server;
    Error error;
    if (!access_check_role(&server->access, connection->role, ROLE_CONTROL, &error) ||
        !tables_check_room(&server->tables, connection->query.table, &error)) {
        http_refuse(connection, &error);
        return;
    }
    Creation *creation = NEW(Creation);
    *creation = (Creation){.async = {.work = create_on_worker, .done = finish_creation},
                           .connection = connection_retain(connection),
                           .body = connection->inbound.text,
                           .body_memory = inbound_take_memory(&connection->inbound),
                           .table_memory = {.share = &server->services->budget->tables},
                           .services = server->services};
    connection->inbound.text = (Buffer){0};
    server->tables.reserved++;
    async_work_start(server->services->mailbox, server->services->workers, &creation->async);
}

bool table_routes_create(Connection *connection, const Head *head, Error *error) {
    return read_name(connection, head, error) &&
           http_await_body(connection, head, start_creation, error);
}

/* A table that is being removed from the journal. It keeps running until that is done. */
typedef struct {
    AsyncWork async;
    Connection *connection;
    Journal *journal;
    Error error;
} Removal;

static void remove_on_worker(AsyncWork *async) {
    Removal *removal = CONTAINER_OF(async, Removal, async);
    journal_remove(removal->journal, removal->connection->channel->record.id, &removal->error);
}

static void finish_removal(AsyncWork *async) {
    Removal *removal = CONTAINER_OF(async, Removal, async);
    Connection *connection = removal->connection;
    if (removal->error.code == ERROR_NONE) {
        tables_remove(&connection->server->tables, connection->channel);
        confirm(connection, 200, NULL, "removed");
    } else {
        http_refuse(connection, &removal->error);
    }
    connection_release(connection);
    free(removal);
}

bool table_routes_remove(Connection *connection, const Head *head, Error *error) {
    if (!read_name(connection, head, error) || !subscription_find_table(connection, error))
        return false;
    if (strcmp(connection->query.table, "main") == 0) {
        return error_set(error, ERROR_CONFLICT, "the table \"main\" cannot be removed");
    }
    const Services *services = connection->server->services;
    Removal *removal = NEW(Removal);
    *removal = (Removal){.async = {.work = remove_on_worker, .done = finish_removal},
                         .connection = connection_retain(connection),
                         .journal = services->journal};
    async_work_start(services->mailbox, services->workers, &removal->async);
    return true;
}
