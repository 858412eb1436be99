/* Sentences about input that was accepted, but that probably does not do what was meant.
 * `Warnings warnings = {0}` holds none. */
#pragma once

#include "base/buffer.h"

typedef struct {
    Buffer messages; /* Each message is followed by a zero byte. */
} Warnings;

/* Adds a message unless it is there already, and says whether it was new. Like an error's message,
 * it is cut to a bounded length and made one printable line, whatever it quotes. */
PRINTF_LIKE(2) bool warnings_add(Warnings *warnings, const char *format, ...);
/* Returns the message after `previous`, or the first if that is NULL. Returns NULL at the end. */
const char *warnings_next(const Warnings *warnings, const char *previous);
/* Writes the member "warnings" of a JSON object after a comma, unless there are none. */
void warnings_write(Buffer *out, const Warnings *warnings);
void warnings_free(Warnings *warnings);
