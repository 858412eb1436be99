#include "base/text.h"

#include <assert.h>
#include <iconv.h>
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

#define DOS_END_OF_FILE '\x1a'
/* One byte of any of these encodings becomes at most this many bytes of UTF-8. */
enum { MAX_GROWTH = 3 };

static bool begins(const char *bytes, size_t size, const char *start, size_t start_size) {
    return size >= start_size && memcmp(bytes, start, start_size) == 0;
}

static const char *encoding_of(const char *bytes, size_t size) {
    if (begins(bytes, size, "\xff\xfe\0\0", 4) || begins(bytes, size, "\0\0\xfe\xff", 4))
        return "UTF-32";
    /* In UTF-16 each ASCII character has a zero byte, whose offset gives the byte order. A single
     * zero is only damage. */
    const char *zero = size > 0 ? memrchr(bytes, '\0', size) : NULL;
    if (zero && zero != memchr(bytes, '\0', size))
        return (zero - bytes) % 2 ? "UTF-16LE" : "UTF-16BE";
    bool utf8 = begins(bytes, size, UTF8_MARK, 3) || text_valid_length(bytes, size) == size;
    return utf8 ? "UTF-8" : "WINDOWS-1252";
}

/* On failure `out` has the text that came before the fault. */
static bool convert(const char *encoding, const char *bytes, size_t size, Buffer *out) {
    size_t room = MAX_GROWTH * size;
    char *from = (char *)bytes, *to = buffer_reserve(out, room);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter != -1) {
        iconv(converter, &from, &size, &to, &room);
        iconv_close(converter);
    }
    buffer_commit(out, to);
    return size == 0;
}

/* Removes any byte-order mark, makes every line end a line feed, and returns the number of the last
 * line. */
static size_t normalise(Buffer *text) {
    const char *from = text->data, *end = from + text->size;
    char *to = text->data;
    size_t line = 1;
    while (text_starts_with(from, UTF8_MARK)) from += strlen(UTF8_MARK);
    if (from < end && end[-1] == DOS_END_OF_FILE) end--;
    for (; from < end; from++) {
        if (from[0] == '\r' && from[1] == '\n') continue;
        *to = (char)(*from == '\r' ? '\n' : *from);
        line += *to++ == '\n';
    }
    buffer_commit(text, to);
    return line;
}

bool text_decode_file(const char *bytes, size_t size, Buffer *out, Error *error) {
    if (begins(bytes, size, "PK\3\4", 4) || begins(bytes, size, "\xd0\xcf\x11\xe0", 4)) {
        return error_invalid(error, "",
                             "this is not text but a workbook or an archive: save as CSV");
    }
    const char *encoding = encoding_of(bytes, size);
    bool whole = convert(encoding, bytes, size, out);
    if (strlen(out->data) < out->size) return error_invalid(error, "", "this is not text");
    size_t line = normalise(out);
    return whole || error_invalid(error, "", "line %zu: this is not text in %s", line, encoding);
}

static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool text_read_base64(const char *text, Buffer *out) {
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

void text_write_base64(Buffer *out, const char *bytes, size_t size) {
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
