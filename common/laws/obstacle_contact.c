#include "laws/obstacle_contact.h"

/* An approach counts only if it is faster than this share of the ball's speed. */
static const double SPEED_TOLERANCE = 0x1p-48;
/* Without gravity, a ball slower than this meets nothing, since its squares would underflow. */
static const double MIN_SPEED = 0x1p-300;

/* A ball's path, as an offset from the part's `center`, and what else decides a hit. */
typedef struct {
    const Part *part;
    const Flight *flight;
    Path path;
    double side; /* For a flat part, this is 1 for the face on its left and -1 for the other. */
} Encounter;

static bool is_on_side(const Encounter *encounter, Vec2 offset) {
    const Part *part = encounter->part;
    switch (part->kind) {
    case PART_FLAT: return encounter->side * cross(part->first, offset) > 0;
    case PART_CONVEX: return dot(offset, offset) > square(part->radius);
    case PART_HOLLOW: return dot(offset, offset) < square(part->radius);
    default: return true;
    }
}

/* Whether the ball hits the part at `s`, a time at which it touches the part's line or circle. */
static bool is_hit_at(const Encounter *encounter, double s) {
    const Part *part = encounter->part;
    const Flight *flight = encounter->flight;
    Path at = path_after(&encounter->path, s);
    Vec2 offset = {at.x, at.y};
    double tolerance =
        touch_tolerance(flight->radius, max_d(flight->box->width, flight->box->height));
    if (!is_on_side(encounter, offset) || !part_is_alongside(part, offset, tolerance)) return false;
    Vec2 normal = part_normal(part, offset);
    return surface_forces_rebound(normal, part->kind == PART_HOLLOW, flight->gravity) ||
           -dot(normal, (Vec2){at.vx, at.vy}) > SPEED_TOLERANCE * (fabs(at.vx) + fabs(at.vy));
}

/* Returns the earlier of `first` and any hit within the approach as the path crosses the line on
 * which dot(`across`, offset) equals `level`. */
static double hit_on_crossing(const Encounter *encounter, Approach approach, Vec2 across,
                              double level, double first) {
    const Path *path = &encounter->path;
    double value = dot(across, (Vec2){path->x, path->y}) - level;
    double rate = dot(across, (Vec2){path->vx, path->vy}), acceleration = across.y * path->ay;
    double discriminant = rate * rate - 2 * acceleration * value;
    if (discriminant < 0) return first;
    double q = rate > 0 ? -rate - sqrt(discriminant) : sqrt(discriminant) - rate;
    double roots[] = {q != 0 ? 2 * value / q : INFINITY,
                      acceleration != 0 ? q / acceleration : INFINITY};
    for (int i = 0; i < 2; i++) {
        double s = roots[i];
        if (s > approach.touch && s < min_d(approach.end, first) && is_hit_at(encounter, s))
            first = s;
    }
    return first;
}

/* The hit is at the first touch, or else at a moment when the ball comes alongside the face. */
static double hit_within(const Encounter *encounter, Approach approach) {
    const Part *part = encounter->part;
    if (is_hit_at(encounter, approach.touch)) return approach.touch;
    if (part->kind == PART_PEG) return INFINITY;
    if (part->kind == PART_FLAT) {
        double first = hit_on_crossing(encounter, approach, part->first, 0, INFINITY);
        return hit_on_crossing(encounter, approach, part->first, part->length, first);
    }
    Vec2 across_first = {-part->first.y, part->first.x},
         across_last = {-part->last.y, part->last.x};
    double first = hit_on_crossing(encounter, approach, across_first, 0, INFINITY);
    return hit_on_crossing(encounter, approach, across_last, 0, first);
}

static double hit_on_flat_face(Encounter *encounter, double side, double horizon) {
    const Path *path = &encounter->path;
    Vec2 normal = {-side * encounter->part->first.y, side * encounter->part->first.x};
    double radius = encounter->flight->radius, distance = dot(normal, (Vec2){path->x, path->y});
    double speed = dot(normal, (Vec2){path->vx, path->vy}), acceleration = normal.y * path->ay;
    /* Only gravity can bring a ball back to a face that it is behind or is leaving. */
    if (acceleration >= 0 && (distance <= 0 || speed >= 0)) return INFINITY;
    Approach approach = {acceleration == 0 ? max_d(distance - radius, 0) / -speed
                                           : contact_with_line(distance - radius, speed,
                                                               acceleration, radius, INFINITY),
                         acceleration > 0 ? -speed / acceleration : INFINITY};
    if (approach.touch > horizon || approach.touch == INFINITY) return INFINITY;
    encounter->side = side;
    return hit_within(encounter, approach);
}

/* Does what contact_approaches() does, for a straight path. */
static int straight_approaches(const Path *path, double radius, bool from_inside, Approach *found) {
    double closing = -(path->x * path->vx + path->y * path->vy);
    double speed_squared = path->vx * path->vx + path->vy * path->vy, contact = radius * radius;
    double apart = path->x * path->x + path->y * path->y - contact;
    double discriminant = speed_squared * contact - square(path->x * path->vy - path->y * path->vx);
    if (!from_inside) {
        if (closing <= 0 || discriminant <= 2 * OVERLAP_TOLERANCE * speed_squared * contact)
            return 0;
        *found =
            (Approach){max_d(apart, 0) / (closing + sqrt(discriminant)), closing / speed_squared};
        return 1;
    }
    double root = sqrt(max_d(discriminant, 0));
    double touch =
        closing >= 0 ? (closing + root) / speed_squared : max_d(-apart, 0) / (root - closing);
    *found = (Approach){touch, INFINITY};
    return 1;
}

/* A time by which a falling ball would be far outside the box, if nothing stopped it. */
static double time_to_escape(const Flight *flight) {
    double side = 2 * max_d(flight->box->width, flight->box->height);
    double speed = fabs(flight->start.vy), gravity = flight->gravity;
    double discriminant = speed * speed - 2 * gravity * side;
    double vertical = discriminant > 0
                          ? 2 * side / (speed + sqrt(discriminant))
                          : (speed + sqrt(speed * speed + 2 * gravity * side)) / gravity;
    return fabs(flight->start.vx) * vertical > side ? side / fabs(flight->start.vx) : vertical;
}

static double hit_on_round_part(const Encounter *encounter, double horizon) {
    const Flight *flight = encounter->flight;
    double radius = part_contact_radius(encounter->part, flight->radius);
    bool hollow = encounter->part->kind == PART_HOLLOW;
    Approach approaches[2];
    int count = flight->gravity == 0
                    ? straight_approaches(&encounter->path, radius, hollow, approaches)
                    : contact_approaches(&encounter->path, radius, hollow, time_to_escape(flight),
                                         horizon, approaches);
    for (int i = 0; i < count && approaches[i].touch <= horizon; i++) {
        double hit = hit_within(encounter, approaches[i]);
        if (hit < INFINITY) return hit;
    }
    return INFINITY;
}

FLATTEN double part_contact(const Part *part, const Flight *flight, double horizon) {
    BallSample start = flight->start;
    if (flight->gravity == 0 && sample_speed(start) < MIN_SPEED) return INFINITY;
    Vec2 offset = part_offset(part, start.x, start.y);
    Encounter encounter = {part, flight,
                           .path = {offset.x, offset.y, start.vx, start.vy, 0, -flight->gravity}};
    if (part->kind != PART_FLAT) return hit_on_round_part(&encounter, horizon);
    double left = hit_on_flat_face(&encounter, 1, horizon);
    return min_d(left, hit_on_flat_face(&encounter, -1, horizon));
}
