/* The temperature and pressure of a gas of disks, as docs/results.md defines them. */
#pragma once

#include <math.h>

#include "physics/world.h"

/* In two dimensions kT is the mean kinetic energy of a ball. Returns NaN if there are no balls. */
static inline double gas_temperature(double energy, uint32_t count) {
    return count > 0 ? energy / count : NAN;
}

/* The length of wall on which the gas presses. A ball's centre stays a radius from each wall. */
static inline double gas_wall_length(Box box, double mean_radius) {
    return 2 * (box.width + box.height) - 8 * mean_radius;
}

/* The mean pressure while the walls received `impulse`. Returns NaN if no time passed. */
static inline double gas_pressure(double impulse, double duration, double wall_length) {
    return duration > 0 && wall_length > 0 ? impulse / (duration * wall_length) : NAN;
}
