/* A byte string that grows as needed, with writers for text, JSON values and binary data, and a
 * reader for the binary data. `Buffer buffer = {0}` is an empty one. */
#pragma once

#include <stddef.h>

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

/* These write binary data that every machine reads alike. Integers are little-endian, and doubles
 * are IEEE 754. */
void pack_u32(Buffer *out, uint32_t value);
void pack_u64(Buffer *out, uint64_t value);
void pack_double(Buffer *out, double value);
/* Writes the text's length, then its bytes. */
void pack_text(Buffer *out, const char *text);

/* Reading past the end gives zeros and sets `broken`, so one check after many reads is enough. */
typedef struct {
    const char *at;
    size_t left;
    bool broken;
} Unpacker;

uint32_t unpack_u32(Unpacker *in);
uint64_t unpack_u64(Unpacker *in);
/* A value that is outside [min, max], or is NaN, also sets `broken`. */
double unpack_double(Unpacker *in, double min, double max);
/* Returns a pointer into the input. The text has no terminator. */
const char *unpack_text(Unpacker *in, size_t *length);

/* This checksum detects damage, but not forgery. It applies FNV-1a's step to eight bytes at a time
 * and then to each remaining byte, and follows each step with `sum ^= sum >> 32`. */
uint64_t pack_checksum(const char *bytes, size_t size);

/* Adds the bytes that `text` encodes, and says whether it was valid base64. Padding is optional,
 * and line breaks are ignored. */
bool buffer_add_from_base64(const char *text, Buffer *out);
void buffer_add_base64(Buffer *out, const char *bytes, size_t size);
