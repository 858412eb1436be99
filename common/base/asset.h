/* Files compiled into a program by carom_embed() in CMake. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; /* NULL in the row that ends a list. */
    const char *data; /* Followed by a zero byte. */
    size_t size;
} Asset;

/* NULL if `assets` has no such file. */
const Asset *asset_find(const Asset *assets, const char *name);
