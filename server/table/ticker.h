/* A table's schedule: when its ticks are due, and whether they keep up. The caller supplies the
 * time. A ticker of zeros is a stopped one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool late;
    double hz;      /* The rate that was reached. */
    double tick_hz; /* The rate that was wanted. */
    bool stepping;  /* A long step or advance is under way. Only the driver sets this. */
} Pace;

typedef struct {
    double tick_hz;
    uint64_t start_ns, taken; /* Tick k of this schedule is due k periods after its start. */
    uint64_t window_ns, window_ticks; /* When the pace was last measured, and the ticks since. */
    bool slipped;                     /* The schedule has had to start afresh since then. */
    bool late;
} Ticker;

/* Sets the rate, which is 0 to stop. At a new rate, the first tick is due within one period.
 * Returns whether there is a `pace` to report. There is one about every second while the ticks are
 * late, and one more when they catch up or stop. */
bool ticker_update(Ticker *ticker, double tick_hz, uint64_t now_ns, Pace *pace);
/* When the next tick is due. The ticker must not be stopped. */
uint64_t ticker_due_ns(const Ticker *ticker);
/* Takes the next tick. Returns the time that it was due or, if it is far too late, `now_ns`. */
uint64_t ticker_take(Ticker *ticker, uint64_t now_ns);
