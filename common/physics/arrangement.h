/* Places the balls of an experiment, which may be of many sizes, in regions of their own, among
 * obstacles and across seams. A journal's `edit` is replayed through these functions, so their
 * results are frozen as a law's are. */
#pragma once

#include "physics/placement.h"

/* A range of ids whose centres must lie in a rectangle. */
typedef struct {
    uint32_t first, count;
    Rect centres;
} Region;

/* Gives random positions to the definition's balls from `fixed` on. `balls` is the definition's
 * array, and a ball that is in none of the regions may go anywhere. It always ends. If the balls do
 * not fit, it returns false, and `stranded` receives the first id of its region, or of its size,
 * that found no place. */
bool arrangement_fill(const WorldDef *def, BallDef *balls, uint32_t fixed, const Region *regions,
                      uint32_t region_count, Random *random, uint32_t *stranded);

/* Fails with the field "n", and says how many balls can be placed. */
bool arrangement_refuse(const WorldDef *def, uint32_t stranded, Error *error);

/* Moves each of the first `count` balls that overlaps an obstacle to the nearest free place, and
 * counts them in `moved`. The search is less fine when many balls must move. It fails, naming the
 * obstacle, if a ball finds no place. */
bool arrangement_move_aside(const WorldDef *def, BallDef *balls, uint32_t count, uint32_t *moved,
                            Error *error);

/* Fails, naming the obstacle, if one of the definition's balls from `first` up to `end` overlaps
 * one. The error's field and items are as in placement_check(). */
bool arrangement_check_obstacles(const WorldDef *def, uint32_t first, uint32_t end, Error *error);
