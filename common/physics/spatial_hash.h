/* A growing set of stationary balls, which finds the members that a new ball would overlap. Its
 * cells are hashed, so its cost depends on neither the table's size nor how the balls cluster. */
#pragma once

#include "physics/ball.h"

/* The rectangle that balls stand in, and which of its sides are joined. */
typedef struct {
    double width, height;
    bool periodic_x, periodic_y;
} Space;

/* The shorter way to cover `offset` along a side of that length. */
static inline double nearest_image(double offset, double length, bool periodic) {
    if (!periodic || fabs(offset) <= length / 2) return offset;
    return offset > 0 ? offset - length : offset + length;
}

/* Brings a position on a side whose ends are joined to at least 0 and below `length`. */
static inline double wrap_position(double position, double length) {
    if (position >= 0 && position < length) return position;
    double wrapped = position - length * floor(position / length);
    return wrapped > 0 && wrapped < length ? wrapped : 0;
}

/* Its members are private. */
typedef struct {
    const BallDef *balls;
    Space space;
    double base_radius;
    uint32_t classes; /* It has a bit set for each size class that has members. */
    /* Each slot has a linked list. A link is an id plus one, and zero ends the list. */
    uint32_t *heads, *next;
    uint64_t mask;
} SpatialHash;

/* The hash borrows `balls`, and starts with none of them as members. Size classes count up from
 * `base_radius`. */
SpatialHash spatial_hash_make(const BallDef *balls, uint32_t count, double base_radius,
                              Space space);
void spatial_hash_free(SpatialHash *hash);
/* Removes all of the members. */
void spatial_hash_clear(SpatialHash *hash);
/* The ball must stay where it is while it is a member. */
void spatial_hash_add(SpatialHash *hash, uint32_t id);

/* Lists in `ids` up to `capacity` members that overlap `ball` by more than rounding, and returns
 * how many. It is quick unless some member is of a smaller size class than `ball`. */
uint32_t spatial_hash_overlaps(const SpatialHash *hash, const BallDef *ball, uint32_t *ids,
                               uint32_t capacity);

static inline bool spatial_hash_has_room(const SpatialHash *hash, const BallDef *ball) {
    uint32_t other;
    return spatial_hash_overlaps(hash, ball, &other, 1) == 0;
}
