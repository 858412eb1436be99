/* Seeded random experiments that mix all the features of version 2 of the law of disks. */
#pragma once

#include "trial.h"

typedef enum {
    LAYOUT_LOOSE,    /* Up to 14 unequal balls and 6 obstacles, anywhere. */
    LAYOUT_ENCLOSED, /* Balls inside and outside a polygon, a ring or a stadium. */
    LAYOUT_ALIGNED,  /* Round numbers, so that balls rest, touch, graze, slide, tie and even jam. */
    LAYOUT_NARROW,   /* A box that is only a few balls wide or high. */
    LAYOUT_CROWDED,  /* Groups of small balls among dozens of obstacles, over many cells. */
    LAYOUT_SPARSE,   /* A few tiny balls, which go far enough to move the time origin. */
    LAYOUT_COUNT
} Layout;

static inline Layout layout_of(uint64_t seed) { return (Layout)(seed % LAYOUT_COUNT); }

/* Gravity, joined sides, thermal walls, a stroke of the piston and both restitutions are each drawn
 * apart from the layout. Sides and speeds are about 1. */
Trial random_experiment(uint64_t seed);

typedef struct {
    uint64_t first, end; /* `end` is one past the last. */
} SeedRange;

/* The seeds that a test should run, which are the first `count` unless CAROM_SEED chooses one
 * seed, as in "7", or a range, as in "100-199". */
SeedRange random_experiment_seeds(uint64_t count);

/* Whether a centre is inside the closed shape of a trial with LAYOUT_ENCLOSED. */
bool random_experiment_encloses(const Trial *trial, BallSample at);

/* Prints the trial as a scene, followed by its `piston` command if it has a stroke. */
void random_experiment_print(const Trial *trial);
