/* A byte string that grows as needed. `Buffer buffer = {0}` is an empty one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct {
    char *data; /* It is NULL until something is added. After that, a zero byte follows it. */
    size_t size, capacity;
} Buffer;

/* Frees the bytes and leaves an empty buffer. */
void buffer_free(Buffer *buffer);
void buffer_clear(Buffer *buffer);
/* Removes the first `size` bytes. */
void buffer_consume(Buffer *buffer, size_t size);

/* To write in place, get room for `size` more bytes from buffer_reserve(), then give the end of
 * what was written to buffer_commit(). */
char *buffer_reserve(Buffer *buffer, size_t size);
void buffer_commit(Buffer *buffer, const char *end);

void buffer_add(Buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(Buffer *buffer, const char *text);
PRINTF_LIKE(2) void buffer_printf(Buffer *buffer, const char *format, ...);

/* Each of these adds the literal text `before`, such as ",\"dt\":", and then a JSON value. */
void buffer_add_number(Buffer *buffer, const char *before, double value);
void buffer_add_count(Buffer *buffer, const char *before, uint64_t value);
void buffer_add_bool(Buffer *buffer, const char *before, bool value);
void buffer_add_string(Buffer *buffer, const char *before, const char *text);
/* Adds a number rounded to `digits` significant digits, or exactly if `digits` is 0. */
void buffer_add_rounded(Buffer *buffer, const char *before, double value, int digits);
