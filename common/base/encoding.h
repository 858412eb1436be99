/* Text as editors and spreadsheets save it, and bytes as JSON carries them. */
#pragma once

#include "base/buffer.h"

/* Fills the empty buffer `out` with the text of a file, as UTF-8 with no byte-order mark and with
 * "\n" ending its lines. Reads UTF-8, UTF-16 in either byte order, with or without a mark, and
 * marked UTF-32; anything else is taken for Windows-1252. Fails on what is not text. */
bool encoding_read_text(const char *bytes, size_t size, Buffer *out, Error *error);

/* Adds the bytes that `text` stands for, and says whether it was base64. Padding is optional, and
 * line breaks are passed over. */
bool encoding_read_base64(const char *text, Buffer *out);
void encoding_write_base64(Buffer *out, const char *bytes, size_t size);
