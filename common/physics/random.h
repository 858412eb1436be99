/* Seeded random numbers that are the same on every machine. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

Random random_seeded(uint64_t seed);
uint64_t random_bits(Random *random);
/* Returns a whole number from 0 to `bound` - 1. */
uint32_t random_below(Random *random, uint32_t bound);
/* Returns a number from 0 up to, but not including, 1. */
double random_uniform(Random *random);
/* Returns a normally distributed number with mean 0 and variance 1. */
double random_gaussian(Random *random);
