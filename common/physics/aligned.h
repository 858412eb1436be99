/* Arrays whose elements must not straddle cache lines. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

enum { CACHE_LINE = 64 };

/* A zeroed array that starts on a cache line. Release it with free(*block). */
static inline void *aligned_array(size_t count, size_t size, void **block) {
    *block = memory_zeroed(count * size + CACHE_LINE, 1);
    return (char *)*block + -(uintptr_t)*block % CACHE_LINE;
}
