/* What a checkpoint line says of the recording that it is in. */
#pragma once

#include "base/json.h"

typedef struct {
    char table[65], history[65];
    uint64_t every;
} Label;

bool label_read(const char *text, size_t size, Label *label, Error *error);
