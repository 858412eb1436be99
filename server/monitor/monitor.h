/* The server's measurements, in Prometheus's text format. */
#pragma once

#include "server/feed/tables.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* What the tables do not know. */
typedef struct {
    size_t connections, clients;
    CommitThreadHealth journal;
} Census;

void metrics_write(Buffer *out, const Tables *tables, const Census *census);

/* Whether the server is doing its job. It waits for no worker and no disk. */
/* Writes the body of /healthz, and says whether all is well. Only a `detailed` one names tables or
 * quotes the journal's error. */
bool health_write(Buffer *out, const Tables *tables, const CommitThreadHealth *journal,
                  uint64_t now_ns, bool detailed);
