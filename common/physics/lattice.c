#include "physics/lattice.h"

#include <math.h>

#include "physics/scalar.h"

uint64_t lattice_sites(const Lattice *lattice) {
    uint64_t points = lattice->columns * lattice->rows;
    return lattice->staggered ? (points + 1) / 2 : points;
}

static uint64_t points_along(double length, double pitch) { return (uint64_t)(length / pitch) + 1; }

Lattice lattice_densest(double width, double height, double radius) {
    Lattice best = {.width = width, .height = height, .radius = radius};
    /* Ten balls of diameter 0.1 fit in a width of 1, whatever the rounding. */
    double diameter = 2 * radius * (1 - 1e-12);
    if (lesser(width, height) < diameter) return best;
    double inner_width = greater(width - 2 * radius, 0);
    double inner_height = greater(height - 2 * radius, 0);
    best.columns = points_along(inner_width, diameter);
    best.rows = points_along(inner_height, diameter);

    /* Try each number of lines across the short side, and pack the long side as that allows. */
    double across = lesser(inner_width, inner_height), along = greater(inner_width, inner_height);
    for (uint64_t lines = 2; lines == 2 || lines <= points_along(across, diameter / 2); lines++) {
        double spacing = across / (double)(lines - 1);
        double pitch = sqrt(greater(square(diameter) - square(spacing), square(diameter / 2)));
        Lattice staggered = best;
        staggered.staggered = true;
        staggered.columns = width < height ? lines : points_along(along, pitch);
        staggered.rows = width < height ? points_along(along, pitch) : lines;
        if (lattice_sites(&staggered) >= lattice_sites(&best)) best = staggered;
    }
    return best;
}

Lattice lattice_roomiest(double width, double height, double radius, uint64_t sites) {
    double fits = radius, too_large = greater(lesser(width, height) / 2, radius);
    for (int i = 0; i < 60; i++) {
        Lattice lattice = lattice_densest(width, height, (fits + too_large) / 2);
        if (lattice_sites(&lattice) >= sites) {
            fits = lattice.radius;
        } else {
            too_large = lattice.radius;
        }
    }
    return lattice_densest(width, height, fits);
}

static double coordinate(uint64_t index, uint64_t points, double length, double radius) {
    if (points == 1) return length / 2;
    return radius + (length - 2 * radius) * ((double)index / (double)(points - 1));
}

void lattice_site(const Lattice *lattice, uint64_t index, double *x, double *y) {
    uint64_t point = lattice->staggered ? 2 * index : index;
    uint64_t row = point / lattice->columns, column = point % lattice->columns;
    /* With an odd number of columns, the rows stagger by themselves. */
    if (lattice->staggered && lattice->columns % 2 == 0) column += row % 2;
    *x = coordinate(column, lattice->columns, lattice->width, lattice->radius);
    *y = coordinate(row, lattice->rows, lattice->height, lattice->radius);
}
