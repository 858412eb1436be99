/* `carom export`: a range of states, as rows or lines, on standard output. */
#pragma once

#include "lib/address.h"

typedef struct {
    uint64_t from, to, every; /* Both ends are included. */
    bool csv;
} ExportOptions;

/* `paths` ends with NULL. Each fails if the range holds no state, and warns of gaps. */
bool export_files(const ExportOptions *options, const char **paths, Error *error);
bool export_history(const ExportOptions *options, const Address *address, Error *error);
