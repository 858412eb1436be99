#include "physics/grid.h"

#include <string.h>

#include "base/memory.h"
#include "physics/aligned.h"

#define NONE UINT32_MAX
enum { CELL_IDS = 6 };
/* A search of more rows than this follows the ball's outline instead of covering a rectangle. */
enum { OUTLINE_ROWS = 6 };

/* Half a cache line. Balls beyond `ids` are chained through their homes. */
typedef struct {
    uint32_t ids[CELL_IDS];
    uint32_t count, chain;
} Cell;

typedef struct {
    uint32_t cell;
    uint32_t next; /* In the cell's chain. */
} Home;

typedef struct {
    uint32_t count;
    double size, inverse;
} Axis;

typedef struct {
    Axis x, y;
    uint32_t first_cell;
    double radius; /* Of its largest ball. */
    double stride; /* How far its balls go on one search, so as to cross few of any finer cells. */
} Level;

struct Grid {
    Level levels[SIZE_CLASSES]; /* Smallest balls first. */
    int level_count;
    double slack;
    Cell *cells;
    void *cells_block;
    Home *homes;
    uint32_t *found;
    Neighbours search;
};

static Axis axis_make(double length, double cell_size, uint32_t most) {
    uint32_t count = (uint32_t)greater(lesser(length / cell_size, most), 1);
    return (Axis){count, length / count, count / length};
}

static uint32_t axis_index(const Axis *axis, double position) {
    return (uint32_t)lesser(greater(position * axis->inverse, 0), axis->count - 1);
}

static void cell_add(Grid *grid, uint32_t index, uint32_t id) {
    Cell *cell = &grid->cells[index];
    grid->homes[id].cell = index;
    if (cell->count < CELL_IDS) {
        cell->ids[cell->count++] = id;
    } else {
        grid->homes[id].next = cell->chain;
        cell->chain = id;
    }
}

static void cell_remove(Grid *grid, uint32_t id) {
    Cell *cell = &grid->cells[grid->homes[id].cell];
    for (uint32_t i = 0; i < cell->count; i++) {
        if (cell->ids[i] != id) continue;
        cell->ids[i] = cell->ids[--cell->count];
        return;
    }
    uint32_t *link = &cell->chain;
    while (*link != id) link = &grid->homes[*link].next;
    *link = grid->homes[id].next;
}

/* Returns the number of cells. */
static uint32_t lay_levels(Grid *grid, const Disk *disks, uint32_t count, const Box *box) {
    double smallest = INFINITY;
    for (uint32_t id = 0; id < count; id++) smallest = lesser(smallest, disks[id].radius);
    uint32_t members[SIZE_CLASSES] = {0};
    double largest[SIZE_CLASSES] = {0};
    for (uint32_t id = 0; id < count; id++) {
        int k = size_class(disks[id].radius, 1.5 * smallest);
        members[k]++;
        largest[k] = greater(largest[k], disks[id].radius);
    }

    uint32_t cells = 0;
    double stride = INFINITY;
    for (int k = 0; k < SIZE_CLASSES; k++) {
        if (members[k] == 0) continue;
        double size = greater(2 * largest[k], sqrt(box->width * box->height / members[k]));
        Level level = {axis_make(box->width, size, members[k]),
                       axis_make(box->height, size, members[k]), cells, largest[k], stride};
        grid->levels[grid->level_count++] = level;
        cells += level.x.count * level.y.count;
        stride = lesser(stride, greater(level.x.size, level.y.size));
    }
    return cells;
}

static uint32_t cell_index(const Level *level, uint32_t column, uint32_t row) {
    return level->first_cell + row * level->x.count + column;
}

Grid *grid_create(const Disk *disks, uint32_t count, const Box *box, double t, double slack) {
    Grid *grid = NEW(Grid);
    grid->slack = slack;
    uint32_t cells = lay_levels(grid, disks, count, box);
    grid->cells = aligned_array(cells, sizeof(Cell), &grid->cells_block);
    for (uint32_t i = 0; i < cells; i++) grid->cells[i] = (Cell){.chain = NONE};
    grid->homes = memory_zeroed(count, sizeof(Home));
    grid->found = memory_zeroed((size_t)count + CELL_IDS, sizeof(uint32_t));

    for (uint32_t id = 0; id < count; id++) {
        const Level *level = grid->levels;
        while (level->radius < disks[id].radius) level++;
        BallSample at = disks_sample(&disks[id], t);
        uint32_t column = axis_index(&level->x, at.x), row = axis_index(&level->y, at.y);
        cell_add(grid, cell_index(level, column, row), id);
    }
    return grid;
}

void grid_destroy(Grid *grid) {
    if (!grid) return;
    free(grid->cells_block);
    free(grid->homes);
    free(grid->found);
    free(grid);
}

Rect grid_place(Grid *grid, uint32_t id, double x, double y) {
    uint32_t old_cell = grid->homes[id].cell;
    const Level *level = &grid->levels[grid->level_count - 1];
    while (level->first_cell > old_cell) level--;

    uint32_t column = axis_index(&level->x, x), row = axis_index(&level->y, y);
    if (cell_index(level, column, row) != old_cell) {
        cell_remove(grid, id);
        cell_add(grid, cell_index(level, column, row), id);
    }
    /* Going a little past the edge puts the ball in the next cell whatever the rounding. */
    double past = grid->slack / 2;
    return (Rect){greater(column * level->x.size - past, x - level->stride),
                  greater(row * level->y.size - past, y - level->stride),
                  lesser((column + 1) * level->x.size + past, x + level->stride),
                  lesser((row + 1) * level->y.size + past, y + level->stride)};
}

/* Takes in the cells of a row from column `first` up to, but not including, `end`. */
static void gather(Grid *grid, const Level *level, uint32_t row, uint32_t first, uint32_t end) {
    const Cell *cells = &grid->cells[cell_index(level, 0, row)];
    uint32_t *found = grid->found;
    uint32_t count = grid->search.count;
    for (uint32_t column = first; column < end; column++) {
        /* Copying all the slots, used or not, is quicker than a loop that is hard to predict. */
        const Cell *cell = &cells[column];
        memcpy(&found[count], cell->ids, sizeof cell->ids);
        count += cell->count;
        for (uint32_t id = cell->chain; id != NONE; id = grid->homes[id].next) found[count++] = id;
    }
    grid->search.count = count;
    grid->search.cells += end - first;
}

/* Of a row under a large ball, takes in only the cells by its edge: those within `reach` of the
 * path, less those that the ball covers from all of it, where no other centre can be. */
static void gather_outline(Grid *grid, const Level *level, uint32_t row, Rect path, double radius,
                           double reach) {
    double bottom = row * level->y.size, top = bottom + level->y.size;
    double nearest = greater(greater(bottom - path.top, path.bottom - top), 0);
    double outer = sqrt(greater(square(reach) - square(nearest), 0));
    uint32_t first = axis_index(&level->x, path.left - outer);
    uint32_t end = axis_index(&level->x, path.right + outer) + 1;

    double farthest = greater(top - path.bottom, path.top - bottom);
    double inner = sqrt(greater(square(radius) - square(farthest), 0));
    uint32_t covered = axis_index(&level->x, path.right - inner) + 1;
    uint32_t covered_end = axis_index(&level->x, path.left + inner);
    if (covered < covered_end) {
        gather(grid, level, row, first, covered);
        first = covered_end;
    }
    gather(grid, level, row, first, end);
}

static void search_level(Grid *grid, const Level *level, Rect path, double radius) {
    double reach = radius + level->radius + 2 * grid->slack;
    uint32_t first_row = axis_index(&level->y, path.bottom - reach);
    uint32_t end_row = axis_index(&level->y, path.top + reach) + 1;
    if (end_row - first_row > OUTLINE_ROWS) {
        for (uint32_t row = first_row; row < end_row; row++) {
            gather_outline(grid, level, row, path, radius, reach);
        }
        return;
    }
    uint32_t first = axis_index(&level->x, path.left - reach);
    uint32_t end = axis_index(&level->x, path.right + reach) + 1;
    for (uint32_t row = first_row; row < end_row; row++) gather(grid, level, row, first, end);
}

Neighbours grid_search(Grid *grid, Rect path, double radius) {
    grid->search = (Neighbours){.ids = grid->found};
    for (int k = 0; k < grid->level_count; k++) search_level(grid, &grid->levels[k], path, radius);
    return grid->search;
}
