/* Which balls are near a place. Each size class has its own level of cells, about as many as
 * it has balls, and a cell holds any number. A ball is listed in one cell, by its centre. */
#pragma once

#include "physics/ball.h"
#include "physics/event.h"
#include "physics/scalar.h"

typedef struct Grid Grid;

typedef struct {
    double left, bottom, right, top;
} Rect;

/* Borrowed from the grid until its next search, or from a Block. A ball may be listed twice. The
 * list is followed by the searching ball's id, four times, so that it can be read four at once. */
typedef struct {
    const uint32_t *ids;
    uint32_t count;
    uint32_t cells; /* How many were searched. */
} Neighbours;

/* Room for the neighbours that grid_search_block() finds. */
typedef struct {
    uint32_t ids[64];
} Block;

/* Lists each ball where it is at `t`. Searches allow for a centre being `slack` out of its cell. */
Grid *grid_create(const Disk *disks, uint32_t count, const Box *box, double t, double slack);
void grid_destroy(Grid *grid);

/* Lists ball `id` at (x, y). Returns the bounds within which its centre may go before it must be
 * listed again; they are at least half the slack away on every side. */
Rect grid_place(Grid *grid, uint32_t id, double x, double y);

/* Every ball that, from within its cell, could touch ball `id`, of `radius`, while its centre stays
 * in `path`. That ball itself may be among them. */
Neighbours grid_search(Grid *grid, uint32_t id, Rect path, double radius);
/* The same for a ball just placed, while it keeps within its bounds: all in the nine cells round
 * it. That is more balls, for much less work. Returns false where that would not serve. */
bool grid_search_block(Grid *grid, uint32_t id, Block *block, Neighbours *near);
/* False if that would hardly ever serve. */
bool grid_has_blocks(const Grid *grid);

/* Where a search will be made. */
typedef struct {
    uint32_t cell, row_length;
} CellBlock;

/* Hints of a search to come round a ball at (x, y): the first asks memory for the cells, and the
 * second, some time later, for the balls in them. */
CellBlock grid_prefetch_cells(const Grid *grid, double x, double y, double radius);
void grid_prefetch_balls(const Grid *grid, const Disk *disks, CellBlock block);
/* And of placing ball `id`. */
void grid_prefetch_ball(const Grid *grid, uint32_t id);
