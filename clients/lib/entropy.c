#include "lib/entropy.h"

#include <sys/random.h>

#include "base/clock.h"

uint32_t entropy_bits(void) {
    uint32_t bits;
    /* No secret depends on these bits, so the clock will do where the system has none. */
    return getentropy(&bits, sizeof bits) == 0 ? bits : (uint32_t)clock_now_ns() * 2654435761U;
}
