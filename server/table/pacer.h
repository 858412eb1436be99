/* A table's schedule, with what is measured and logged about keeping to it. */
#pragma once

#include "server/runtime/log.h"
#include "server/table/meter.h"
#include "server/table/ticker.h"

typedef struct {
    const char *name; /* The table's. */
    Log *log;
    Meter *meter;
    Ticker ticker;
    bool said_late;
} Pacer;

/* Follows the table's rate, which is 0 while it is not to tick. Says whether there is a pace to
 * show its viewers. */
bool pacer_update(Pacer *pacer, double tick_hz, uint64_t now_ns, Pace *pace);
/* As ticker_take(). */
uint64_t pacer_take(Pacer *pacer, uint64_t now_ns);
