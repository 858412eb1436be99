#include "laws/cloth_motion.h"

/* A slip below this share of the speed is only rounding. */
#define NO_SLIP 0x1p-40
/* A speed below this many radii a second is only rounding. */
#define STILL_SPEED 0x1p-60

static double length(double x, double y) { return sqrt(x * x + y * y); }

void cloth_plan(const Cloth *cloth, const Disk *disk, Roll *roll) {
    const ClothDef *def = &cloth->def;
    double slip_x = disk->vx - disk->radius * roll->wy, slip_y = disk->vy + disk->radius * roll->wx;
    double speed = length(disk->vx, disk->vy), slip = length(slip_x, slip_y);
    double min_slip = STILL_SPEED * disk->radius;
    roll->ax = roll->ay = 0;
    if (slip > max_d(NO_SLIP * speed, min_slip)) {
        double drag = def->slide_friction * GRAVITY;
        roll->phase = PHASE_SLIDING;
        roll->ax = -drag * (slip_x / slip);
        roll->ay = -drag * (slip_y / slip);
        roll->duration = 2 * slip / (7 * drag);
    } else if (speed > 0) {
        double drag = def->roll_friction * GRAVITY;
        roll->phase = PHASE_ROLLING;
        roll->ax = -drag * (disk->vx / speed);
        roll->ay = -drag * (disk->vy / speed);
        roll->duration = speed / drag;
    } else {
        roll->phase = roll->wz != 0 ? PHASE_SPINNING : PHASE_STILL;
        roll->duration = roll->wz != 0 ? fabs(roll->wz) / def->spin_decay : INFINITY;
    }
    /* Without friction a phase has no end, but a cushion will cut it short before this. */
    if (roll->duration == INFINITY && speed > 0) roll->duration = 2 * cloth->reach / speed;
}

SpinSample cloth_spin(const Cloth *cloth, const Disk *disk, const Roll *roll, double t) {
    double elapsed = t - disk->t;
    Spin spin = {roll->wx, roll->wy, 0, roll->pocketed};
    /* Friction at the lowest point turns a sliding ball 5/2 as fast as it does a rolling one, and
     * the other way. */
    double turn = (roll->phase == PHASE_SLIDING ? -2.5 : 1) * elapsed / disk->radius;
    spin.wx -= roll->ay * turn;
    spin.wy += roll->ax * turn;
    double left = fabs(roll->wz) - cloth->def.spin_decay * max_d(elapsed, 0);
    if (left > 0) spin.wz = roll->wz > 0 ? left : -left;
    return (SpinSample){.spin = spin, .ax = roll->ax, .ay = roll->ay};
}

void cloth_arrive(const Cloth *cloth, Disk *disk, Roll *roll, double t) {
    Path path = cloth_path(disk, roll, t);
    Spin spin = cloth_spin(cloth, disk, roll, t).spin;
    disk->x = path.x;
    disk->y = path.y;
    disk->vx = path.vx;
    disk->vy = path.vy;
    roll->wx = spin.wx;
    roll->wy = spin.wy;
    roll->wz = spin.wz;
    disk->t = t;
    disk->generation++;
}

static double phase_end(const Disk *disk, const Roll *roll) { return disk->t + roll->duration; }

static bool moves(const Roll *roll) { return roll->phase >= PHASE_ROLLING; }

double cloth_pair_time(const Cloth *cloth, const Disk *disks, uint32_t a, uint32_t b,
                       double horizon) {
    const Roll *roll_a = &cloth->rolls[a], *roll_b = &cloth->rolls[b];
    if (a == b || roll_a->pocketed || roll_b->pocketed || !(moves(roll_a) || moves(roll_b)))
        return INFINITY;
    double start = max_d(max_d(disks[a].t, disks[b].t), 0);
    double end = min_d(phase_end(&disks[a], roll_a), phase_end(&disks[b], roll_b));
    Path p = cloth_path(&disks[a], roll_a, start), q = cloth_path(&disks[b], roll_b, start);
    Path between = {q.x - p.x, q.y - p.y, q.vx - p.vx, q.vy - p.vy, q.ax - p.ax, q.ay - p.ay};
    return start + contact_with_circle(&between, disks[a].radius + disks[b].radius, end - start,
                                       horizon - start);
}

/* The path in the cushion's frame, where x runs along it from its start and y points out of it. */
static Path path_by_cushion(const Cushion *cushion, const Path *path) {
    Vec2 n = cushion->normal;
    double x = path->x - cushion->from.x, y = path->y - cushion->from.y;
    return (Path){x * n.y - y * n.x,
                  x * n.x + y * n.y,
                  path->vx * n.y - path->vy * n.x,
                  path->vx * n.x + path->vy * n.y,
                  path->ax * n.y - path->ay * n.x,
                  path->ax * n.x + path->ay * n.y};
}

static double cushion_time(const Cushion *cushion, const Path *path, double radius, double span) {
    Path by = path_by_cushion(cushion, path);
    double s = contact_with_line(by.y - radius, by.vy, by.ay, radius, span);
    if (s == INFINITY) return s;
    /* The cushion's line goes on past the cushion's ends, and a ball may be behind it. */
    Path at = path_after(&by, s);
    if (at.y <= radius / 2) return INFINITY;
    if (at.x >= 0 && at.x <= cushion->length) return s;

    /* A ball that crosses the line just short of an end may brush that point too lightly for a
     * contact. It then meets the cushion as soon as it is alongside. */
    s += at.x < 0 ? contact_with_line(-at.x, -at.vx, -at.ax, 0, span - s)
                  : contact_with_line(at.x - cushion->length, at.vx, at.ax, 0, span - s);
    if (s == INFINITY) return s;
    at = path_after(&by, s);
    return at.y > radius / 2 && at.vy < 0 ? s : INFINITY;
}

static double point_time(Vec2 point, const Path *path, double radius, double span, double horizon) {
    Path from_point = *path;
    from_point.x -= point.x;
    from_point.y -= point.y;
    return contact_with_circle(&from_point, radius, span, horizon);
}

static void keep_first(Event *first, double t, uint32_t other) {
    Event event = {t, first->ball, other};
    if (event_before(event, *first)) *first = event;
}

Event cloth_own_event(const Cloth *cloth, const Disk *disk, uint32_t id, double horizon) {
    const Roll *roll = &cloth->rolls[id];
    const Outline *outline = &cloth->outline;
    Event first = {max_d(phase_end(disk, roll), 0), id, CLOTH_PHASE_END};
    if (!moves(roll)) return first;

    double start = max_d(disk->t, 0), span = first.t - start;
    Path path = cloth_path(disk, roll, start);
    for (uint32_t i = 0; i < outline->cushion_count; i++) {
        keep_first(&first, start + cushion_time(&outline->cushions[i], &path, disk->radius, span),
                   CLOTH_CUSHION(i));
    }
    horizon = min_d(horizon, first.t) - start;
    for (uint32_t i = 0; i < outline->pocket_count; i++) {
        const Pocket *pocket = &outline->pockets[i];
        keep_first(&first, start + point_time(pocket->centre, &path, pocket->radius, span, horizon),
                   CLOTH_POCKET(i));
        for (uint32_t k = 3 * i; k < 3 * i + 2; k++) { /* These are the ends of a rail. */
            keep_first(&first,
                       start +
                           point_time(outline->cushions[k].to, &path, disk->radius, span, horizon),
                       CLOTH_POINT(k));
        }
    }
    return first;
}

void cloth_end_phase(const Cloth *cloth, Disk *disk, Roll *roll, double t) {
    double speed = disk_speed(disk);
    cloth_arrive(cloth, disk, roll, t);
    if (roll->phase == PHASE_SPINNING) roll->wz = 0;
    /* A slide can also end at a standstill, to within rounding. */
    if (roll->phase == PHASE_ROLLING || disk_speed(disk) <= NO_SLIP * speed)
        disk->vx = disk->vy = 0;
    roll->wx = -disk->vy / disk->radius;
    roll->wy = disk->vx / disk->radius;
    cloth_plan(cloth, disk, roll);
}

void cloth_drop(const Cloth *cloth, Disk *disk, Roll *roll, double t, uint32_t pocket) {
    Vec2 centre = cloth->outline.pockets[pocket].centre;
    cloth_arrive(cloth, disk, roll, t);
    disk->x = centre.x;
    disk->y = centre.y;
    disk->vx = disk->vy = roll->wx = roll->wy = roll->wz = 0;
    roll->pocketed = true;
    cloth_plan(cloth, disk, roll);
}
