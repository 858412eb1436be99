/* Watches a shot on cloth for what must never happen, at every event and between events. */
#pragma once

#include "pool.h"

typedef struct {
    bool rested;
    bool escaped; /* A ball was neither on the cloth nor in a pocket. */
    double rise;  /* The most that energy rose from one look to the next, over the first energy. */
    double overlap; /* The deepest with a ball or a cushion, in radii of the smaller ball. */
    WorldStats stats;
} Audit;

/* Runs until all is still, or for `max_events`. */
Audit audit_shot(const Pool *pool, uint64_t max_events);
