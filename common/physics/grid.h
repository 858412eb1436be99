/* Which balls are near a place. Each size class has its own level of cells, never more cells than
 * it has balls, and a cell holds any number. A ball is listed in one cell, by its centre. */
#pragma once

#include "physics/disks.h"

typedef struct Grid Grid;

typedef struct {
    double left, bottom, right, top;
} Rect;

/* Borrowed from the grid until its next search. */
typedef struct {
    const uint32_t *ids;
    uint32_t count;
    uint32_t cells; /* How many were searched. */
} Neighbours;

/* Lists each ball where it is at `t`. Searches allow for a centre being `slack` out of its cell. */
Grid *grid_create(const Disk *disks, uint32_t count, const Box *box, double t, double slack);
void grid_destroy(Grid *grid);

/* Lists ball `id` at (x, y). Returns the bounds within which its centre may go before it must be
 * listed again; they are at least half the slack away on every side. */
Rect grid_place(Grid *grid, uint32_t id, double x, double y);

/* Every ball that, from within its cell, could touch one of `radius` whose centre stays in `path`.
 * That ball itself may be among them. */
Neighbours grid_search(Grid *grid, Rect path, double radius);
