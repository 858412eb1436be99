#include "physics/sample_hash.h"

#include <string.h>

static uint64_t hash_double(uint64_t hash, double value) {
    uint64_t bits = 0;
    if (value != 0) memcpy(&bits, &value, sizeof bits);
    for (int shift = 0; shift < 64; shift += 8) {
        hash = (hash ^ ((bits >> shift) & 0xff)) * UINT64_C(0x100000001b3);
    }
    return hash;
}

uint64_t sample_hash(const BallSample *samples, uint32_t count) {
    return sample_hash_spinning(samples, NULL, count);
}

uint64_t sample_hash_spinning(const BallSample *samples, const SpinSample *spins, uint32_t count) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (uint32_t id = 0; id < count; id++) {
        hash = hash_double(hash, samples[id].x);
        hash = hash_double(hash, samples[id].y);
        hash = hash_double(hash, samples[id].vx);
        hash = hash_double(hash, samples[id].vy);
        if (!spins) continue;
        hash = hash_double(hash, spins[id].spin.wx);
        hash = hash_double(hash, spins[id].spin.wy);
        hash = hash_double(hash, spins[id].spin.wz);
    }
    return hash;
}
