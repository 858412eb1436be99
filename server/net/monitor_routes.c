#include "net/monitor_routes.h"

#include "monitor/health.h"
#include "monitor/metrics.h"
#include "net/http.h"

bool monitor_routes_health(Connection *connection, const Head *head, Error *error) {
    (void)head, (void)error;
    const Site *site = connection->site;
    ArchiveHealth journal = archive_health(site->services->archive);
    Buffer text = message_begin();
    bool well = health_write(&text, &site->tables, &journal, clock_now_ns(),
                             connection->role >= ROLE_WATCH);
    http_respond_json(connection, well ? 200 : 503, &text);
    return true;
}

bool monitor_routes_metrics(Connection *connection, const Head *head, Error *error) {
    (void)head, (void)error;
    const Site *site = connection->site;
    Census census = {.connections = site->connections.count,
                     .clients = site->subscribers,
                     .journal = archive_health(site->services->archive)};
    Buffer text = message_begin();
    metrics_write(&text, &site->tables, &census);
    http_respond(connection, 200, METRICS_TYPE, message_finish(&text));
    return true;
}
