/* The source of a live table. It simulates the table, applies commands to it, and has every state
 * and command journaled before anyone sees it. */
#pragma once

#include "server/table/driver.h"

/* Takes `table`, which must be as far on as the lease in `record` allows. */
Source *live_source_create(const TableRecord *record, Table *table);
