/* When a ball meets another ball, a side of the box or an obstacle, under version 2. */
#include "laws/disks2.h"
#include "laws/disks_pair_time.h"

/* Both centres stay in the box until one of them crosses a seam, and a joined side is longer than
 * a diameter. So only the next image on each side can be met. */
double disks2_pair_time(const Balls *balls, uint32_t a, uint32_t b, Vec2 *shift) {
    const Apparatus *apparatus = apparatus_of(balls);
    double first = INFINITY;
    for (int row = -apparatus->periodic_y; row <= apparatus->periodic_y; row++) {
        for (int column = -apparatus->periodic_x; column <= apparatus->periodic_x; column++) {
            PairFrame frame = {balls->gravity, column * balls->box.width, row * balls->box.height};
            double t = pair_time_in(&frame, &balls->disks[a], &balls->disks[b]);
            if (t >= first) continue;
            first = t;
            *shift = (Vec2){frame.shift_x, frame.shift_y};
        }
    }
    return first;
}

/* When the ball meets a right wall that stands still at `width`. */
static double time_at_still_wall(const Disk *disk, double width) {
    if (disk->vx <= 0) return INFINITY;
    return disk->t + max_d(width - disk->radius - disk->x, 0) / disk->vx;
}

/* Tries the wall before, during and after its stroke, in turn. */
static double time_at_piston(const Disk *disk, const Piston *piston) {
    double start = max_d(disk->t, 0);
    if (start < piston->start) {
        double t = time_at_still_wall(disk, piston->from);
        if (t < piston->start) return t;
        start = piston->start;
    }
    if (start < piston->stop && disk->vx > piston->velocity) {
        double gap = piston_width(piston, start) - disk->radius - disk_sample(disk, start).x;
        double t = start + max_d(gap, 0) / (disk->vx - piston->velocity);
        if (t < piston->stop) return t;
    }
    return max_d(time_at_still_wall(disk, piston->to), piston->stop);
}

static Event sideways_event(const Balls *balls, uint32_t id) {
    const Disk *disk = &balls->disks[id];
    if (apparatus_of(balls)->periodic_x) {
        return (Event){disk->t + time_to_end(disk->x, disk->vx, 0, balls->box.width), id,
                       disk->vx > 0 ? WALL_RIGHT : WALL_LEFT};
    }
    double left = disk->vx < 0 ? disk->t + max_d(disk->x - disk->radius, 0) / -disk->vx : INFINITY;
    double right = time_at_piston(disk, &balls->piston);
    return left <= right ? (Event){left, id, WALL_LEFT} : (Event){right, id, WALL_RIGHT};
}

/* A ball that does not reach the top wall, or only brushes it, falls to the floor. */
static Event falling_event(const Balls *balls, uint32_t id) {
    const Disk *disk = &balls->disks[id];
    double gravity = balls->gravity, vy = disk->vy;
    double above = balls->box.height - disk->radius - disk->y;
    double excess = vy * vy - 2 * gravity * above;
    if (vy > 0 && excess > 2 * gravity * OVERLAP_TOLERANCE * disk->radius)
        return (Event){disk->t + 2 * max_d(above, 0) / (vy + sqrt(excess)), id, WALL_TOP};
    double below = max_d(disk->y - disk->radius, 0);
    double landing = sqrt(vy * vy + 2 * gravity * below);
    double wait = vy >= 0 ? (vy + landing) / gravity : 2 * below / (landing - vy);
    return (Event){disk->t + wait, id, WALL_BOTTOM};
}

static Event vertical_event(const Balls *balls, uint32_t id) {
    if (balls->gravity > 0) return falling_event(balls, id);
    const Disk *disk = &balls->disks[id];
    double inset = apparatus_of(balls)->periodic_y ? 0 : disk->radius;
    return (Event){disk->t + time_to_end(disk->y, disk->vy, inset, balls->box.height - inset), id,
                   disk->vy > 0 ? WALL_TOP : WALL_BOTTOM};
}

Event disks2_side_event(const Balls *balls, uint32_t id) {
    Event sideways = sideways_event(balls, id), vertical = vertical_event(balls, id);
    sideways.t = max_d(sideways.t, 0);
    vertical.t = max_d(vertical.t, 0);
    return sideways.t <= vertical.t ? sideways : vertical;
}

Event disks2_part_event(const Balls *balls, uint32_t id, uint32_t part, double horizon) {
    const Disk *disk = &balls->disks[id];
    double start = max_d(disk->t, 0);
    Flight flight = {disk_sample_falling(disk, balls->gravity, start), disk->radius, balls->gravity,
                     &balls->box};
    /* This allows for a hit whose time is rounded down to the horizon. */
    double longest = horizon * (1 + 0x1p-48) - start;
    double wait = part_contact(&apparatus_of(balls)->parts.items[part], &flight, longest);
    return (Event){start + wait, id, FIRST_PART + part};
}
