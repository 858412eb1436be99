/* Validates, cleans and compares UTF-8 text, which may be untrusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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
