/* Where balls may start. Nothing here compares all pairs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "physics/ball.h"
#include "physics/random.h"

/* Fails, blaming "balls", if one is outside the box or some overlap; it names one pair and says how
 * many there are. Touching is legal, to rounding, so any sample of a world passes. */
bool placement_check(double width, double height, const BallDef *balls, uint32_t count,
                     Error *error);

/* Gives random positions to balls[fixed] up to balls[count - 1], which share one radius, clear of
 * the first `fixed` and of each other. It always ends, and fits as many as a hexagonal lattice
 * would. Beyond that it fails, blaming "n", and says how many balls in all it can place. */
bool placement_fill(double width, double height, BallDef *balls, uint32_t fixed, uint32_t count,
                    Random *random, Error *error);

/* Fails, naming the other ball, unless balls[id] is inside the box and clear of the rest. */
bool placement_check_one(double width, double height, const BallDef *balls, uint32_t count,
                         uint32_t id, Error *error);

/* The two checks above without the box, for a table of another shape. `ids`, if not NULL, gives the
 * numbers by which errors call the balls. */
bool placement_check_apart(const BallDef *balls, const uint32_t *ids, uint32_t count,
                           double longer_side, Error *error);
bool placement_check_clear(const BallDef *balls, uint32_t count, uint32_t id, double longer_side,
                           Error *error);

/* Regular arrangements of equal balls that reach from wall to wall. */
/* Sites are the points of a grid or, if staggered, every other one, as a chessboard's black
 * squares. Stretched one way or the other, that gives the hexagonal lattice in both orientations.
 */
typedef struct {
    double width, height;
    double radius; /* Of the largest ball that fits at every site. */
    uint64_t columns, rows;
    bool staggered;
} Lattice;

/* The lattice with at least `sites` that leaves the most room round balls of `radius`; failing
 * that, the densest. */
Lattice lattice_sparsest(double width, double height, double radius, uint64_t sites);

uint64_t lattice_sites(const Lattice *lattice);
void lattice_site(const Lattice *lattice, uint64_t index, double *x, double *y);

/* A growing set of balls that stand still, for asking what a new one would overlap. Its cells are
 * hashed, so its cost depends on neither the size of the table nor how the balls cluster. */
typedef struct SpatialHash SpatialHash;

/* Borrows `balls`, none of which is in the set yet. Size classes count up from `base_radius`. */
SpatialHash *spatial_hash_create(const BallDef *balls, uint32_t count, double base_radius,
                                 double longer_side);
void spatial_hash_destroy(SpatialHash *hash);
void spatial_hash_add(SpatialHash *hash, uint32_t id);

/* Counts the members that overlap `ball` by more than touching does, up to `most`, and puts one of
 * them in `example`. It is quick unless some member is of a smaller size class than `ball`. */
uint32_t spatial_hash_overlaps(const SpatialHash *hash, const BallDef *ball, uint32_t max_count,
                               uint32_t *example);
