/* Regular arrangements of equal balls that reach from wall to wall. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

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
Lattice lattice_roomiest(double width, double height, double radius, uint64_t sites);

uint64_t lattice_sites(const Lattice *lattice);
void lattice_site(const Lattice *lattice, uint64_t index, double *x, double *y);
