/* Keeps other sites' pages out. A browser lets any page open a WebSocket to any server, saying
 * where it came from in Origin; and a page can point its own host name at 127.0.0.1, which shows in
 * Host. */
#pragma once

#include "server/runtime/config.h"

/* Each header is "" if it was not sent. */
bool origin_check_host(const Config *config, bool loopback, const char *host, Error *error);
bool origin_check(const Config *config, const char *origin, const char *host, Error *error);
