#include "laws/outline.h"

#include <assert.h>
#include <math.h>

#include "physics/scalar.h"

/* A pocket's dimensions, in inches, for balls of radius 1.125 inches. The first three follow the
 * World Pool-Billiard Association's specification. */
typedef struct {
    double mouth;     /* The distance between the points where the rails end. */
    double jaw_angle; /* The angle between a rail and its jaw, in degrees. */
    double shelf;     /* The distance from the mouth to where balls drop. */
    /* The hole's radius and the jaws' length are our own choice. The jaws end inside the hole, so
     * that no ball gets past it. */
    double hole, jaw;
} PocketShape;

static const PocketShape CORNER = {4.5, 142, 1.75, 2.5, 3}, SIDE = {5, 104, 0.25, 2.6, 2};
#define BALL_RADIUS_INCHES 1.125
#define SQRT_HALF 0.7071067811865476

static Vec2 along(Vec2 start, Vec2 direction, double distance) {
    return (Vec2){start.x + direction.x * distance, start.y + direction.y * distance};
}

static void add_cushion(Outline *outline, Vec2 from, Vec2 to, const char *side) {
    assert(outline->cushion_count < MAX_CUSHIONS);
    double length = sqrt(square(to.x - from.x) + square(to.y - from.y));
    Vec2 normal = {(from.y - to.y) / length, (to.x - from.x) / length};
    outline->cushions[outline->cushion_count++] = (Cushion){from, to, normal, length, side};
}

/* Where a pocket is on the rectangle, and which way it opens. */
typedef struct {
    Vec2 point, outward;
    const PocketShape *shape;
} PocketPosition;

/* Finds the two ends of a jaw: `point`, where it meets the rail that leaves `position` in
 * `direction`, and `back`, inside the pocket. */
static void find_jaw(const PocketPosition *position, Vec2 direction, Vec2 outward, double inch,
                     Vec2 *point, Vec2 *back) {
    const PocketShape *shape = position->shape;
    Vec2 turn = direction_of(shape->jaw_angle);
    *point = along(position->point, direction,
                   shape->mouth * inch * (shape == &CORNER ? SQRT_HALF : 0.5));
    *back = along(along(*point, direction, turn.x * shape->jaw * inch), outward,
                  turn.y * shape->jaw * inch);
}

static void add_pocket(Outline *outline, const PocketPosition *position, double inch) {
    assert(outline->pocket_count < MAX_POCKETS);
    const PocketShape *shape = position->shape;
    double to_mouth = shape == &CORNER ? -shape->mouth / 2 : 0;
    outline->pockets[outline->pocket_count++] = (Pocket){
        along(position->point, position->outward, (to_mouth + shape->shelf + shape->hole) * inch),
        shape->hole * inch};
}

static const char *side_facing(Vec2 outward) {
    return outward.x < 0 ? "left" : outward.x > 0 ? "right" : outward.y < 0 ? "bottom" : "top";
}

static double sign(double value) { return (value > 0) - (value < 0); }

static void add_rail(Outline *outline, const PocketPosition *from, const PocketPosition *to,
                     bool pockets, double inch) {
    Vec2 forward = {sign(to->point.x - from->point.x), sign(to->point.y - from->point.y)};
    Vec2 outward = {forward.y, -forward.x};
    const char *side = side_facing(outward);
    if (!pockets) {
        add_cushion(outline, from->point, to->point, side);
        return;
    }
    Vec2 start, start_back, end, end_back;
    find_jaw(from, forward, outward, inch, &start, &start_back);
    find_jaw(to, (Vec2){-forward.x, -forward.y}, outward, inch, &end, &end_back);
    add_pocket(outline, from, inch);
    add_cushion(outline, start_back, start, side);
    add_cushion(outline, start, end, side);
    add_cushion(outline, end, end_back, side);
}

Outline outline_make(double width, double height, bool pockets, double radius) {
    const PocketPosition all[MAX_POCKETS] = {
        {{0, 0}, {-SQRT_HALF, -SQRT_HALF}, &CORNER},
        {{width / 2, 0}, {0, -1}, &SIDE},
        {{width, 0}, {SQRT_HALF, -SQRT_HALF}, &CORNER},
        {{width, height}, {SQRT_HALF, SQRT_HALF}, &CORNER},
        {{width / 2, height}, {0, 1}, &SIDE},
        {{0, height}, {-SQRT_HALF, SQRT_HALF}, &CORNER},
    };
    const PocketPosition *positions[MAX_POCKETS];
    int count = 0;
    for (int i = 0; i < MAX_POCKETS; i++) {
        if (pockets || all[i].shape == &CORNER) positions[count++] = &all[i];
    }
    Outline outline = {0};
    for (int i = 0; i < count; i++) {
        add_rail(&outline, positions[i], positions[(i + 1) % count], pockets,
                 radius / BALL_RADIUS_INCHES);
    }
    return outline;
}

static double distance_squared(const Cushion *cushion, Vec2 point) {
    Vec2 forward = {cushion->normal.y, -cushion->normal.x};
    double ahead =
        (point.x - cushion->from.x) * forward.x + (point.y - cushion->from.y) * forward.y;
    Vec2 nearest = along(cushion->from, forward, min_d(max_d(ahead, 0), cushion->length));
    return square(point.x - nearest.x) + square(point.y - nearest.y);
}

/* Says whether the ray from `point` towards +x crosses the segment from `a` to `b`. */
static bool crosses(Vec2 point, Vec2 a, Vec2 b) {
    return (a.y > point.y) != (b.y > point.y) &&
           point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x);
}

bool outline_holds(const Outline *outline, Vec2 centre, double radius, double tolerance) {
    bool inside = false;
    for (uint32_t i = 0; i < outline->cushion_count; i++) {
        const Cushion *cushion = &outline->cushions[i];
        if (distance_squared(cushion, centre) < square(radius - tolerance)) return false;
        inside ^= crosses(centre, cushion->from, cushion->to);
        inside ^=
            crosses(centre, cushion->to, outline->cushions[(i + 1) % outline->cushion_count].from);
    }
    for (uint32_t i = 0; i < outline->pocket_count; i++) {
        const Pocket *pocket = &outline->pockets[i];
        double squared_distance =
            square(centre.x - pocket->centre.x) + square(centre.y - pocket->centre.y);
        inside &= squared_distance >= square(pocket->radius - tolerance);
    }
    return inside;
}
