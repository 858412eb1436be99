/* Binary serialisation that every machine reads alike. Integers are little-endian, and doubles are
 * IEEE 754. */
#pragma once

#include "base/buffer.h"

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
