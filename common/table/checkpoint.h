/* A table between ticks, as bytes from which it goes on with the same bits. */
#pragma once

#include "table/table.h"

enum { CHECKPOINT_FORMAT = 1 };

void checkpoint_write(Buffer *out, const Table *table);
/* NULL if the bytes are damaged, or of a later format or physics. */
Table *checkpoint_read(const char *bytes, size_t size, Error *error);
/* Only its setup, which costs far less. The rest is not checked. NULL if that cannot be read. */
Setup *checkpoint_read_setup(const char *bytes, size_t size);
