#include "server/net/monitor_routes.h"

#include "server/monitor/health.h"
#include "server/monitor/metrics.h"
#include "server/net/http.h"

bool get_health(Connection *connection, const Head *head, Error *error) {
    (void)head, (void)error;
    const Server *server = connection->server;
    CommitThreadHealth journal = commit_thread_health(server->services->commit_thread);
    Buffer text = message_begin();
    bool healthy = health_write(&text, &server->tables, &journal, clock_now_ns(),
                                connection->role >= ROLE_WATCH);
    http_respond_json(connection, healthy ? 200 : 503, &text);
    return true;
}

bool get_metrics(Connection *connection, const Head *head, Error *error) {
    (void)head, (void)error;
    const Server *server = connection->server;
    Census census = {.connections = server->connections.count,
                     .clients = server->subscribers,
                     .journal = commit_thread_health(server->services->commit_thread)};
    Buffer text = message_begin();
    metrics_write(&text, &server->tables, &census);
    http_respond(connection, 200, METRICS_TYPE, message_finish(&text));
    return true;
}
