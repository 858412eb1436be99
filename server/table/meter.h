/* What a table's job measures, for the network thread to read at any time. Each value has one
 * writer, so counting takes neither a lock nor a locked instruction. The caller supplies the time.
 * A meter of zeros is a new one. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "physics/world.h"

enum { HISTOGRAM_BOUNDS = 13 };
extern const uint64_t HISTOGRAM_BOUNDS_NS[HISTOGRAM_BOUNDS];

typedef struct {
    /* Bucket i counts the durations above bound i - 1 and up to bound i. The last has no limit. */
    _Atomic uint64_t buckets[HISTOGRAM_BOUNDS + 1];
    _Atomic uint64_t sum_ns;
} Histogram;

typedef struct {
    Histogram duration; /* From the start of a tick to its end. */
    Histogram lateness; /* From when a tick was due to its start. */
} Timings;

typedef struct {
    Timings timings;
    _Atomic uint64_t ticks, collisions, wall_hits, safeguards; /* These are totals over all runs. */
    _Atomic uint64_t period_ns;   /* 0 unless the table should be ticking on a schedule. */
    _Atomic uint64_t progress_ns; /* When a tick last ended, or that schedule began. */
    atomic_bool held;             /* The table waits for a journal that could not be written. */
    WorldStats counted; /* The part of this run that has been counted. Only the job uses it. */
} Meter;

void histogram_observe(Histogram *histogram, uint64_t duration_ns);
void timings_add(Timings *total, const Timings *part);

/* Counts what has happened in the world since the last call, or since `counted` was set. */
void meter_count_hits(Meter *meter, WorldStats stats);
void meter_end_tick(Meter *meter, uint64_t began_ns, uint64_t now_ns);
/* Notes that ticks are expected at this rate from now on, or not at all if it is 0. */
void meter_expect(Meter *meter, double tick_hz, uint64_t now_ns);

/* Returns how long the table has gone without ending a tick, if that is far too long; else 0. */
uint64_t meter_stalled_ns(const Meter *meter, uint64_t now_ns);
