/* `carom record`: a table's log, kept in files without a gap or a repeat. */
#pragma once

#include "lib/address.h"

typedef struct {
    const Address *address;
    const char *path;
    bool has_after; /* Else a new recording starts now. */
    uint64_t after, every;
    uint64_t rotate_bytes; /* 0 for no limit, */
    double rotate_seconds; /* as here. */
} RecordOptions;

/* Goes on until SIGINT or SIGTERM, or a failure that waiting will not mend. */
bool record_table(const RecordOptions *options, Error *error);
