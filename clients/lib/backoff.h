/* Exponential back-off with jitter, for connecting again after a failure. */
#pragma once

#include <stdint.h>

enum { BACKOFF_FIRST_MS = 250, BACKOFF_MAX_MS = 5000 };

/* The limit starts at BACKOFF_FIRST_MS and doubles with each earlier failure. `random_bits` picks a
 * wait in its upper half, so that the clients of a restarted server do not all return at once. */
static inline uint32_t backoff_ms(uint64_t earlier_failures, uint32_t random_bits) {
    uint32_t limit = BACKOFF_FIRST_MS;
    for (uint64_t i = 0; i < earlier_failures && limit < BACKOFF_MAX_MS; i++) limit *= 2;
    if (limit > BACKOFF_MAX_MS) limit = BACKOFF_MAX_MS;
    return limit - random_bits % (limit / 2);
}
