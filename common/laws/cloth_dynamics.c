#include "laws/cloth_dynamics.h"

#include <assert.h>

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

/* Moves the stored state on to an event at `t`. Call cloth_plan() after applying the event. */
static void advance_ball(const Cloth *cloth, Disk *disk, Roll *roll, double t) {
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
    advance_ball(cloth, disk, roll, t);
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
    advance_ball(cloth, disk, roll, t);
    disk->x = centre.x;
    disk->y = centre.y;
    disk->vx = disk->vy = roll->wx = roll->wy = roll->wz = 0;
    roll->pocketed = true;
    cloth_plan(cloth, disk, roll);
}

/* What an impact does on cloth: one impulse at the point of contact, with a normal part from the
 * restitution and a tangential part against the slip there.
 *
 * A ball that its spin presses against another, or against a cushion, would bounce ever faster
 * without end. So things that are pressed together part at no less than a small fixed speed, paid
 * for out of their own energy. They then chatter about a micron apart, and the impulses add up to
 * the force of the contact. That counts as a safeguard. */

/* A cushion's nose is at 63.5% of the ball's height, which tilts the contact by this sine. */
#define NOSE_SINE 0.27
#define NOSE_COSINE 0.9628603221651623
/* Bodies that are pressed together separate at no less than this times sqrt(g R), which is 2 mm/s
 * for a pool ball. */
#define MIN_SEPARATION_SPEED 0.004
/* A ball that is hit this many times in a row with no room to move is jammed, and stops. */
enum { JAMMED_HITS = 4096 };

typedef struct {
    double x, y, z;
} Vec3;

static Vec3 scaled(Vec3 a, double k) { return (Vec3){a.x * k, a.y * k, a.z * k}; }
static Vec3 plus(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vec3 cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef struct {
    Disk *disk;
    Roll *roll;
    double sign; /* It is 1 for the ball that the normal points into, and -1 for the other. */
} Body;

/* A contact between one ball and a cushion, or between two balls. */
typedef struct {
    Body bodies[2];
    size_t count;
    Vec3 normal;        /* The unit normal at the point of contact. */
    Vec3 planar_normal; /* The normal's direction in the plane of the cloth. */
    double mass;        /* The reduced mass. */
} Contact;

#define EACH_BODY(body, contact)                                                                   \
    for (const Body *(body) = (contact)->bodies; (body) < (contact)->bodies + (contact)->count;    \
         (body)++)

static Vec3 spin_of(const Body *body) {
    return (Vec3){body->roll->wx, body->roll->wy, body->roll->wz};
}

static Vec3 lever_arm(const Contact *contact, const Body *body) {
    return scaled(contact->normal, -body->sign * body->disk->radius);
}

/* Returns the velocity of the first body's surface relative to the second's, where they touch. */
static Vec3 surface_velocity(const Contact *contact) {
    Vec3 sum = {0};
    EACH_BODY (body, contact) {
        Vec3 own = plus((Vec3){body->disk->vx, body->disk->vy, 0},
                        cross(spin_of(body), lever_arm(contact, body)));
        sum = plus(sum, scaled(own, body->sign));
    }
    return sum;
}

static double separation_speed(const Contact *contact) {
    double speed = 0;
    EACH_BODY (body, contact)
        speed +=
            body->sign * dot((Vec3){body->disk->vx, body->disk->vy, 0}, contact->planar_normal);
    return speed;
}

/* Says whether the bodies are accelerating towards each other. */
static bool is_pressed(const Contact *contact) {
    double acceleration = 0;
    EACH_BODY (body, contact)
        acceleration +=
            body->sign * dot((Vec3){body->roll->ax, body->roll->ay, 0}, contact->planar_normal);
    return acceleration < 0;
}

static double kinetic_energy(const Contact *contact) {
    double energy = 0;
    EACH_BODY (body, contact) {
        const Disk *disk = body->disk;
        energy += disk->mass *
                  (square(disk->vx) + square(disk->vy) +
                   0.4 * square(disk->radius) * dot(spin_of(body), spin_of(body))) /
                  2;
    }
    return energy;
}

/* Applies `impulse` to the first body, and its opposite to the second. A ball stays on the cloth,
 * so any vertical velocity is dropped, but the whole impulse changes its spin. */
static void apply_impulse(Cloth *cloth, const Contact *contact, Vec3 impulse, bool with_torque) {
    EACH_BODY (body, contact) {
        Disk *disk = body->disk;
        Vec3 change = scaled(impulse, body->sign / disk->mass);
        disk->vx += change.x;
        disk->vy += change.y;
        Vec3 spin_change = with_torque ? scaled(cross(lever_arm(contact, body), change),
                                                2.5 / square(disk->radius))
                                       : (Vec3){0};
        body->roll->wx += spin_change.x;
        body->roll->wy += spin_change.y;
        body->roll->wz += spin_change.z;
        cloth_plan(cloth, disk, body->roll);
    }
}

static void scale_motion(Cloth *cloth, const Contact *contact, double factor) {
    EACH_BODY (body, contact) {
        body->disk->vx *= factor;
        body->disk->vy *= factor;
        body->roll->wx *= factor;
        body->roll->wy *= factor;
        body->roll->wz *= factor;
        cloth_plan(cloth, body->disk, body->roll);
    }
}

/* Unless the scene gives a coefficient, this uses Alciatore's fit to measurements of pool balls. */
static double ball_friction(const Cloth *cloth, double slip_speed) {
    double given = cloth->def.ball_friction;
    return given >= 0 ? given : 0.009951 + 0.108 * exp_minus(1.088 * slip_speed);
}

/* Applies the impulses of restitution and friction. Returns their part along the planar normal. */
static double apply_collision_impulse(Cloth *cloth, const Contact *contact, double restitution) {
    Vec3 velocity = surface_velocity(contact);
    double along = dot(velocity, contact->normal);
    double normal = (1 + restitution) * max_d(-along, 0) * contact->mass;
    Vec3 slip = plus(velocity, scaled(contact->normal, -along)),
         impulse = scaled(contact->normal, normal);
    double slip_speed = sqrt(dot(slip, slip));
    if (slip_speed > 0) {
        double friction =
            contact->count == 2 ? ball_friction(cloth, slip_speed) : cloth->def.wall_friction;
        double tangential = min_d(friction * normal, 2.0 / 7 * contact->mass * slip_speed);
        impulse = plus(impulse, scaled(slip, -tangential / slip_speed));
    }
    apply_impulse(cloth, contact, impulse, true);
    return dot(impulse, contact->planar_normal);
}

static Impact resolve_contact(Cloth *cloth, const Contact *contact, double restitution) {
    double energy = kinetic_energy(contact), closing = -separation_speed(contact),
           radius = INFINITY;
    bool jammed = false;
    EACH_BODY (body, contact) {
        radius = min_d(radius, body->disk->radius);
        jammed |= body->disk->zero_gap_hits >= JAMMED_HITS;
    }
    if (jammed) {
        scale_motion(cloth, contact, 0);
        return (Impact){max_d(closing, 0) * contact->mass, true};
    }
    Impact impact = {apply_collision_impulse(cloth, contact, restitution), false};

    /* If the bodies are not pressed together, making a slow hit elastic is enough to prevent
     * inelastic collapse. */
    double min_speed = MIN_SEPARATION_SPEED * sqrt(GRAVITY * radius);
    if (!is_pressed(contact)) min_speed = min_d(min_speed, max_d(closing, 0x1p-16 * min_speed));
    double shortfall = min_speed - separation_speed(contact);
    if (shortfall <= 0x1p-30 * min_speed) return impact;
    apply_impulse(cloth, contact, scaled(contact->planar_normal, shortfall * contact->mass), false);
    /* The extra speed must not add energy, so the motion is scaled back. If it would be scaled by
     * less than half, the bodies have almost no energy left, and stop. */
    double energy_scale = sqrt(energy / kinetic_energy(contact));
    if (!(energy_scale >= 1)) scale_motion(cloth, contact, energy_scale >= 0.5 ? energy_scale : 0);
    return (Impact){impact.impulse + shortfall * contact->mass, true};
}

/* Brings a ball to time `t`, and counts its consecutive hits with no gap between them. */
static Body advance_body(Cloth *cloth, Disk *disks, uint32_t id, double t, double sign) {
    Disk *disk = &disks[id];
    bool zero_gap = square(t - disk->t) * GRAVITY <= 0x1p-30 * disk->radius;
    disk->zero_gap_hits = zero_gap ? disk->zero_gap_hits + (disk->zero_gap_hits < JAMMED_HITS) : 0;
    advance_ball(cloth, disk, &cloth->rolls[id], t);
    return (Body){disk, &cloth->rolls[id], sign};
}

static Vec3 unit_vector(double x, double y) {
    return scaled((Vec3){x, y, 0}, 1 / sqrt(x * x + y * y));
}

Impact cloth_hit_pair(Cloth *cloth, Disk *disks, uint32_t a, uint32_t b, double t, const Box *box) {
    assert(a != b);
    Contact contact = {.bodies = {advance_body(cloth, disks, a < b ? a : b, t, 1),
                                  advance_body(cloth, disks, a < b ? b : a, t, -1)},
                       .count = 2};
    const Disk *first = contact.bodies[0].disk, *second = contact.bodies[1].disk;
    contact.normal = contact.planar_normal =
        unit_vector(first->x - second->x, first->y - second->y);
    contact.mass = first->mass * second->mass / (first->mass + second->mass);
    return resolve_contact(cloth, &contact, box->restitution);
}

Impact cloth_hit_cushion(Cloth *cloth, Disk *disks, uint32_t id, uint32_t fixture, double t,
                         const Box *box) {
    Body body = advance_body(cloth, disks, id, t, 1);
    Contact contact = {.bodies = {body, body}, .count = 1, .mass = disks[id].mass};
    const Cushion *cushion = cloth_cushion(cloth, fixture);
    contact.planar_normal =
        fixture >= CLOTH_POINT(0)
            ? unit_vector(disks[id].x - cushion->to.x, disks[id].y - cushion->to.y)
            : (Vec3){cushion->normal.x, cushion->normal.y, 0};
    contact.normal = plus(scaled(contact.planar_normal, NOSE_COSINE), (Vec3){0, 0, -NOSE_SINE});
    return resolve_contact(cloth, &contact, box->wall_restitution);
}
