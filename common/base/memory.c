#include "base/memory.h"

#include <stdio.h>
#include <string.h>

static void *checked(void *block) {
    if (block) return block;
    fputs("carom: out of memory\n", stderr);
    abort();
}

void *memory_zeroed(size_t count, size_t size) { return checked(calloc(count ? count : 1, size)); }

void *memory_resize(void *block, size_t count, size_t size) {
    return checked(reallocarray(block, count ? count : 1, size));
}

void *memory_copy(const void *bytes, size_t size) {
    char *copy = memory_resize(NULL, size + 1, 1);
    if (size > 0) memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}
