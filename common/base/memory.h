/* Allocation that never returns NULL. Limits on input bound what is asked for; if the system still
 * refuses, the program says so and aborts. Release the memory with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEW(Type) ((Type *)memory_zeroed(1, sizeof(Type)))

__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
/* As with realloc(), `block` may be NULL, and new bytes are not cleared. */
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);
/* Returns a copy of `size` bytes, followed by a zero byte. */
__attribute__((returns_nonnull)) void *memory_copy(const void *bytes, size_t size);
