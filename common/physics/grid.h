/* A hierarchical grid, which finds the balls near a place. Each size class of balls has its own
 * level, with about as many cells as it has balls. A ball is listed in the one cell that holds its
 * centre, and a cell may list any number of balls. */
#pragma once

#include "physics/ball.h"
#include "physics/event.h"
#include "physics/scalar.h"

typedef struct Grid Grid;

typedef struct {
    double left, bottom, right, top;
} Rect;

/* The result of a search. `ids` points into the grid, until its next search, or into the caller's
 * buffer. A ball may be listed twice. Four copies of the searching ball's id follow the list, so
 * that it can be read four ids at a time. */
typedef struct {
    const uint32_t *ids;
    uint32_t count;
    uint32_t cells; /* The number of cells that were searched. */
} Neighbours;

/* A buffer for the neighbours that grid_search_block() finds. */
typedef struct {
    uint32_t ids[64];
} NeighbourBuffer;

/* Lists each ball where it is at time `t`. Searches allow for a centre being as much as `slack`
 * outside its cell. */
Grid *grid_create(const Disk *disks, uint32_t count, const Box *box, double t, double slack);
void grid_destroy(Grid *grid);

/* Lists ball `id` at (x, y). Returns the bounds within which its centre may go before it must be
 * listed again; they are at least half the slack away on every side. */
Rect grid_place(Grid *grid, uint32_t id, double x, double y);

/* Finds every ball that, from within its cell, could touch ball `id`, of `radius`, while that
 * ball's centre stays in `path`. The result may include ball `id` itself. */
Neighbours grid_search(Grid *grid, uint32_t id, Rect path, double radius);
/* Finds the neighbours of a ball that has just been placed and stays within its bounds, by taking
 * the block of 3 x 3 cells round it. This gives more balls than grid_search(), for much less work.
 * Returns false if the caller must use grid_search() instead. */
bool grid_search_block(Grid *grid, uint32_t id, NeighbourBuffer *block, Neighbours *near);
/* Says whether grid_search_block() is worth trying on this grid. */
bool grid_has_blocks(const Grid *grid);

/* A block of 3 x 3 cells, given by its middle cell. */
typedef struct {
    uint32_t cell, row_length;
} CellBlock;

/* These prefetch what a search round (x, y) will read. The first prefetches the cells. The second,
 * called some time later, prefetches the balls in those cells. */
CellBlock grid_prefetch_cells(const Grid *grid, double x, double y, double radius);
void grid_prefetch_balls(const Grid *grid, const Disk *disks, CellBlock block);
/* Prefetches what grid_place() will read for ball `id`. */
void grid_prefetch_ball(const Grid *grid, uint32_t id);
