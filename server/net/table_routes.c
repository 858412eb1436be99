#include "net/table_routes.h"

#include <string.h>

#include "base/text.h"
#include "net/http.h"

bool table_routes_list(Connection *connection, const Head *head, Error *error) {
    (void)head, (void)error;
    const Tables *tables = &connection->site->tables;
    Buffer text = message_begin();
    buffer_add_text(&text, "{\"tables\":[");
    for (size_t i = 0; i < tables->count; i++) {
        const Channel *channel = tables->channels[i];
        if (i > 0) buffer_add_text(&text, ",");
        wire_table_summary(&text, channel->name, channel->state, channel->subscribers);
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
                    const char *deed) {
    log_event(connection->site->services->log, LOG_INFO, "table", "%s %s table %s",
              connection->peer, deed, connection->query.table);
    Buffer text = message_begin();
    wire_reply(&text, "", table, NULL);
    http_respond_json(connection, status, &text);
}

/* A table being built on a worker. */
typedef struct {
    Errand errand;
    Connection *connection;
    Buffer body;
    uint32_t max_balls;
    Table *table;
    Error error;
} Building;

/* The body is a scene, a built-in's name, the arguments of a `load`, or nothing. */
static bool read_body(const Buffer *body, Command *load, Error *error) {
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

static void build(Errand *errand) {
    Building *building = OWNER(errand, Building, errand);
    Command load = {0};
    if (read_body(&building->body, &load, &building->error)) {
        building->table =
            table_create(&load.scene, load.seed, building->max_balls, false, &building->error);
    }
    command_clear(&load);
}

static void built(Errand *errand) {
    Building *building = OWNER(errand, Building, errand);
    Connection *connection = building->connection;
    Tables *tables = &connection->site->tables;
    tables->reserved -= !tables->closed;
    if (building->table && tables_check_room(tables, connection->query.table, &building->error)) {
        const Channel *channel = tables_add(tables, connection->query.table, building->table);
        confirm(connection, 201, &channel->state->status, "made");
    } else {
        table_destroy(building->table);
        http_refuse(connection, &building->error);
    }
    connection_release(connection);
    buffer_free(&building->body);
    free(building);
}

static void start_building(Connection *connection) {
    Site *site = connection->site;
    Error error;
    if (!access_check_role(&site->access, connection->role, ROLE_CONTROL, &error) ||
        !tables_check_room(&site->tables, connection->query.table, &error)) {
        http_refuse(connection, &error);
        return;
    }
    Building *building = NEW(Building);
    *building = (Building){.errand = {.work = build, .done = built},
                           .connection = connection_retain(connection),
                           .body = connection->inbound,
                           .max_balls = (uint32_t)site->services->config->max_balls};
    connection->inbound = (Buffer){0};
    site->tables.reserved++;
    errand_start(site->services, &building->errand);
}

bool table_routes_create(Connection *connection, const Head *head, Error *error) {
    return read_name(connection, head, error) &&
           http_await_body(connection, head, start_building, error);
}

bool table_routes_remove(Connection *connection, const Head *head, Error *error) {
    if (!read_name(connection, head, error) ||
        !tables_remove(&connection->site->tables, connection->query.table, error)) {
        return false;
    }
    confirm(connection, 200, NULL, "removed");
    return true;
}
