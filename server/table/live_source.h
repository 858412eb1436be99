/* The source of a live table. It simulates the table, applies commands to it, and has every state
 * and command journaled before anyone sees it. */
#pragma once

#include "server/table/driver.h"

/* Takes `table`, which must be as far on as the lease in `record` allows. */
Source *live_source_create(const TableRecord *record, Table *table);
/* Creates a source that restores its table from the journal once its driver runs. It claims
 * `footprint` from its start, so that no new table can take that memory. */
Source *live_source_create_stored(const TableRecord *record, uint64_t footprint);
/* Creates a source for a stored table that is already known to be damaged. */
Source *live_source_create_damaged(const TableRecord *record, const Error *damage);
