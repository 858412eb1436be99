#include "physics/placement.h"

#include <math.h>
#include <stddef.h>

#include "base/number.h"
#include "physics/lattice.h"
#include "physics/occupancy.h"
#include "physics/scalar.h"

/* Counting stops here, since balls in a heap have as many pairs as the square of their number. */
enum { MAX_PAIRS = 10000 };
/* Random positions are tried this many times, and so many more for each ball that finds one. */
enum { SPARE_TRIES = 100000, TRIES_PER_BALL = 10 };
/* So many balls outgrow the processor's caches, and each try is slow. Above CROWD_COVER they would
 * need too many, and go straight to the lattice. */
enum { CROWD = 100000 };
static const double CROWD_COVER = 0.33;
/* Bounds the search for room among listed balls that cover nearly all of a table. */
enum { SPARE_SITES = 1000000, SITES_PER_BALL = 16 };

static bool is_within(double position, double radius, double length, double longer_side) {
    double margin = radius - touch_tolerance(radius, longer_side);
    return position >= margin && position <= length - margin;
}

static bool check_inside(double width, double height, const BallDef *ball, uint32_t id,
                         Error *error) {
    double longer_side = max_d(width, height);
    if (is_within(ball->x, ball->radius, width, longer_side) &&
        is_within(ball->y, ball->radius, height, longer_side)) {
        return true;
    }
    return error_invalid(
        error, "balls", "ball %u, of radius %s at (%s, %s), reaches outside the %s by %s table", id,
        number_text(ball->radius).text, number_text(ball->x).text, number_text(ball->y).text,
        number_text(width).text, number_text(height).text);
}

typedef struct {
    uint32_t pairs;
    uint32_t a, b; /* The first found. */
} Overlaps;

static Overlaps find_overlaps(const BallDef *balls, uint32_t count, double longer_side) {
    double smallest = INFINITY;
    for (uint32_t id = 0; id < count; id++) smallest = min_d(smallest, balls[id].radius);
    uint32_t classes = 0;
    for (uint32_t id = 0; id < count; id++) {
        classes |= UINT32_C(1) << size_class(balls[id].radius, smallest);
    }

    /* Largest first, so that no ball has to search a level of cells finer than itself. */
    Overlaps overlaps = {0};
    Occupancy *occupancy = occupancy_create(balls, count, smallest, longer_side);
    for (int k = SIZE_CLASSES - 1; k >= 0; k--) {
        if (!(classes >> k & 1)) continue;
        for (uint32_t id = 0; id < count && overlaps.pairs < MAX_PAIRS; id++) {
            if (size_class(balls[id].radius, smallest) != k) continue;
            uint32_t other = 0;
            uint32_t pairs =
                occupancy_overlaps(occupancy, &balls[id], MAX_PAIRS - overlaps.pairs, &other);
            if (overlaps.pairs == 0) {
                overlaps.a = other < id ? other : id;
                overlaps.b = other < id ? id : other;
            }
            overlaps.pairs += pairs;
            occupancy_add(occupancy, id);
        }
    }
    occupancy_destroy(occupancy);
    return overlaps;
}

bool placement_check(double width, double height, const BallDef *balls, uint32_t count,
                     Error *error) {
    for (uint32_t id = 0; id < count; id++) {
        if (!check_inside(width, height, &balls[id], id, error)) return false;
    }
    return placement_check_apart(balls, NULL, count, max_d(width, height), error);
}

bool placement_check_apart(const BallDef *balls, const uint32_t *ids, uint32_t count,
                           double longer_side, Error *error) {
    Overlaps overlaps = find_overlaps(balls, count, longer_side);
    if (overlaps.pairs == 0) return true;
    const BallDef *a = &balls[overlaps.a], *b = &balls[overlaps.b];
    double depth = a->radius + b->radius - sqrt(square(a->x - b->x) + square(a->y - b->y));
    return error_invalid(error, "balls", "balls %u and %u overlap by %.3g (%s%u %s in all)",
                         ids ? ids[overlaps.a] : overlaps.a, ids ? ids[overlaps.b] : overlaps.b,
                         depth, overlaps.pairs == MAX_PAIRS ? "at least " : "", overlaps.pairs,
                         overlaps.pairs == 1 ? "pair" : "pairs");
}

typedef struct {
    double width, height, radius;
    BallDef *balls;
    uint32_t fixed, count;
    Random *random;
} Fill;

static Occupancy *occupy_fixed(const Fill *fill) {
    Occupancy *occupancy =
        occupancy_create(fill->balls, fill->count, fill->radius, max_d(fill->width, fill->height));
    for (uint32_t id = 0; id < fill->fixed; id++) occupancy_add(occupancy, id);
    return occupancy;
}

static bool is_free(const Occupancy *occupancy, const BallDef *ball) {
    uint32_t other;
    return occupancy_overlaps(occupancy, ball, 1, &other) == 0;
}

/* Drops the balls one by one at random. Returns how many, with the fixed, then have a place. */
static uint32_t scatter(const Fill *fill) {
    double radius = fill->radius, diameter = 2 * radius;
    if (diameter > min_d(fill->width, fill->height)) return fill->fixed;
    double cover = fill->count * 3.141592653589793 * square(radius) / (fill->width * fill->height);
    if (fill->fixed == 0 && fill->count > CROWD && cover > CROWD_COVER) return 0;

    Occupancy *occupancy = occupy_fixed(fill);
    uint32_t placed = fill->fixed;
    uint32_t strip = 0, strips = 0;
    for (uint64_t tries = SPARE_TRIES; tries > 0 && placed < fill->count; tries--) {
        /* A crowd is dropped in sweeps up the table, one try to a strip, to stay in the cache. */
        if (strip == strips) {
            strip = 0;
            strips = fill->count - placed > CROWD / 2 ? fill->count - placed : 1;
        }
        BallDef *ball = &fill->balls[placed];
        ball->x = radius + (fill->width - diameter) * random_uniform(fill->random);
        ball->y =
            radius + (fill->height - diameter) * (strip++ + random_uniform(fill->random)) / strips;
        if (!is_free(occupancy, ball)) continue;
        occupancy_add(occupancy, placed++);
        tries += TRIES_PER_BALL;
    }
    occupancy_destroy(occupancy);
    return placed;
}

/* Deals out a random choice of the free sites in random order, each shaken within the room that it
 * has. Returns how many were free. */
static uint64_t deal_sites(const Fill *fill, const Lattice *lattice, const Occupancy *occupancy) {
    BallDef *balls = &fill->balls[fill->fixed];
    uint32_t wanted = fill->count - fill->fixed, free_sites = 0;
    double shake = 1.4 * (lattice->radius - fill->radius); /* A square inside the spare circle. */
    for (uint64_t index = 0; index < lattice_sites(lattice); index++) {
        BallDef site = {.radius = fill->radius};
        lattice_site(lattice, index, &site.x, &site.y);
        site.x += shake * (random_uniform(fill->random) - 0.5);
        site.y += shake * (random_uniform(fill->random) - 0.5);
        if (!is_free(occupancy, &site)) continue;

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

/* Tries ever finer lattices until the fixed balls leave enough sites free. Returns how many balls,
 * with the fixed, the last has room for. */
static uint64_t arrange(const Fill *fill) {
    Occupancy *occupancy = occupy_fixed(fill);
    uint64_t max_sites = SPARE_SITES + (uint64_t)SITES_PER_BALL * fill->count;
    uint64_t wanted = fill->count - fill->fixed, sites = wanted, free_sites;
    for (;;) {
        Lattice lattice = lattice_roomiest(fill->width, fill->height, fill->radius, sites);
        free_sites = deal_sites(fill, &lattice, occupancy);
        if (free_sites >= wanted || lattice.radius == fill->radius || sites == max_sites) break;
        double shortfall = (double)wanted / max_d((double)free_sites, 1);
        double more = (double)lattice_sites(&lattice) * max_d(shortfall, 1.05) + 1;
        sites = (uint64_t)min_d(more, (double)max_sites);
    }
    occupancy_destroy(occupancy);
    return fill->fixed + free_sites;
}

bool placement_fill(double width, double height, BallDef *balls, uint32_t fixed, uint32_t count,
                    Random *random, Error *error) {
    if (fixed >= count) return true;
    Fill fill = {width, height, balls[fixed].radius, balls, fixed, count, random};
    uint32_t scattered = scatter(&fill);
    if (scattered == count) return true;
    uint64_t arranged = arrange(&fill);
    if (arranged >= count) return true;
    return error_invalid(
        error, "n", "n is %u, but only %u balls can be placed on the %s by %s table at radius %s",
        count, arranged > scattered ? (uint32_t)arranged : scattered, number_text(width).text,
        number_text(height).text, number_text(fill.radius).text);
}

bool placement_check_one(double width, double height, const BallDef *balls, uint32_t count,
                         uint32_t id, Error *error) {
    return check_inside(width, height, &balls[id], id, error) &&
           placement_check_clear(balls, count, id, max_d(width, height), error);
}

bool placement_check_clear(const BallDef *balls, uint32_t count, uint32_t id, double longer_side,
                           Error *error) {
    const BallDef *ball = &balls[id];
    for (uint32_t other = 0; other < count; other++) {
        double least = ball->radius + balls[other].radius -
                       touch_tolerance(min_d(ball->radius, balls[other].radius), longer_side);
        if (other != id &&
            square(ball->x - balls[other].x) + square(ball->y - balls[other].y) < square(least)) {
            return error_set(error, ERROR_CONFLICT, "ball %u at (%s, %s) would overlap ball %u", id,
                             number_text(ball->x).text, number_text(ball->y).text, other);
        }
    }
    return true;
}
