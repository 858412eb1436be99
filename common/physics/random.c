#include "physics/random.h"

#include <assert.h>
#include <math.h>

Random random_seeded(uint64_t seed) { return (Random){seed}; }

/* The generator is SplitMix64. */
uint64_t random_bits(Random *random) {
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

uint32_t random_below(Random *random, uint32_t bound) {
    assert(bound > 0);
    return (uint32_t)(random_bits(random) % bound);
}

double random_uniform(Random *random) { return (double)(random_bits(random) >> 11) * 0x1p-53; }

/* Returns the natural logarithm of 0 < x < 1. The C library's result differs between machines in
 * its last bit. */
static double logarithm(double x) {
    assert(x > 0 && x < 1);
    const double ln2 = 0.6931471805599453;
    int doublings = 0;
    for (; x < 0.75; doublings++) x *= 2;
    /* ln x = 2 (z + z^3/3 + z^5/5 + ...), and z is at most 1/5. */
    double z = (x - 1) / (x + 1);
    double series = 0;
    for (int power = 23; power > 0; power -= 2) series = series * (z * z) + 1.0 / power;
    return 2 * z * series - doublings * ln2;
}

/* This is Marsaglia's polar method. */
double random_gaussian(Random *random) {
    for (;;) {
        double u = 2 * random_uniform(random) - 1;
        double v = 2 * random_uniform(random) - 1;
        double s = u * u + v * v;
        if (s > 0 && s < 1) return u * sqrt(-2 * logarithm(s) / s);
    }
}
