/* Overlaps are found with a spatial hash. New balls are placed by random trial, or on a lattice if
 * the table is too full for that. */
#include "physics/placement.h"

#include <assert.h>
#include <math.h>

#include "base/memory.h"
#include "base/number.h"
#include "physics/scalar.h"

/* Overlapping pairs are counted only up to this number, because n balls in one place make n^2 / 2
 * pairs. */
enum { MAX_PAIRS = 10000 };

static bool is_within(double position, double radius, double length, bool periodic,
                      double longer_side) {
    double margin = (periodic ? 0 : radius) - touch_tolerance(radius, longer_side);
    return position >= margin && position <= length - margin;
}

static bool check_inside(Space space, const BallDef *ball, uint32_t id, Error *error) {
    double width = space.width, height = space.height, longer_side = max_d(width, height);
    if (is_within(ball->x, ball->radius, width, space.periodic_x, longer_side) &&
        is_within(ball->y, ball->radius, height, space.periodic_y, longer_side)) {
        return true;
    }
    error_invalid(error, "balls",
                  "ball %u, of radius %s at (%s, %s), reaches outside the %s by %s table", id,
                  number_text(ball->radius).text, number_text(ball->x).text,
                  number_text(ball->y).text, number_text(width).text, number_text(height).text);
    return error_blame_items(error, id, id);
}

typedef struct {
    uint32_t pairs;
    uint32_t a, b; /* The first pair that was found. */
} Overlaps;

static Overlaps find_overlaps(Space space, const BallDef *balls, uint32_t count) {
    double smallest = INFINITY;
    for (uint32_t id = 0; id < count; id++) smallest = min_d(smallest, balls[id].radius);
    uint32_t classes = 0;
    for (uint32_t id = 0; id < count; id++) {
        classes |= UINT32_C(1) << size_class(balls[id].radius, smallest);
    }

    /* The largest balls are added first, so that no ball has to search cells finer than itself. */
    Overlaps overlaps = {0};
    SpatialHash hash = spatial_hash_make(balls, count, smallest, space);
    uint32_t *others = memory_resize(NULL, MAX_PAIRS, sizeof *others);
    for (int k = SIZE_CLASSES - 1; k >= 0; k--) {
        if (!(classes >> k & 1)) continue;
        for (uint32_t id = 0; id < count && overlaps.pairs < MAX_PAIRS; id++) {
            if (size_class(balls[id].radius, smallest) != k) continue;
            uint32_t pairs =
                spatial_hash_overlaps(&hash, &balls[id], others, MAX_PAIRS - overlaps.pairs);
            if (pairs > 0 && overlaps.pairs == 0) {
                uint32_t other = others[pairs - 1];
                overlaps.a = other < id ? other : id;
                overlaps.b = other < id ? id : other;
            }
            overlaps.pairs += pairs;
            spatial_hash_add(&hash, id);
        }
    }
    free(others);
    spatial_hash_free(&hash);
    return overlaps;
}

static double squared_distance(Space space, const BallDef *a, const BallDef *b) {
    return square(nearest_image(a->x - b->x, space.width, space.periodic_x)) +
           square(nearest_image(a->y - b->y, space.height, space.periodic_y));
}

static bool check_apart(Space space, const BallDef *balls, const uint32_t *ids, uint32_t count,
                        Error *error) {
    Overlaps overlaps = find_overlaps(space, balls, count);
    if (overlaps.pairs == 0) return true;
    const BallDef *a = &balls[overlaps.a], *b = &balls[overlaps.b];
    double depth = a->radius + b->radius - sqrt(squared_distance(space, a, b));
    bool across = squared_distance(space, a, b) < square(a->x - b->x) + square(a->y - b->y);
    uint32_t a_id = ids ? ids[overlaps.a] : overlaps.a, b_id = ids ? ids[overlaps.b] : overlaps.b;
    error_invalid(error, "balls", "balls %u and %u overlap by %.3g%s (%s%u %s in all)", a_id, b_id,
                  depth, across ? " across the joined sides" : "",
                  overlaps.pairs == MAX_PAIRS ? "at least " : "", overlaps.pairs,
                  overlaps.pairs == 1 ? "pair" : "pairs");
    return error_blame_items(error, a_id, b_id);
}

bool placement_check(Space space, const BallDef *balls, uint32_t count, Error *error) {
    for (uint32_t id = 0; id < count; id++) {
        if (!check_inside(space, &balls[id], id, error)) return false;
    }
    return check_apart(space, balls, NULL, count, error);
}

bool placement_check_apart(const BallDef *balls, const uint32_t *ids, uint32_t count,
                           double longer_side, Error *error) {
    return check_apart((Space){.width = longer_side}, balls, ids, count, error);
}

static bool check_clear(Space space, const BallDef *balls, uint32_t count, uint32_t id,
                        Error *error) {
    double longer_side = max_d(space.width, space.height);
    assert(id < count);
    const BallDef *ball = &balls[id];
    for (uint32_t other = 0; other < count; other++) {
        double min_distance =
            ball->radius + balls[other].radius -
            touch_tolerance(min_d(ball->radius, balls[other].radius), longer_side);
        if (other != id && squared_distance(space, ball, &balls[other]) < square(min_distance)) {
            return error_set(error, ERROR_CONFLICT, "ball %u at (%s, %s) would overlap ball %u", id,
                             number_text(ball->x).text, number_text(ball->y).text, other);
        }
    }
    return true;
}

bool placement_check_one(Space space, const BallDef *balls, uint32_t count, uint32_t id,
                         Error *error) {
    return check_inside(space, &balls[id], id, error) &&
           check_clear(space, balls, count, id, error);
}

bool placement_check_clear(const BallDef *balls, uint32_t count, uint32_t id, double longer_side,
                           Error *error) {
    return check_clear((Space){.width = longer_side}, balls, count, id, error);
}

/* A regular arrangement of equal balls that reaches from wall to wall. Its sites are the points of
 * a grid or, if it is staggered, every other point, like a chessboard's black squares. Stretched
 * one way or the other, a staggered lattice is the hexagonal lattice in either orientation. */
typedef struct {
    double width, height;
    double radius; /* The radius of the largest ball that fits at every site. */
    uint64_t columns, rows;
    bool staggered;
} Lattice;

static uint64_t lattice_sites(const Lattice *lattice) {
    uint64_t points = lattice->columns * lattice->rows;
    return lattice->staggered ? (points + 1) / 2 : points;
}

static uint64_t points_along(double length, double pitch) { return (uint64_t)(length / pitch) + 1; }

/* Returns the smallest pitch that a staggered lattice can have in one direction, given its pitch in
 * the other. */
static double min_pitch(double diameter, double other_pitch) {
    return sqrt(max_d(square(diameter) - square(other_pitch), square(diameter / 2)));
}

/* Returns the lattice with the most sites for balls of `radius`. It has no sites if even one ball
 * does not fit. */
static Lattice lattice_densest(double width, double height, double radius) {
    Lattice best = {.width = width, .height = height, .radius = radius};
    /* The diameter is reduced slightly so that ten balls of diameter 0.1 fit in a width of 1,
     * whatever the rounding. */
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

/* Finds, by bisection, the lattice of at least `sites` sites that leaves the most room round balls
 * of `radius`. If there is none, it returns the densest. */
static Lattice lattice_sparsest(double width, double height, double radius, uint64_t sites) {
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
    double first, pitch, span; /* `span` is the length that is open to a centre. */
} LatticeAxis;

static LatticeAxis axis_make(uint64_t points, double length, double radius) {
    double span = length - 2 * radius;
    if (points == 1) return (LatticeAxis){points, span / 2, 0, span};
    return (LatticeAxis){points, 0, span / (double)(points - 1), span};
}

/* Returns how much closer together the lines of `axis` could be. */
static double pitch_slack(const Lattice *lattice, LatticeAxis axis, LatticeAxis other) {
    if (axis.points == 1) return axis.span;
    double diameter = 2 * lattice->radius;
    if (!lattice->staggered) return axis.pitch - diameter;
    return axis.pitch - min_pitch(diameter, other.pitch);
}

static double coordinate(LatticeAxis axis, uint64_t index, double offset) {
    return max_d(min_d(axis.first + axis.pitch * (double)index + offset, axis.span), 0);
}

static void lattice_site(const Lattice *lattice, uint64_t index, double *x, double *y) {
    assert(index < lattice_sites(lattice));
    uint64_t step = lattice->staggered ? 2 : 1;
    uint64_t row = index * step / lattice->columns, column = index * step % lattice->columns;
    /* With an odd number of columns, the rows stagger by themselves. */
    if (lattice->staggered && lattice->columns % 2 == 0) column += row % 2;

    /* A straight line of touching balls between two walls is jammed, but a zigzag can move. So the
     * lines zigzag in whichever direction has more slack. */
    LatticeAxis across = axis_make(lattice->columns, lattice->width, lattice->radius);
    LatticeAxis up = axis_make(lattice->rows, lattice->height, lattice->radius);
    double x_slack = max_d(pitch_slack(lattice, across, up), 0);
    double y_slack = max_d(pitch_slack(lattice, up, across), 0);
    double dx = x_slack > y_slack ? x_slack * (row / step % 2 ? 0.5 : -0.5) : 0;
    double dy = x_slack > y_slack ? 0 : y_slack * (column / step % 2 ? 0.5 : -0.5);
    *x = lattice->radius + coordinate(across, column, dx);
    *y = lattice->radius + coordinate(up, row, dy);
}

/* Random placement starts with this many tries. */
enum { BASE_TRIES = 100000 };
/* Each ball that finds a place earns this many more tries. */
enum { TRIES_PER_BALL = 10 };
/* This many balls outgrow the processor's caches, which makes each try slow. */
enum { LARGE_COUNT = 100000 };
/* Above this packing fraction, a large count of balls would need too many tries, so it goes
 * straight to a lattice. */
static const double MAX_RANDOM_PACKING = 0.33;
/* A lattice is asked for at most BASE_SITES + SITES_PER_BALL * count sites. That bounds the search
 * when the fixed balls cover nearly all of the table. */
enum { BASE_SITES = 1000000, SITES_PER_BALL = 16 };

static SpatialHash hash_fixed_balls(const FillRequest *fill) {
    SpatialHash hash = spatial_hash_make(fill->balls, fill->count, fill->radius, fill->space);
    for (uint32_t id = 0; id < fill->fixed; id++) spatial_hash_add(&hash, id);
    return hash;
}

static bool is_free(const FillRequest *fill, const SpatialHash *hash, const BallDef *ball) {
    return spatial_hash_has_room(hash, ball) && !clearance_is_blocked(fill->clearance, ball);
}

Rect placement_limits(Space space, Rect centres, double radius) {
    double beside = space.periodic_x ? 0 : radius, above = space.periodic_y ? 0 : radius;
    return (Rect){max_d(centres.left, beside), max_d(centres.bottom, above),
                  min_d(centres.right, space.width - beside),
                  min_d(centres.top, space.height - above)};
}

/* A stretch of one axis that whole balls must lie in. */
typedef struct {
    double start, length;
} Span;

/* The span of balls whose centres lie from `low` to `high`, on a side of length `side`. */
static Span span_of(double low, double high, double radius, double side, bool has_walls) {
    double margin = has_walls ? radius : 0;
    if (low <= margin && high >= side - margin)
        return (Span){margin - radius, side + 2 * (radius - margin)};
    low = max_d(low, margin);
    high = min_d(high, side - margin);
    return (Span){low - radius, high - low + 2 * radius};
}

static Span span_across(const FillRequest *fill, bool has_walls) {
    return span_of(fill->centres.left, fill->centres.right, fill->radius, fill->space.width,
                   has_walls);
}

static Span span_up(const FillRequest *fill, bool has_walls) {
    return span_of(fill->centres.bottom, fill->centres.top, fill->radius, fill->space.height,
                   has_walls);
}

/* Rounding must not take a centre out of its rectangle. */
static void put_at(const FillRequest *fill, BallDef *ball, double x, double y) {
    ball->x = max_d(min_d(x, fill->centres.right), fill->centres.left);
    ball->y = max_d(min_d(y, fill->centres.top), fill->centres.bottom);
}

/* Places the balls one by one at random free positions. Returns how many balls then have a place,
 * counting the fixed ones. */
static uint32_t place_at_random(const FillRequest *fill) {
    double radius = fill->radius, diameter = 2 * radius;
    Span across = span_across(fill, !fill->space.periodic_x);
    Span up = span_up(fill, !fill->space.periodic_y);
    if (diameter > min_d(across.length, up.length)) return fill->fixed;
    double packing_fraction =
        fill->count * 3.141592653589793 * square(radius) / (across.length * up.length);
    if (fill->fixed == 0 && fill->count > LARGE_COUNT && packing_fraction > MAX_RANDOM_PACKING)
        return 0;

    SpatialHash hash = hash_fixed_balls(fill);
    uint32_t placed = fill->fixed;
    uint32_t strip = 0, strips = 0;
    for (uint64_t tries = BASE_TRIES; tries > 0 && placed < fill->count; tries--) {
        /* Many balls are placed in sweeps up the table, with one try in each strip, so that the
         * part of the hash in use stays in the cache. */
        if (strip == strips) {
            strip = 0;
            strips = fill->count - placed > LARGE_COUNT / 2 ? fill->count - placed : 1;
        }
        BallDef *ball = &fill->balls[placed];
        double x = radius + (across.length - diameter) * random_uniform(fill->random);
        double y =
            radius + (up.length - diameter) * (strip++ + random_uniform(fill->random)) / strips;
        put_at(fill, ball, across.start + x, up.start + y);
        if (!is_free(fill, &hash, ball)) continue;
        spatial_hash_add(&hash, placed++);
        tries += TRIES_PER_BALL;
    }
    spatial_hash_free(&hash);
    return placed;
}

/* Gives the balls a random choice of the free sites, in random order, and displaces each at random
 * within the room that it has. Returns how many sites were free. */
static uint64_t assign_sites(const FillRequest *fill, const Lattice *lattice,
                             const SpatialHash *hash) {
    BallDef *balls = &fill->balls[fill->fixed];
    uint32_t wanted = fill->count - fill->fixed, free_sites = 0;
    /* A square of this side fits in the circle within which a centre may move. */
    double jitter = 1.4 * (lattice->radius - fill->radius);
    double left = span_across(fill, true).start, bottom = span_up(fill, true).start;
    for (uint64_t index = 0; index < lattice_sites(lattice); index++) {
        BallDef site = {.radius = fill->radius};
        lattice_site(lattice, index, &site.x, &site.y);
        site.x += jitter * (random_uniform(fill->random) - 0.5);
        site.y += jitter * (random_uniform(fill->random) - 0.5);
        put_at(fill, &site, left + site.x, bottom + site.y);
        if (!is_free(fill, hash, &site)) continue;

        /* A Fisher-Yates shuffle of all the free sites, of which only the front is kept. */
        uint32_t last = free_sites++, slot = random_below(fill->random, free_sites);
        if (slot >= wanted) continue;
        if (last < wanted) {
            balls[last].x = balls[slot].x;
            balls[last].y = balls[slot].y;
        }
        balls[slot].x = site.x;
        balls[slot].y = site.y;
    }
    return free_sites;
}

/* Tries ever finer lattices until the fixed balls leave enough sites free. Returns how many balls
 * the last lattice has room for, counting the fixed ones. A lattice treats a seam as a wall. */
static uint64_t place_on_lattice(const FillRequest *fill) {
    SpatialHash hash = hash_fixed_balls(fill);
    uint64_t max_sites = BASE_SITES + (uint64_t)SITES_PER_BALL * fill->count;
    uint64_t wanted = fill->count - fill->fixed, sites = wanted, free_sites;
    double width = span_across(fill, true).length, height = span_up(fill, true).length;
    for (;;) {
        Lattice lattice = lattice_sparsest(width, height, fill->radius, sites);
        free_sites = assign_sites(fill, &lattice, &hash);
        if (free_sites >= wanted || lattice.radius == fill->radius || sites == max_sites) break;
        double shortfall = (double)wanted / max_d((double)free_sites, 1);
        double more = (double)lattice_sites(&lattice) * max_d(shortfall, 1.05) + 1;
        /* A site costs more among obstacles, so a large search ends once it is hopeless. */
        if (fill->clearance && sites >= BASE_SITES / 10 && more > 4.0 * (double)max_sites) break;
        sites = (uint64_t)min_d(more, (double)max_sites);
    }
    spatial_hash_free(&hash);
    return fill->fixed + free_sites;
}

uint32_t placement_try_fill(const FillRequest *fill) {
    uint32_t at_random = place_at_random(fill);
    if (at_random == fill->count) return at_random;
    uint64_t on_lattice = place_on_lattice(fill);
    if (on_lattice >= fill->count) return fill->count;
    return on_lattice > at_random ? (uint32_t)on_lattice : at_random;
}

bool placement_refuse(Space space, uint32_t count, uint32_t placed, double radius, Error *error) {
    return error_invalid(
        error, "n", "n is %u, but only %u balls can be placed on the %s by %s table at radius %s",
        count, placed, number_text(space.width).text, number_text(space.height).text,
        number_text(radius).text);
}

bool placement_fill(double width, double height, BallDef *balls, uint32_t fixed, uint32_t count,
                    Random *random, Error *error) {
    if (fixed >= count) return true;
    FillRequest fill = {.space = {.width = width, .height = height},
                        .centres = EVERYWHERE,
                        .radius = balls[fixed].radius,
                        .balls = balls,
                        .fixed = fixed,
                        .count = count,
                        .random = random};
    uint32_t placed = placement_try_fill(&fill);
    return placed == count || placement_refuse(fill.space, count, placed, fill.radius, error);
}
