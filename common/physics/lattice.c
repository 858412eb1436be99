#include "physics/lattice.h"

#include <math.h>

#include "physics/scalar.h"

uint64_t lattice_sites(const Lattice *lattice) {
    uint64_t points = lattice->columns * lattice->rows;
    return lattice->staggered ? (points + 1) / 2 : points;
}

static uint64_t points_along(double length, double pitch) { return (uint64_t)(length / pitch) + 1; }

/* Of a staggered lattice in one direction, given its pitch in the other. */
static double min_pitch(double diameter, double other_pitch) {
    return sqrt(max_d(square(diameter) - square(other_pitch), square(diameter / 2)));
}

/* The lattice with the most sites for balls of `radius`. It has none if one ball does not fit. */
static Lattice lattice_densest(double width, double height, double radius) {
    Lattice best = {.width = width, .height = height, .radius = radius};
    /* Ten balls of diameter 0.1 fit in a width of 1, whatever the rounding. */
    double diameter = 2 * radius * (1 - 1e-12);
    if (min_d(width, height) < diameter) return best;
    double inner_width = max_d(width - 2 * radius, 0);
    double inner_height = max_d(height - 2 * radius, 0);
    best.columns = points_along(inner_width, diameter);
    best.rows = points_along(inner_height, diameter);

    /* Try each number of lines across the short side, and pack the long side as that allows. */
    double across = min_d(inner_width, inner_height), along = max_d(inner_width, inner_height);
    for (uint64_t lines = 2; lines == 2 || lines <= points_along(across, diameter / 2); lines++) {
        double spacing = across / (double)(lines - 1);
        double pitch = min_pitch(diameter, spacing);
        Lattice staggered = best;
        staggered.staggered = true;
        staggered.columns = width < height ? lines : points_along(along, pitch);
        staggered.rows = width < height ? points_along(along, pitch) : lines;
        if (lattice_sites(&staggered) >= lattice_sites(&best)) best = staggered;
    }
    return best;
}

Lattice lattice_roomiest(double width, double height, double radius, uint64_t sites) {
    double fits = radius, too_large = max_d(min_d(width, height) / 2, radius);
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

typedef struct {
    uint64_t points;
    double first, pitch, room; /* `room` is the span open to a centre. */
} Axis;

static Axis axis_make(uint64_t points, double length, double radius) {
    double room = length - 2 * radius;
    if (points == 1) return (Axis){points, room / 2, 0, room};
    return (Axis){points, 0, room / (double)(points - 1), room};
}

/* How much closer together the lines of `axis` could be. */
static double play(const Lattice *lattice, Axis axis, Axis other) {
    if (axis.points == 1) return axis.room;
    double diameter = 2 * lattice->radius;
    if (!lattice->staggered) return axis.pitch - diameter;
    return axis.pitch - min_pitch(diameter, other.pitch);
}

static double coordinate(Axis axis, uint64_t index, double offset) {
    return max_d(min_d(axis.first + axis.pitch * (double)index + offset, axis.room), 0);
}

void lattice_site(const Lattice *lattice, uint64_t index, double *x, double *y) {
    uint64_t step = lattice->staggered ? 2 : 1;
    uint64_t row = index * step / lattice->columns, column = index * step % lattice->columns;
    /* With an odd number of columns, the rows stagger by themselves. */
    if (lattice->staggered && lattice->columns % 2 == 0) column += row % 2;

    /* A straight line of touching balls between two walls is wedged, but a zigzag can move. So
     * lines zigzag in whichever direction has more to spare. */
    Axis across = axis_make(lattice->columns, lattice->width, lattice->radius);
    Axis up = axis_make(lattice->rows, lattice->height, lattice->radius);
    double x_play = max_d(play(lattice, across, up), 0);
    double y_play = max_d(play(lattice, up, across), 0);
    double dx = x_play > y_play ? x_play * (row / step % 2 ? 0.5 : -0.5) : 0;
    double dy = x_play > y_play ? 0 : y_play * (column / step % 2 ? 0.5 : -0.5);
    *x = lattice->radius + coordinate(across, column, dx);
    *y = lattice->radius + coordinate(up, row, dy);
}
