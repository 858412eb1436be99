/* When ticks are due, and whether they keep up. The caller supplies the time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "server/runtime/log.h"
#include "server/table/meter.h"

/* A tick later than this is not made up for: the schedule starts afresh from it. */
#define TICKER_SLACK_NS UINT64_C(50000000)

typedef struct {
    bool late;
    double hz, tick_hz; /* Reached, and wanted. */
} Pace;

typedef struct {
    double tick_hz;
    uint64_t start_ns, taken; /* Tick k of this schedule is due k periods after its start. */
    uint64_t window_ns, window_ticks;
    bool slipped, late;
} Ticker;

/* The first tick is due within one period from now. */
void ticker_start(Ticker *ticker, double tick_hz, uint64_t now_ns);
uint64_t ticker_due_ns(const Ticker *ticker);
/* Takes the tick that is due, and returns the time that it counts as due at. */
uint64_t ticker_take(Ticker *ticker, uint64_t now_ns);

/* Whether there is a pace to report: about once a second while late, and once on recovering. */
bool ticker_report(Ticker *ticker, uint64_t now_ns, Pace *pace);
/* Likewise for a table that stops ticking, and so stops being late. */
bool ticker_stop(Ticker *ticker, Pace *pace);

/* A table's schedule, with what is measured and logged about keeping to it. */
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
