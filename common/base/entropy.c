#include "base/entropy.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

uint32_t entropy_u32(void) {
    uint32_t bits;
    if (getentropy(&bits, sizeof bits) == 0) return bits;
    perror("carom: the system gives no random numbers");
    abort();
}

void entropy_hex(char *out, size_t size) {
    assert(size > 0);
    for (size_t i = 0; i + 1 < size; i++) out[i] = "0123456789abcdef"[entropy_u32() & 0xf];
    out[size - 1] = '\0';
}
