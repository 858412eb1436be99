#include "base/buffer.h"

#include <assert.h>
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

void buffer_add_number(Buffer *buffer, const char *before, double value) {
    buffer_add_text(buffer, before);
    buffer_commit(buffer, number_write(buffer_reserve(buffer, NUMBER_SIZE), value));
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

void buffer_add_rounded(Buffer *buffer, const char *before, double value, int digits) {
    buffer_add_text(buffer, before);
    char *at = buffer_reserve(buffer, NUMBER_SIZE);
    buffer_commit(buffer,
                  digits ? number_write_significant(at, value, digits) : number_write(at, value));
}
