#include "physics/occupancy.h"

#include <math.h>
#include <stdbool.h>

#include "base/memory.h"
#include "physics/scalar.h"

struct Occupancy {
    const BallDef *balls;
    double base_radius, longer_side;
    uint32_t classes; /* A bit for each that has members. */
    /* Chains of ids plus one, ended by zero. */
    uint32_t *heads, *next;
    uint64_t mask;
};

typedef struct {
    int64_t column, row;
    int level;
} Cell;

Occupancy *occupancy_create(const BallDef *balls, uint32_t count, double base_radius,
                            double longer_side) {
    uint64_t slots = 16;
    while (slots < 4 * (uint64_t)count) slots *= 2;
    Occupancy *occupancy = NEW(Occupancy);
    *occupancy = (Occupancy){.balls = balls,
                             .base_radius = base_radius,
                             .longer_side = longer_side,
                             .heads = memory_zeroed(slots, sizeof(uint32_t)),
                             .next = memory_zeroed(count, sizeof(uint32_t)),
                             .mask = slots - 1};
    return occupancy;
}

void occupancy_destroy(Occupancy *occupancy) {
    if (!occupancy) return;
    free(occupancy->heads);
    free(occupancy->next);
    free(occupancy);
}

static double level_radius(const Occupancy *occupancy, int level) {
    return occupancy->base_radius * (double)(UINT64_C(1) << level);
}

static Cell cell_at(const Occupancy *occupancy, int level, double x, double y) {
    double size = 2 * level_radius(occupancy, level);
    return (Cell){(int64_t)(x / size), (int64_t)(y / size), level};
}

static Cell cell_of(const Occupancy *occupancy, const BallDef *ball) {
    return cell_at(occupancy, size_class(ball->radius, occupancy->base_radius), ball->x, ball->y);
}

/* Runs of 16 cells in a row stay together, so that a search touches little memory. */
static uint32_t *head_of(const Occupancy *occupancy, Cell cell) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = ((uint64_t)cell.row * SIZE_CLASSES + (uint64_t)cell.level) * odd;
    hash = ((hash ^ hash >> 32) + (uint64_t)(cell.column / 16)) * odd;
    return &occupancy->heads[((hash >> 32) + (uint64_t)(cell.column % 16)) & occupancy->mask];
}

void occupancy_add(Occupancy *occupancy, uint32_t id) {
    Cell cell = cell_of(occupancy, &occupancy->balls[id]);
    uint32_t *head = head_of(occupancy, cell);
    occupancy->next[id] = *head;
    *head = id + 1;
    occupancy->classes |= UINT32_C(1) << cell.level;
}

static bool overlap(const BallDef *a, const BallDef *b, double longer_side) {
    double contact = a->radius + b->radius;
    contact -= touch_tolerance(contact / 2, longer_side);
    return square(a->x - b->x) + square(a->y - b->y) < square(contact);
}

static uint32_t overlaps_in_cell(const Occupancy *occupancy, Cell cell, const BallDef *ball,
                                 uint32_t most, uint32_t *example) {
    uint32_t found = 0;
    for (uint32_t link = *head_of(occupancy, cell); link && found < most;
         link = occupancy->next[link - 1]) {
        const BallDef *member = &occupancy->balls[link - 1];
        if (!overlap(ball, member, occupancy->longer_side)) continue;
        /* Cells share chains, and a member must be counted once. */
        Cell home = cell_of(occupancy, member);
        if (home.column != cell.column || home.row != cell.row || home.level != cell.level)
            continue;
        *example = link - 1;
        found++;
    }
    return found;
}

uint32_t occupancy_overlaps(const Occupancy *occupancy, const BallDef *ball, uint32_t most,
                            uint32_t *example) {
    uint32_t found = 0;
    for (uint32_t classes = occupancy->classes; classes; classes &= classes - 1) {
        int level = __builtin_ctz(classes);
        double reach = ball->radius + level_radius(occupancy, level);
        Cell first = cell_at(occupancy, level, ball->x - reach, ball->y - reach);
        Cell last = cell_at(occupancy, level, ball->x + reach, ball->y + reach);
        for (Cell cell = first; cell.row <= last.row; cell.row++) {
            for (cell.column = first.column; cell.column <= last.column; cell.column++) {
                found += overlaps_in_cell(occupancy, cell, ball, most - found, example);
                if (found == most) return found;
            }
        }
    }
    return found;
}
