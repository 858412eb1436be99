/* Goes through a tape once, in the background, and leaves checkpoints that make seeking quick. */
#pragma once

#include "core/pool.h"
#include "replay/tape.h"

typedef struct Scout Scout;

/* The tape must outlast the pool. */
Scout *scout_start(const Tape *tape, Pool *pool);
/* Ends its work, if any is left. It frees itself. */
void scout_dismiss(Scout *scout);
