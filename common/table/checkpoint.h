/* Saves a table between ticks as bytes, from which it goes on with the same bits. */
#pragma once

#include "table/table.h"

enum { CHECKPOINT_FORMAT = 1 };

/* The checkpoint names the table's law by its scene's model and a physics version. */
void checkpoint_write(Buffer *out, const Table *table);
/* Returns NULL if the bytes are damaged, are of a later format, or need a law that is unknown. */
Table *checkpoint_read(const char *bytes, size_t size, Error *error);
/* Reads only the setup, which costs far less, and does not check the rest. Returns NULL if the
 * setup cannot be read. */
Setup *checkpoint_read_setup(const char *bytes, size_t size);
