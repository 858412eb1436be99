#include "laws/obstacle_parts.h"

#include "base/memory.h"

/* A ball always has this many radii of room in a hollow. With none, it would fall through a cup of
 * its own radius. */
static const double MIN_HOLLOW_ROOM = 0.001;
/* An arc that falls short of a whole turn by no more than this many degrees is a ring. */
static const double RING_TOLERANCE = 1e-9;

enum { MAX_PARTS_OF_OBSTACLE = 4 };

static Part round_part(PartKind kind, Vec2 center, double radius) {
    Rect bounds = {center.x - radius, center.y - radius, center.x + radius, center.y + radius};
    return (Part){center, radius, kind, .bounds = bounds};
}

static int split_segment(const Obstacle *segment, Vec2 shift, Part *parts) {
    Vec2 from = {segment->from[0] + shift.x, segment->from[1] + shift.y};
    Vec2 to = {segment->to[0] + shift.x, segment->to[1] + shift.y};
    Vec2 along = {segment->to[0] - segment->from[0], segment->to[1] - segment->from[1]};
    double length = sqrt(dot(along, along));
    int count = 0;
    if (length > 0) {
        parts[count++] =
            (Part){from, .kind = PART_FLAT, .bounds = rect_between(from.x, from.y, to.x, to.y),
                   .first = {along.x / length, along.y / length}, .length = length};
    }
    parts[count++] = round_part(PART_PEG, from, 0);
    parts[count++] = round_part(PART_PEG, to, 0);
    return count;
}

static Vec2 arc_end(const Part *arc, Vec2 direction) {
    return (Vec2){arc->center.x + arc->radius * direction.x,
                  arc->center.y + arc->radius * direction.y};
}

static int split_arc(const Obstacle *arc, Vec2 center, Part *parts) {
    Part face = round_part(PART_CONVEX, center, arc->radius);
    face.first = direction_of(arc->angles[0]);
    face.last = direction_of(arc->angles[1]);
    face.length = arc->angles[1] - arc->angles[0];
    if (face.length < 0) face.length += 360;
    if (face.length >= 360 - RING_TOLERANCE) face.length = 360;
    parts[0] = parts[1] = face;
    parts[1].kind = PART_HOLLOW;
    if (face.length == 360) return 2;
    parts[2] = round_part(PART_PEG, arc_end(&face, face.first), 0);
    parts[3] = round_part(PART_PEG, arc_end(&face, face.last), 0);
    return 4;
}

static int split_obstacle(const Obstacle *obstacle, Vec2 shift, Part *parts) {
    if (obstacle->kind == OBSTACLE_SEGMENT) return split_segment(obstacle, shift, parts);
    Vec2 center = {obstacle->center[0] + shift.x, obstacle->center[1] + shift.y};
    if (obstacle->kind == OBSTACLE_ARC) return split_arc(obstacle, center, parts);
    parts[0] = round_part(PART_PEG, center, obstacle->radius);
    return 1;
}

/* Returns the number of parts, and stores them unless `items` is NULL. */
static uint32_t list_parts(const ExperimentDef *experiment, const Box *box, double reach,
                           Part *items) {
    Rect near_box = rect_grow((Rect){0, 0, box->width, box->height}, reach);
    uint32_t count = 0;
    for (uint32_t index = 0; index < experiment->obstacle_count; index++) {
        const Obstacle *obstacle = &experiment->obstacles[index];
        if (obstacle->open) continue;
        for (int row = -experiment->periodic_y; row <= experiment->periodic_y; row++) {
            for (int column = -experiment->periodic_x; column <= experiment->periodic_x; column++) {
                Part parts[MAX_PARTS_OF_OBSTACLE];
                Vec2 shift = {column * box->width, row * box->height};
                for (int i = 0, found = split_obstacle(obstacle, shift, parts); i < found; i++) {
                    if (!rects_overlap(parts[i].bounds, near_box)) continue;
                    parts[i].obstacle = index;
                    if (items) items[count] = parts[i];
                    count++;
                }
            }
        }
    }
    return count;
}

Parts parts_create(const ExperimentDef *experiment, const Box *box, double reach) {
    Part *items = memory_zeroed(list_parts(experiment, box, reach, NULL), sizeof(Part));
    return (Parts){items, list_parts(experiment, box, reach, items)};
}

bool part_is_alongside(const Part *part, Vec2 offset, double tolerance) {
    if (part->kind == PART_FLAT) {
        double along = dot(part->first, offset);
        return along >= -tolerance && along <= part->length + tolerance;
    }
    if (part->kind == PART_PEG || part->length == 360) return true;
    bool after_first = cross(part->first, offset) >= -tolerance;
    bool before_last = cross(offset, part->last) >= -tolerance;
    if (part->length > 180) return after_first || before_last;
    /* With the tolerance, the direction opposite to a very short arc passes both tests. */
    return after_first && before_last && (part->length > 45 || dot(part->first, offset) > 0);
}

Vec2 part_normal(const Part *part, Vec2 offset) {
    if (part->kind == PART_FLAT) {
        double side = cross(part->first, offset) < 0 ? -1 : 1;
        return (Vec2){-side * part->first.y, side * part->first.x};
    }
    double distance = sqrt(dot(offset, offset));
    if (distance == 0) return (Vec2){0, 1};
    if (part->kind == PART_HOLLOW) distance = -distance;
    return (Vec2){offset.x / distance, offset.y / distance};
}

static double distance_to(Vec2 offset, Vec2 direction, double length) {
    return sqrt(square(offset.x - length * direction.x) + square(offset.y - length * direction.y));
}

double part_distance(const Part *part, Vec2 offset) {
    if (part->kind == PART_FLAT) {
        double along = min_d(max_d(dot(part->first, offset), 0), part->length);
        return distance_to(offset, part->first, along);
    }
    double outside = sqrt(dot(offset, offset)) - part->radius;
    if (part->kind == PART_PEG) return outside;
    if (part_is_alongside(part, offset, 0)) return fabs(outside);
    return min_d(distance_to(offset, part->first, part->radius),
                 distance_to(offset, part->last, part->radius));
}

double part_contact_radius(const Part *part, double radius) {
    if (part->kind != PART_HOLLOW) return part->radius + radius;
    return max_d(part->radius - radius, MIN_HOLLOW_ROOM * radius);
}
