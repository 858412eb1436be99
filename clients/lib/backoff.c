#include "lib/backoff.h"

uint32_t backoff_ms(uint64_t earlier_failures, uint32_t random_bits) {
    uint32_t limit = BACKOFF_FIRST_MS;
    for (uint64_t i = 0; i < earlier_failures && limit < BACKOFF_MAX_MS; i++) limit *= 2;
    if (limit > BACKOFF_MAX_MS) limit = BACKOFF_MAX_MS;
    return limit - random_bits % (limit / 2);
}
