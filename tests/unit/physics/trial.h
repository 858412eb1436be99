/* Seeded scenes for the engine's tests and benchmark, and ways to run and measure them. */
#pragma once

#include "physics/random.h"
#include "physics/world.h"

typedef struct {
    WorldDef def;
    BallDef *balls;
    Obstacle *obstacles;
    BallSample *samples; /* As of the last trial_run(). */
    Random random;
    World *world; /* Made by the first trial_run(), or by trial_start(). */
} Trial;

/* An empty elastic box. */
Trial trial_box(double width, double height, uint64_t seed);
/* Balls of diameter and mass 1 in a square, at a temperature of exactly 1. */
Trial trial_gas(uint32_t count, double cover, uint64_t seed);
/* A small scene of a kind that depends on the seed: mixed sizes and masses, touching rows and
 * blocks with many ties, thin tables, restitution down to 0. Speeds are about 1. */
Trial trial_varied(uint64_t seed);
void trial_free(Trial *trial);

void trial_add(Trial *trial, BallDef ball);
void trial_add_obstacle(Trial *trial, Obstacle obstacle);
/* Adds balls at random places, with Gaussian velocity components of deviation `speed`. */
void trial_scatter(Trial *trial, uint32_t count, double radius, double mass, double speed);

/* Starts again from time 0. */
void trial_start(Trial *trial);
/* Advances to `t`, or until stuck, and takes samples. */
WorldStatus trial_run(Trial *trial, double t);

uint64_t trial_hash(const Trial *trial);
uint64_t trial_hits(const Trial *trial);
double trial_energy(const Trial *trial);
/* The deepest overlap with a ball or a wall, in radii of the smaller ball. Compares all pairs. */
double trial_overlap(const Trial *trial);
