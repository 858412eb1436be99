/* The law of disks under the plainest scheduling there is: all pairs, before every event. */
#pragma once

#include "physics/world.h"

typedef struct {
    WorldStats stats;
    uint64_t origin_moves;
    double contact_error; /* The worst gap or overlap at a collision, in the smaller radius. */
} OracleResult;

/* Runs from time 0 to `t`, or to just before the hit after `max_hits`, and samples at `t`. */
OracleResult oracle_run(const WorldDef *def, double t, uint64_t max_hits, BallSample *samples);
