/* Either version of the law of disks under the plainest scheduling there is: before every event,
 * all pairs of balls, and every ball against every obstacle. */
#pragma once

#include "physics/world.h"

typedef struct {
    WorldStats stats;
    uint64_t origin_moves;
    bool has_stalled;
    /* The worst gap or overlap at a collision, in the smaller radius. Only version 1 has it. */
    double contact_error;
} OracleResult;

/* Runs from time 0 to `t`, or to just before the hit after `max_hits`, and samples at `t`. */
OracleResult oracle_run(const WorldDef *def, double t, uint64_t max_hits, BallSample *samples);
