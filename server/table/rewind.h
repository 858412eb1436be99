/* Plans a `rewind`, by computing a past state again from the journal. */
#pragma once

#include <stdatomic.h>

#include "journal/cursor.h"
#include "table/change.h"

typedef struct {
    Journal *journal;
    int64_t id;                 /* The table's, in the journal. */
    const atomic_bool *closing; /* Another thread sets it to have the work abandoned. */
    Gate gate;
} RewindSource;

/* As change_plan(). It may wait for the disk. */
bool rewind_plan(RewindSource source, const Table *table, uint64_t seq, Change *change,
                 Error *error);
