#include "server/net/routes.h"

#include <string.h>

#include "base/asset.h"
#include "base/text.h"
#include "server/net/commands.h"
#include "server/net/http.h"
#include "server/net/join_route.h"
#include "server/net/monitor_routes.h"
#include "server/net/state_routes.h"
#include "server/net/subscription.h"
#include "server/net/table_routes.h"

extern const Asset WEB_FILES[], API_FILES[];

static bool post_command(Connection *connection, const Head *head, Error *error) {
    /* A small command is read whatever the role, since a few are open to all. */
    Error too_large;
    if (http_await_body(connection, head, commands_submit, &too_large)) return true;
    if (access_check_role(&connection->server->access, connection->role, ROLE_CONTROL, error)) {
        *error = too_large;
    }
    record_refusal(connection, error);
    return false;
}

static bool get_feed(Connection *connection, const Head *head, Error *error) {
    (void)head;
    if (!subscription_find_feed(connection, error) || !subscription_claim_slot(connection, error))
        return false;
    http_begin_stream(connection, "application/x-ndjson");
    subscription_start(connection);
    return true;
}

static bool get_scenes(Connection *connection, const Head *head, Error *error) {
    (void)head, (void)error;
    Buffer text = message_begin();
    wire_builtins(&text);
    http_respond_json(connection, 200, &text);
    return true;
}

static bool get_websocket(Connection *connection, const Head *head, Error *error) {
    (void)connection, (void)head;
    return error_invalid(error, "", "/ws is a WebSocket; /api/feed gives the same over HTTP");
}

typedef struct {
    const char *path; /* One that ends in "/" takes a name after it. */
    const char *method;
    Role role;
    /* Answers, now or later; or fails, for the caller to refuse. */
    bool (*serve)(Connection *connection, const Head *head, Error *error);
} Route;

static const Route ROUTES[] = {
    {"/api/command", "POST", ROLE_NONE, post_command},
    {"/api/feed", "GET", ROLE_WATCH, get_feed},
    {"/api/state", "GET", ROLE_WATCH, table_routes_state},
    {"/api/scene", "GET", ROLE_WATCH, table_routes_scene},
    {"/api/snapshot", "GET", ROLE_WATCH, table_routes_snapshot},
    {"/api/history", "GET", ROLE_WATCH, table_routes_history},
    {"/api/scenes", "GET", ROLE_WATCH, get_scenes},
    {"/api/join", "GET", ROLE_WATCH, get_join},
    {"/api/tables", "GET", ROLE_WATCH, table_routes_list},
    {TABLE_PATH, "PUT", ROLE_CONTROL, table_routes_create},
    {TABLE_PATH, "DELETE", ROLE_CONTROL, table_routes_remove},
    {"/healthz", "GET", ROLE_NONE, get_health},
    {"/metrics", "GET", ROLE_WATCH, get_metrics},
    {"/ws", "GET", ROLE_NONE, get_websocket},
};

static const char *media_type(const char *name) {
    if (text_ends_with(name, ".js")) return "text/javascript; charset=utf-8";
    if (text_ends_with(name, ".css")) return "text/css; charset=utf-8";
    if (text_ends_with(name, ".svg")) return "image/svg+xml";
    if (text_ends_with(name, ".json")) return JSON_TYPE;
    return "text/html; charset=utf-8";
}

/* The page and the API's description, which are open to all. */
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
                   head_read_query(connection, error) && route->serve(connection, head, error);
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
    if (!head_read(connection, &head, &error) || !serve(connection, &head, &error)) {
        http_refuse(connection, &error);
    }
}
