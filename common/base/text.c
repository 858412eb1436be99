#include "base/text.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

static bool is_continuation(char byte) { return ((unsigned char)byte & 0xc0) == 0x80; }

/* Puts the character at `text` in `code`. Returns its length in bytes, or 0 if it is not valid. */
static size_t decode(const char *text, size_t size, uint32_t *code) {
    static const uint32_t MIN_CODE[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = (unsigned char)text[0];
    *code = lead;
    if (lead < 0x80) return 1;
    size_t length = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
    if (length == 0 || length > size) return 0;
    *code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(text[i])) return 0;
        *code = *code << 6 | ((unsigned char)text[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= MIN_CODE[length] && *code <= 0x10ffff && !surrogate ? length : 0;
}

size_t text_valid_length(const char *text, size_t size) {
    size_t at = 0;
    while (at < size) {
        uint32_t code;
        size_t length = decode(text + at, size - at, &code);
        if (length == 0) break;
        at += length;
    }
    return at;
}

void text_make_printable(char *text) {
    size_t size = strlen(text), kept = 0;
    for (size_t at = 0; at < size;) {
        uint32_t code;
        size_t length = decode(text + at, size - at, &code);
        if (length == 0 || code < 0x20 || (code >= 0x7f && code < 0xa0)) {
            text[kept++] = '?';
        } else {
            memmove(text + kept, text + at, length);
            kept += length;
        }
        at += length ? length : 1;
    }
    text[kept] = '\0';
}

void text_copy(char *out, size_t capacity, const char *text) {
    assert(capacity > 0);
    size_t length = strnlen(text, capacity - 1);
    while (length > 0 && is_continuation(text[length])) length--;
    memmove(out, text, length);
    out[length] = '\0';
}

bool text_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_ends_with(const char *text, const char *end) {
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcasecmp(text + length - end_length, end) == 0;
}
