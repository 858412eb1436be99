/* Whether the server is doing its job. It waits for no worker and no disk. */
#pragma once

#include "server/feed/tables.h"

/* Writes the body of /healthz, and says whether all is well. Only a `detailed` one names tables or
 * quotes the journal's error. */
bool health_write(Buffer *out, const Tables *tables, const CommitThreadHealth *journal,
                  uint64_t now_ns, bool detailed);
