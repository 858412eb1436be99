/* The bodies of /metrics and /healthz. Writing them waits for no worker and no disk. */
#pragma once

#include "server/feed/channel.h"
#include "server/table/journal_writer.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* The measurements that come from outside the tables. */
typedef struct {
    size_t connections, clients;
    CommitThreadHealth journal;
} ServerMetrics;

/* Writes the server's metrics in Prometheus's text format. */
void metrics_write(Buffer *out, const Tables *tables, const ServerMetrics *metrics);

/* Writes the health report as JSON, and returns whether the server is healthy. Only a `detailed`
 * report names tables or quotes the error of the journal. */
bool health_write(Buffer *out, const Tables *tables, const CommitThreadHealth *journal,
                  uint64_t now_ns, bool detailed);
