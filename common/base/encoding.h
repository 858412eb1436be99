/* Converts the text of files to UTF-8, and converts bytes to and from base64. */
#pragma once

#include "base/buffer.h"

/* Fills the empty buffer `out` with the text of a file, as UTF-8 with no byte-order mark and with
 * lines that end in a line feed. It reads UTF-8 and UTF-16, with or without a mark, and UTF-32 with
 * one. Anything else is taken for Windows-1252. It fails if the bytes are not text. */
bool encoding_read_text(const char *bytes, size_t size, Buffer *out, Error *error);

/* Adds the bytes that `text` encodes, and says whether it was valid base64. Padding is optional,
 * and line breaks are ignored. */
bool encoding_read_base64(const char *text, Buffer *out);
void encoding_write_base64(Buffer *out, const char *bytes, size_t size);
