/* Validates, cleans, compares and decodes text, which may be untrusted. */
#pragma once

#include "base/buffer.h"

#define UTF8_MARK "\xef\xbb\xbf"

/* Returns how many bytes at the start of `text` are valid UTF-8. */
size_t text_valid_length(const char *text, size_t size);

/* Replaces control characters and invalid bytes with '?', so that a terminal or a log shows the
 * text instead of obeying it. */
void text_make_printable(char *text);

/* Copies as many whole characters as fit in `capacity` with the terminator. */
void text_copy(char *out, size_t capacity, const char *text);

bool text_starts_with(const char *text, const char *start);
/* This ignores ASCII case, as suits the endings of file names. */
bool text_ends_with(const char *text, const char *end);

/* Fills the empty buffer `out` with the text of a file, as UTF-8 with no byte-order mark and with
 * lines that end in a line feed. It reads UTF-8 and UTF-16, with or without a mark, and UTF-32 with
 * one. Anything else is taken for Windows-1252. It fails if the bytes are not text. */
bool text_decode_file(const char *bytes, size_t size, Buffer *out, Error *error);

/* Adds the bytes that `text` encodes, and says whether it was valid base64. Padding is optional,
 * and line breaks are ignored. */
bool text_read_base64(const char *text, Buffer *out);
void text_write_base64(Buffer *out, const char *bytes, size_t size);
