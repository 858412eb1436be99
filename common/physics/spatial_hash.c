#include "physics/spatial_hash.h"

#include <string.h>

#include "base/memory.h"
#include "physics/scalar.h"

typedef struct {
    int64_t column, row;
    int level;
} Cell;

SpatialHash spatial_hash_make(const BallDef *balls, uint32_t count, double base_radius,
                              Space space) {
    uint64_t slots = 16;
    while (slots < 4 * (uint64_t)count) slots *= 2;
    return (SpatialHash){.balls = balls,
                         .base_radius = base_radius,
                         .space = space,
                         .heads = memory_zeroed(slots, sizeof(uint32_t)),
                         .next = memory_zeroed(count, sizeof(uint32_t)),
                         .mask = slots - 1};
}

void spatial_hash_free(SpatialHash *hash) {
    free(hash->heads);
    free(hash->next);
}

void spatial_hash_clear(SpatialHash *hash) {
    memset(hash->heads, 0, (hash->mask + 1) * sizeof *hash->heads);
    hash->classes = 0;
}

static double level_radius(const SpatialHash *hash, int level) {
    return hash->base_radius * (double)(UINT64_C(1) << level);
}

static Cell cell_at(const SpatialHash *hash, int level, double x, double y) {
    double size = 2 * level_radius(hash, level);
    return (Cell){(int64_t)(x / size), (int64_t)(y / size), level};
}

static Cell cell_of(const SpatialHash *hash, const BallDef *ball) {
    return cell_at(hash, size_class(ball->radius, hash->base_radius), ball->x, ball->y);
}

/* Returns the list for a cell. Runs of 16 cells in a row hash to adjacent slots, so that a search
 * touches little memory. */
static uint32_t *head_of(const SpatialHash *hash, Cell cell) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t key = ((uint64_t)cell.row * SIZE_CLASSES + (uint64_t)cell.level) * odd;
    key = ((key ^ key >> 32) + (uint64_t)(cell.column / 16)) * odd;
    return &hash->heads[((key >> 32) + (uint64_t)(cell.column % 16)) & hash->mask];
}

void spatial_hash_add(SpatialHash *hash, uint32_t id) {
    Cell cell = cell_of(hash, &hash->balls[id]);
    uint32_t *head = head_of(hash, cell);
    hash->next[id] = *head;
    *head = id + 1;
    hash->classes |= UINT32_C(1) << cell.level;
}

static bool overlap(const BallDef *a, const BallDef *b, double longer_side) {
    double contact = a->radius + b->radius;
    contact -= touch_tolerance(contact / 2, longer_side);
    return square(a->x - b->x) + square(a->y - b->y) < square(contact);
}

/* The members that a search has found so far. */
typedef struct {
    uint32_t *ids;
    uint32_t count, capacity;
} Found;

static void search_cell(const SpatialHash *hash, Cell cell, const BallDef *ball, Found *found) {
    double longer_side = max_d(hash->space.width, hash->space.height);
    for (uint32_t link = *head_of(hash, cell); link && found->count < found->capacity;
         link = hash->next[link - 1]) {
        const BallDef *member = &hash->balls[link - 1];
        if (!overlap(ball, member, longer_side)) continue;
        /* Several cells may share a list, so a member is counted only in its own cell. */
        Cell home = cell_of(hash, member);
        if (home.column == cell.column && home.row == cell.row && home.level == cell.level)
            found->ids[found->count++] = link - 1;
    }
}

static void search_level(const SpatialHash *hash, int level, const BallDef *ball, Found *found) {
    double reach = ball->radius + level_radius(hash, level);
    Cell first = cell_at(hash, level, ball->x - reach, ball->y - reach);
    Cell last = cell_at(hash, level, ball->x + reach, ball->y + reach);
    for (Cell cell = first; cell.row <= last.row; cell.row++) {
        for (cell.column = first.column; cell.column <= last.column; cell.column++) {
            if (found->count == found->capacity) return;
            search_cell(hash, cell, ball, found);
        }
    }
}

uint32_t spatial_hash_overlaps(const SpatialHash *hash, const BallDef *ball, uint32_t *ids,
                               uint32_t capacity) {
    const Space *space = &hash->space;
    Found found = {.capacity = capacity};
    found.ids = ids;
    for (uint32_t classes = hash->classes; classes; classes &= classes - 1) {
        int level = __builtin_ctz(classes);
        double reach = ball->radius + level_radius(hash, level);
        /* A ball near a seam is also searched for as its image beyond the opposite side. */
        int left = space->periodic_x && ball->x + reach > space->width ? -1 : 0;
        int down = space->periodic_y && ball->y + reach > space->height ? -1 : 0;
        int right = space->periodic_x && ball->x < reach, up = space->periodic_y && ball->y < reach;
        for (int row = down; row <= up; row++) {
            for (int column = left; column <= right; column++) {
                BallDef image = {ball->x + column * space->width, ball->y + row * space->height,
                                 .radius = ball->radius};
                search_level(hash, level, &image, &found);
            }
        }
    }
    return found.count;
}
