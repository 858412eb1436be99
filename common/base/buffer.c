#include "base/buffer.h"

#include <assert.h>
#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

void buffer_clear(Buffer *buffer) {
    if (buffer->data) buffer_commit(buffer, buffer->data);
}

void buffer_consume(Buffer *buffer, size_t size) {
    assert(size <= buffer->size);
    if (size == 0) return;
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size + 1);
}

char *buffer_reserve(Buffer *buffer, size_t size) {
    size_t needed = buffer->size + size + 1;
    if (needed > buffer->capacity) {
        buffer->capacity = needed > 2 * buffer->capacity ? needed : 2 * buffer->capacity;
        buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
    }
    return buffer->data + buffer->size;
}

void buffer_commit(Buffer *buffer, const char *end) {
    assert(end >= buffer->data && end < buffer->data + buffer->capacity);
    buffer->size = (size_t)(end - buffer->data);
    buffer->data[buffer->size] = '\0';
}

void buffer_add(Buffer *buffer, const void *bytes, size_t size) {
    char *out = buffer_reserve(buffer, size);
    if (size > 0) memcpy(out, bytes, size);
    buffer_commit(buffer, out + size);
}

void buffer_add_text(Buffer *buffer, const char *text) { buffer_add(buffer, text, strlen(text)); }

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *out = buffer_reserve(buffer, size);
    va_start(arguments, format);
    vsnprintf(out, size + 1, format, arguments);
    va_end(arguments);
    buffer_commit(buffer, out + size);
}

void buffer_add_rounded(Buffer *buffer, const char *before, double value, int digits) {
    buffer_add_text(buffer, before);
    char *at = buffer_reserve(buffer, NUMBER_SIZE);
    buffer_commit(buffer,
                  digits ? number_write_significant(at, value, digits) : number_write(at, value));
}

void buffer_add_number(Buffer *buffer, const char *before, double value) {
    buffer_add_rounded(buffer, before, value, 0);
}

void buffer_add_count(Buffer *buffer, const char *before, uint64_t value) {
    buffer_add_text(buffer, before);
    buffer_commit(buffer, number_write_count(buffer_reserve(buffer, NUMBER_SIZE), value));
}

void buffer_add_bool(Buffer *buffer, const char *before, bool value) {
    buffer_add_text(buffer, before);
    buffer_add_text(buffer, value ? "true" : "false");
}

void buffer_add_string(Buffer *buffer, const char *before, const char *text) {
    buffer_add_text(buffer, before);
    buffer_add_text(buffer, "\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '"' || *at == '\\') {
            buffer_printf(buffer, "\\%c", *at);
        } else if (*at < 0x20 || *at == 0x7f) {
            buffer_printf(buffer, "\\u%04x", *at);
        } else if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) {
            buffer_printf(buffer, "\\u%04x", *++at); /* Terminals obey the C1 controls too. */
        } else {
            buffer_add(buffer, at, 1);
        }
    }
    buffer_add_text(buffer, "\"");
}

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

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool buffer_add_from_base64(const char *text, Buffer *out) {
    char *to = buffer_reserve(out, strlen(text));
    unsigned bits = 0, count = 0;
    for (; *text && *text != '='; text++) {
        if (*text == '\n' || *text == '\r') continue;
        const char *digit = strchr(DIGITS, *text);
        if (!digit) break;
        bits = bits << 6 | (unsigned)(digit - DIGITS);
        count += 6;
        if (count < 8) continue;
        count -= 8;
        *to++ = (char)(bits >> count);
    }
    buffer_commit(out, to);
    return count < 6 && text[strspn(text, "=\r\n")] == '\0';
}

void buffer_add_base64(Buffer *out, const char *bytes, size_t size) {
    char *to = buffer_reserve(out, (size + 2) / 3 * 4);
    for (size_t at = 0; at < size; at += 3) {
        size_t count = size - at < 3 ? size - at : 3;
        unsigned bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (unsigned)(unsigned char)bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++) *to++ = i <= count ? DIGITS[bits >> (18 - 6 * i) & 63] : '=';
    }
    buffer_commit(out, to);
}
