/* Numbers and byte strings in a form that every machine reads alike: least significant byte first,
 * doubles as IEEE 754. */
#pragma once

#include "base/buffer.h"

void pack_u32(Buffer *out, uint32_t value);
void pack_u64(Buffer *out, uint64_t value);
void pack_double(Buffer *out, double value);
/* With its length first. */
void pack_text(Buffer *out, const char *text);

/* Reading past the end gives zeros and sets `broken`, so one check after many reads is enough. */
typedef struct {
    const char *at;
    size_t left;
    bool broken;
} Unpacker;

uint32_t unpack_u32(Unpacker *in);
uint64_t unpack_u64(Unpacker *in);
/* One that is outside [least, most], or NaN, also sets `broken`. */
double unpack_double(Unpacker *in, double min, double max);
/* Points into the input; there is no terminator. */
const char *unpack_text(Unpacker *in, size_t *length);

/* Tells damage, not forgery: FNV-1a's step on eight bytes at a time, then on the rest, each
 * step followed by `sum ^= sum >> 32`. */
uint64_t pack_checksum(const char *bytes, size_t size);
