#include "server/net/routes.h"

#include <assert.h>
#include <qrencode.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "server/monitor/monitor.h"
#include "server/net/commands.h"
#include "server/net/subscription.h"
#include "server/table/live_source.h"
#include "server/table/main_table.h"

extern const Asset WEB_FILES[], API_FILES[];

enum { URL_SIZE = 1024 };
#define TABLE_PATH "/api/tables/"

/* A request that waits for a state to be encoded. It is answered with the newest state or a later
 * one, so a read that follows a command's reply shows the effect of that command. */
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

static bool start_read(Connection *connection, EncodeFormat format, bool scene, Error *error) {
    if (!feed_check_history(connection->channel, &connection->query, error)) return false;
    StateRead *read = NEW(StateRead);
    *read =
        (StateRead){.listener = {.wake = try_to_answer, .owner = read},
                    .connection = connection_retain(connection),
                    .key = {format, format == FORMAT_EXACT && connection->query.without_balls, 0},
                    .scene = scene,
                    .seq = connection->channel->state->status.seq};
    list_append(&connection->channel->listeners, &read->listener.link);
    try_to_answer(read);
    return true;
}

static bool get_state(Connection *connection, Error *error) {
    return start_read(connection, FORMAT_EXACT, false, error);
}

static bool get_scene(Connection *connection, Error *error) {
    return start_read(connection, FORMAT_EXACT, true, error);
}

static bool get_snapshot(Connection *connection, Error *error) {
    return start_read(connection, FORMAT_SNAPSHOT, false, error);
}

/* A request whose work runs on a worker, because it may have to wait for the disk. The worker reads
 * only those parts of the connection that no longer change. */
typedef struct {
    AsyncWork async;
    Connection *connection;
    Error error;
    HistoryRange range; /* The result of GET /api/history. */
} SlowRequest;

static SlowRequest *slow_request_of(AsyncWork *async) {
    return CONTAINER_OF(async, SlowRequest, async);
}

/* Takes `request`, which must begin a zeroed allocation. `done` calls end_slow_request(). */
static void start_slow_request(SlowRequest *request, Connection *connection, Workers *workers,
                               void (*work)(AsyncWork *), void (*done)(AsyncWork *)) {
    request->async = (AsyncWork){.work = work, .done = done};
    request->connection = connection;
    connection_begin_request(connection);
    async_work_start(connection->server->services->mailbox, workers, &request->async);
}

/* Sends the refusal if the request has failed, and frees it. */
static void end_slow_request(SlowRequest *request) {
    if (request->error.code != ERROR_NONE) http_refuse(request->connection, &request->error);
    connection_end_request(request->connection);
    free(request);
}

static void read_history(AsyncWork *async) {
    SlowRequest *request = slow_request_of(async);
    const Source *source = request->connection->channel->driver.source;
    source->kind->read_history(source, &request->range, &request->error);
}

static void answer_history(AsyncWork *async) {
    SlowRequest *request = slow_request_of(async);
    if (request->error.code == ERROR_NONE) {
        const Channel *channel = request->connection->channel;
        Buffer text = message_begin();
        wire_history(&text, channel->record.name, channel->record.history, request->range.first,
                     request->range.last ? request->range.last : channel->state->journaled_seq,
                     channel->services->config->replay != NULL);
        http_respond_json(request->connection, 200, &text);
    }
    end_slow_request(request);
}

static bool get_history(Connection *connection, Error *error) {
    (void)error;
    start_slow_request(NEW(SlowRequest), connection, connection->server->services->background,
                       read_history, answer_history);
    return true;
}

/* Appends the member that lists the tables which have no state, if there are any. */
static void add_unavailable_tables(Buffer *text, const Tables *tables) {
    size_t count = 0;
    for (size_t i = 0; i < tables->count; i++) {
        const Channel *channel = tables->channels[i];
        if (channel->state) continue;
        buffer_add_text(text, count++ ? "," : ",\"unavailable\":[");
        buffer_add_string(text, "{\"name\":", channel->record.name);
        buffer_add_string(text, ",\"cause\":", channel->damage ? "damaged" : "restoring");
        if (channel->damage) buffer_add_string(text, ",\"message\":", channel->damage->message);
        buffer_add_text(text, "}");
    }
    if (count > 0) buffer_add_text(text, "]");
}

/* For this long after the start, the list waits for tables that are being restored. Most take only
 * milliseconds, and a script that has just started the server expects to find them. */
#define LIST_WAIT_NS (2 * NS_PER_S)

static void list_tables(Connection *connection) {
    const Tables *tables = &connection->server->tables;
    Error error;
    if (!tables_check_open(tables, &error)) {
        http_refuse(connection, &error);
        return;
    }
    uint64_t until_ns = connection->server->started_ns + LIST_WAIT_NS;
    for (size_t i = 0; i < tables->count; i++) {
        if (!channel_is_restoring(tables->channels[i]) || clock_now_ns() >= until_ns) continue;
        connection_await_restore(connection, tables->channels[i], until_ns, list_tables);
        return;
    }
    Buffer text = message_begin();
    buffer_add_text(&text, "{\"tables\":[");
    for (size_t i = 0, count = 0; i < tables->count; i++) {
        const Channel *channel = tables->channels[i];
        if (!channel->state) continue;
        if (count++ > 0) buffer_add_text(&text, ",");
        wire_table_summary(&text, channel->record.name, channel->state, channel->subscribers);
    }
    buffer_add_text(&text, "]");
    add_unavailable_tables(&text, tables);
    buffer_add_text(&text, "}\n");
    http_respond_json(connection, 200, &text);
}

static bool get_tables(Connection *connection, Error *error) {
    (void)error;
    list_tables(connection);
    return true;
}

static void confirm(Connection *connection, int status, const TableStatus *table, const char *verb,
                    const char *more) {
    log_event(connection->server->services->log, LOG_INFO, "table", "%s %s table %s",
              connection->peer, verb, connection->query.table);
    Buffer text = message_begin();
    wire_reply(&text, "", table, more);
    http_respond_json(connection, status, &text);
}

/* A table that is being created on a worker. */
typedef struct {
    SlowRequest request;
    Buffer body;
    Claim body_memory, table_memory;
    Table *table; /* Once this is set, the table is in the journal too. */
    TableRecord record;
    Buffer warnings;  /* The reply's member of that name, if it has one. */
    bool removed_old; /* The damaged table that this one replaces has left the journal. */
} Creation;

/* The body is a scene, a built-in's name, the arguments of a `load`, or nothing. */
static bool parse_load(const Buffer *body, Command *load, Error *error) {
    cJSON *json = body->size > 0 ? json_parse_lazy(body->data, body->size, "balls", error)
                                 : cJSON_CreateObject();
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
    Creation *creation = CONTAINER_OF(async, Creation, request.async);
    Command load = {0};
    const Services *services = creation->request.connection->server->services;
    Error *error = &creation->request.error;
    uint32_t max_balls = (uint32_t)services->config->max_balls;
    Table *table = NULL;
    if (parse_load(&creation->body, &load, error) &&
        footprint_claim_new_table(&creation->table_memory, &load.scene, max_balls, error))
        table = table_create(&load.scene, load.seed, max_balls, false, error);
    command_write_warnings(&creation->warnings, &load, table);
    command_clear(&load);
    const char *name = creation->request.connection->query.table;
    if (table && journal_add(services->journal, name, table, clock_utc_ms(clock_now_ns()),
                             &creation->record, error)) {
        creation->table = table;
    } else {
        table_destroy(table);
    }
}

/* Serves a table that is in the journal, and confirms it. It is too late to refuse the table. */
static void serve_new_table(Creation *creation) {
    Connection *connection = creation->request.connection;
    Tables *tables = &connection->server->tables;
    if (tables->closed) {
        /* The server is shutting down, and its next start will bring the table back. */
        confirm(connection, 201, &creation->table->status, "made", creation->warnings.data);
        table_destroy(creation->table);
        return;
    }
    /* The journal took the name, so a table that still has it is one whose removal is ending. */
    Channel *removed = tables_find(tables, creation->record.name, &(Error){0});
    if (removed) tables_remove(tables, removed);
    const Channel *channel =
        tables_add(tables, live_source_create(&creation->record, creation->table));
    confirm(connection, 201, &channel->state->status, "made", creation->warnings.data);
}

static void finish_creation(AsyncWork *async) {
    Creation *creation = CONTAINER_OF(async, Creation, request.async);
    Tables *tables = &creation->request.connection->server->tables;
    assert(tables->closed || tables->reserved > 0);
    if (!tables->closed) tables->reserved--;
    if (creation->table) serve_new_table(creation);
    buffer_free(&creation->body);
    buffer_free(&creation->warnings);
    claim_set(&creation->body_memory, 0);
    claim_set(&creation->table_memory, 0); /* The channel has its own claim. */
    end_slow_request(&creation->request);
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
    creation->body = connection->inbound.text;
    creation->body_memory = inbound_take_memory(&connection->inbound);
    creation->table_memory.share = &server->services->budget->tables;
    connection->inbound.text = (Buffer){0};
    server->tables.reserved++;
    start_slow_request(&creation->request, connection, server->services->workers, create_on_worker,
                       finish_creation);
}

static bool put_table(Connection *connection, Error *error) {
    return http_await_body(connection, start_creation, error);
}

/* The table keeps running until it has been removed from the journal. */
static void remove_on_worker(AsyncWork *async) {
    SlowRequest *request = slow_request_of(async);
    const Channel *channel = request->connection->channel;
    journal_remove(channel->services->journal, channel->record.id, &request->error);
}

static void finish_removal(AsyncWork *async) {
    SlowRequest *request = slow_request_of(async);
    if (request->error.code == ERROR_NONE) {
        tables_remove(&request->connection->server->tables, request->connection->channel);
        confirm(request->connection, 200, NULL, "removed", NULL);
    }
    end_slow_request(request);
}

/* There is always a table "main", so a damaged one is replaced by the one of a first start. */
static void replace_main_on_worker(AsyncWork *async) {
    Creation *creation = CONTAINER_OF(async, Creation, request.async);
    const Channel *damaged = creation->request.connection->channel;
    const Services *services = damaged->services;
    Error *error = &creation->request.error;
    Table *table =
        main_table_create(services->config, services->log, &creation->table_memory, error);
    creation->removed_old = table && journal_remove(services->journal, damaged->record.id, error);
    if (creation->removed_old &&
        journal_add(services->journal, MAIN_TABLE, table, clock_utc_ms(clock_now_ns()),
                    &creation->record, error)) {
        creation->table = table;
        return;
    }
    if (creation->removed_old) error_prefix(error, "the table was removed, but not made again: ");
    table_destroy(table);
}

static void finish_replacing_main(AsyncWork *async) {
    Creation *creation = CONTAINER_OF(async, Creation, request.async);
    Connection *connection = creation->request.connection;
    Tables *tables = &connection->server->tables;
    if (creation->removed_old) tables_remove(tables, connection->channel);
    if (creation->table) confirm(connection, 200, NULL, "removed", NULL);
    if (creation->table && !tables->closed) {
        tables_add(tables, live_source_create(&creation->record, creation->table));
    } else {
        table_destroy(creation->table);
    }
    claim_set(&creation->table_memory, 0);
    end_slow_request(&creation->request);
}

static bool check_removal(Connection *connection, Error *error) {
    if (!access_check_role(&connection->server->access, connection->role, ROLE_CONTROL, error) ||
        !subscription_find_table(connection, error))
        return false;
    return strcmp(connection->query.table, MAIN_TABLE) != 0 || connection->channel->damage ||
           error_set(error, ERROR_CONFLICT, "the table \"main\" cannot be removed");
}

static void start_removal(Connection *connection) {
    Error error;
    if (!check_removal(connection, &error)) {
        http_refuse(connection, &error);
        return;
    }
    const Services *services = connection->server->services;
    if (strcmp(connection->query.table, MAIN_TABLE) == 0) {
        Creation *creation = NEW(Creation);
        creation->table_memory.share = &services->budget->tables;
        start_slow_request(&creation->request, connection, services->workers,
                           replace_main_on_worker, finish_replacing_main);
    } else {
        start_slow_request(NEW(SlowRequest), connection, services->workers, remove_on_worker,
                           finish_removal);
    }
}

/* A body means nothing here, but a request whose body never ends must change nothing. */
static bool delete_table(Connection *connection, Error *error) {
    return http_await_body(connection, start_removal, error);
}

/* Finds the URL by which the client reached us. Only the Referer shows a proxy's scheme and path. A
 * script sends no Referer, so its Host is used instead. */
static void find_page_url(const Connection *connection, char url[URL_SIZE]) {
    if (lws_hdr_copy(connection->wsi, url, URL_SIZE, WSI_TOKEN_HTTP_REFERER) > 0) return;
    char host[URL_SIZE / 2];
    url[0] = '\0';
    if (lws_hdr_copy(connection->wsi, host, sizeof host, WSI_TOKEN_HOST) <= 0) return;
    snprintf(url, URL_SIZE, "%s://%s/", lws_is_ssl(connection->wsi) ? "https" : "http", host);
}

/* Appends the link for watching the table, and returns whether other machines can use it. */
static bool add_join_link(Buffer *link, const Connection *connection) {
    const Server *server = connection->server;
    char page_url[URL_SIZE];
    find_page_url(connection, page_url);
    bool shared = links_add_page(link, server->services->config, &server->listener, page_url);
    const char *table = connection->query.table;
    if (strcmp(table, "main") != 0) buffer_printf(link, "?table=%s", table);
    if (strcmp(server->access.watch.text, server->access.control.text) != 0)
        links_add_token(link, &server->access.watch);
    return shared;
}

/* Appends the rows of the link's QR code. A link that is too long for a code gives no rows. */
static void add_qr_rows(Buffer *out, const char *link) {
    QRcode *code = QRcode_encodeString8bit(link, 0, QR_ECLEVEL_M);
    if (!code) return;
    for (int y = 0; y < code->width; y++) {
        buffer_add_text(out, y ? ",\"" : "\"");
        for (int x = 0; x < code->width; x++)
            buffer_add_text(out, code->data[y * code->width + x] & 1 ? "1" : "0");
        buffer_add_text(out, "\"");
    }
    QRcode_free(code);
}

static bool get_join(Connection *connection, Error *error) {
    if (!tables_find(&connection->server->tables, connection->query.table, error)) return false;
    Buffer link = {0};
    bool shared = add_join_link(&link, connection);
    Buffer text = message_begin();
    buffer_add_string(&text, "{\"link\":", link.data);
    buffer_add_bool(&text, ",\"local\":", !shared);
    buffer_add_text(&text, ",\"modules\":[");
    add_qr_rows(&text, link.data);
    buffer_add_text(&text, "]}");
    buffer_free(&link);
    http_respond_json(connection, 200, &text);
    return true;
}

static bool get_health(Connection *connection, Error *error) {
    (void)error;
    const Server *server = connection->server;
    CommitThreadHealth journal = commit_thread_health(server->services->commit_thread);
    Buffer text = message_begin();
    bool healthy = health_write(&text, &server->tables, &journal, clock_now_ns(),
                                connection->role >= ROLE_WATCH);
    http_respond_json(connection, healthy ? 200 : 503, &text);
    return true;
}

static bool get_metrics(Connection *connection, Error *error) {
    (void)error;
    const Server *server = connection->server;
    ServerMetrics metrics = {.connections = server->connections.count,
                             .clients = server->subscribers,
                             .journal = commit_thread_health(server->services->commit_thread)};
    Buffer text = message_begin();
    metrics_write(&text, &server->tables, &metrics);
    http_respond(connection, 200, METRICS_TYPE, message_finish(&text));
    return true;
}

static bool get_scenes(Connection *connection, Error *error) {
    (void)error;
    Buffer text = message_begin();
    wire_builtins(&text);
    http_respond_json(connection, 200, &text);
    return true;
}

static bool get_websocket(Connection *connection, Error *error) {
    (void)connection;
    return error_invalid(error, "", "/ws is a WebSocket; /api/feed gives the same over HTTP");
}

typedef struct {
    const char *path; /* A path that ends in "/" takes a name after it. */
    const char *method;
    Role role;
    bool reads_table; /* The handler is called only once the query's table has a state. */
    /* The handler answers now or later. If it fails, the caller sends the refusal. */
    bool (*serve)(Connection *connection, Error *error);
} Route;

static const Route ROUTES[] = {
    {"/api/command", "POST", ROLE_NONE, false, commands_post},
    {"/api/feed", "GET", ROLE_WATCH, true, subscription_open_stream},
    {"/api/state", "GET", ROLE_WATCH, true, get_state},
    {"/api/scene", "GET", ROLE_WATCH, true, get_scene},
    {"/api/snapshot", "GET", ROLE_WATCH, true, get_snapshot},
    {"/api/history", "GET", ROLE_WATCH, true, get_history},
    {"/api/scenes", "GET", ROLE_WATCH, false, get_scenes},
    {"/api/join", "GET", ROLE_WATCH, false, get_join},
    {"/api/tables", "GET", ROLE_WATCH, false, get_tables},
    {TABLE_PATH, "PUT", ROLE_CONTROL, false, put_table},
    {TABLE_PATH, "DELETE", ROLE_CONTROL, false, delete_table},
    {"/healthz", "GET", ROLE_NONE, false, get_health},
    {"/metrics", "GET", ROLE_WATCH, false, get_metrics},
    {"/ws", "GET", ROLE_NONE, false, get_websocket},
};

static const char *media_type(const char *name) {
    if (text_ends_with(name, ".js")) return "text/javascript; charset=utf-8";
    if (text_ends_with(name, ".css")) return "text/css; charset=utf-8";
    if (text_ends_with(name, ".svg")) return "image/svg+xml";
    if (text_ends_with(name, ".json")) return JSON_TYPE;
    return "text/html; charset=utf-8";
}

/* Finds a file of the page or of the API's description. These need no token. */
static const Asset *find_file(const char *path) {
    if (text_starts_with(path, "/api/")) return asset_find(API_FILES, path + strlen("/api/"));
    return path[0] == '/' ? asset_find(WEB_FILES, path[1] ? path + 1 : "index.html") : NULL;
}

static bool has_path(const Route *route, const char *path) {
    return text_ends_with(route->path, "/") ? text_starts_with(path, route->path)
                                            : strcmp(path, route->path) == 0;
}

static bool refuse_path(const char *path, Error *error) {
    const char *nearest = names_nearest(NAMES(ROUTES), path);
    return error_set(error, ERROR_NOT_FOUND, "there is nothing at %s%s%s", path,
                     nearest ? "; the nearest route is " : "", nearest ? nearest : "");
}

/* Reads the query and, on a route that takes one, the table's name in the path. */
static bool read_target(Connection *connection, const Route *route, const char *path,
                        Error *error) {
    if (!head_read_query(connection->wsi, &connection->query, error)) return false;
    if (strcmp(route->path, TABLE_PATH) != 0) return true;
    const char *name = path + strlen(TABLE_PATH);
    text_copy(connection->query.table, sizeof connection->query.table, name);
    return query_check_table_name(name, error);
}

static bool serve(Connection *connection, const Head *head, Error *error) {
    const char *method = connection->head_only ? "GET" : head->method;
    const Asset *file = find_file(head->path);
    if (file && strcmp(method, "GET") == 0) {
        http_respond(connection, 200, media_type(file->name), message_copy(file->data, file->size));
        return true;
    }
    char allowed[64] = "";
    if (file) text_copy(allowed, sizeof allowed, "GET");
    for (const Route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
        if (!has_path(route, head->path)) continue;
        if (strcmp(route->method, method) == 0) {
            return access_check_role(&connection->server->access, connection->role, route->role,
                                     error) &&
                   read_target(connection, route, head->path, error) &&
                   (route->reads_table ? subscription_await_table(connection, route->serve, error)
                                       : route->serve(connection, error));
        }
        size_t length = strlen(allowed);
        snprintf(allowed + length, sizeof allowed - length, "%s%s", length ? ", " : "",
                 route->method);
    }
    if (!allowed[0]) return refuse_path(head->path, error);
    if (strcmp(method, "OPTIONS") == 0) {
        http_respond_options(connection, allowed);
    } else {
        http_refuse_method(connection, head, allowed);
    }
    return true;
}

void routes_serve(Connection *connection) {
    Head head;
    Error error;
    if (!http_read_head(connection, &head, &error) || !serve(connection, &head, &error)) {
        http_refuse(connection, &error);
    }
}
