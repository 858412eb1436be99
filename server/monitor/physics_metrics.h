/* The gauges of each table's physics, in Prometheus's text format. */
#pragma once

#include "server/feed/channel.h"

/* This runs on the network thread, so it never visits the balls. */
void physics_metrics_write(Buffer *out, const Tables *tables);
