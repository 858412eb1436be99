/* Asks memory for what the coming events will read. It changes no result, only the waiting. */
#pragma once

#include "physics/grid.h"

enum { FORESIGHT_SITES = 8 };

/* Zeroed to begin with. */
typedef struct {
    const Prediction *reached;   /* How far into the queue hints have been given. */
    Site sites[FORESIGHT_SITES]; /* A ring of those whose cells have been asked for, */
    uint32_t added, taken;       /* but not yet their balls. */
} Foresight;

/* To be called before each event, with queue_upcoming(). */
void foresight_advance(Foresight *foresight, const Grid *grid, const Disk *disks,
                       const Prediction *upcoming);
