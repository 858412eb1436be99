/* What the engine's benchmarks share. */
#pragma once

#include "unit/physics/trial.h"

double measure_cpu_seconds(void);
/* Of this process, after giving back what is free. */
double measure_resident_bytes(void);

/* Runs `hits` more hits, and starts the trial if need be. */
void measure_run_hits(Trial *trial, uint64_t hits);
/* Runs one hit a ball, and at least 200,000. */
void measure_warm_up(Trial *trial);
/* Collisions between balls per CPU second in trial_gas(), after warm-up. */
double measure_gas_rate(uint32_t count, double cover);
