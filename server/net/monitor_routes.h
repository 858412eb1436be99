/* GET /healthz and GET /metrics. Both answer at once, from the network's thread. */
#pragma once

#include "server/net/head.h"

bool get_health(Connection *connection, const Head *head, Error *error);
bool get_metrics(Connection *connection, const Head *head, Error *error);
