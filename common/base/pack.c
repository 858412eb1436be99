#include "base/pack.h"

#include <endian.h>
#include <string.h>

void pack_u32(Buffer *out, uint32_t value) {
    buffer_add(out, &(uint32_t){htole32(value)}, sizeof value);
}

void pack_u64(Buffer *out, uint64_t value) {
    buffer_add(out, &(uint64_t){htole64(value)}, sizeof value);
}

void pack_double(Buffer *out, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    pack_u64(out, bits);
}

void pack_text(Buffer *out, const char *text) {
    pack_u32(out, (uint32_t)strlen(text));
    buffer_add_text(out, text);
}

static const char *take(Unpacker *in, size_t size) {
    in->broken |= size > in->left;
    if (in->broken) return NULL;
    in->at += size;
    in->left -= size;
    return in->at - size;
}

uint32_t unpack_u32(Unpacker *in) {
    uint32_t value = 0;
    const char *bytes = take(in, sizeof value);
    if (bytes) memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

uint64_t unpack_u64(Unpacker *in) {
    uint64_t value = 0;
    const char *bytes = take(in, sizeof value);
    if (bytes) memcpy(&value, bytes, sizeof value);
    return le64toh(value);
}

double unpack_double(Unpacker *in, double min, double max) {
    uint64_t bits = unpack_u64(in);
    double value;
    memcpy(&value, &bits, sizeof value);
    in->broken |= !(value >= min && value <= max);
    return value;
}

const char *unpack_text(Unpacker *in, size_t *length) {
    *length = unpack_u32(in);
    const char *text = take(in, *length);
    if (!text) *length = 0;
    return text ? text : "";
}

/* Multiplying spreads a change only towards the higher bits, so the shift brings it down again. */
static uint64_t mix(uint64_t sum, uint64_t value) {
    sum = (sum ^ value) * UINT64_C(0x100000001b3);
    return sum ^ sum >> 32;
}

uint64_t pack_checksum(const char *bytes, size_t size) {
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    Unpacker in = {.at = bytes, .left = size};
    while (in.left >= 8) sum = mix(sum, unpack_u64(&in));
    for (size_t i = 0; i < in.left; i++) sum = mix(sum, (unsigned char)in.at[i]);
    return sum;
}
