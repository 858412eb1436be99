/* Figures that follow from a sample of the balls. */
#pragma once

#include <stdint.h>

#include "physics/ball.h"

/* 64-bit FNV-1a over x, y, vx and vy of each ball in turn, each as the eight bytes of its IEEE 754
 * double, least significant first, with minus zero as zero. */
uint64_t sample_hash(const BallSample *samples, uint32_t count);
/* The same, with wx, wy and wz after each ball's vy. */
uint64_t sample_hash_spinning(const BallSample *samples, const SpinSample *spins, uint32_t count);
