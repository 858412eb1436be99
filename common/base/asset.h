/* Files compiled into a program by carom_embed() in CMake. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *name; /* It is NULL in the row that ends a list. */
    const char *data; /* A zero byte follows the data. */
    size_t size;
} Asset;

/* Returns NULL if `assets` has no such file. */
const Asset *asset_find(const Asset *assets, const char *name);
