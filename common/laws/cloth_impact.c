#include "laws/cloth_impact.h"

#include <stddef.h>

#include "physics/portable_math.h"

/* A cushion's nose is at 63.5% of the ball's height, which tilts the contact by this sine. */
#define NOSE_SINE 0.27
#define NOSE_COSINE 0.9628603221651623
/* Times sqrt(g R): 2 mm/s for a pool ball. */
#define PARTING_SPEED 0.004
/* A ball hit so many times with no room to move is wedged, and stops. */
enum { JAMMED_HITS = 4096 };

typedef struct {
    double x, y, z;
} Vector;

static Vector scaled(Vector a, double k) { return (Vector){a.x * k, a.y * k, a.z * k}; }
static Vector plus(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef struct {
    Disk *disk;
    Roll *roll;
    double side; /* 1 for the ball that the normal points into, -1 for the other. */
} Party;

/* One ball against a cushion, or two against each other. */
typedef struct {
    Party parties[2];
    size_t count;
    Vector normal; /* At the point of contact. */
    Vector apart;  /* The same, along the cloth. */
    double mass;   /* Reduced. */
} Meeting;

#define EACH_PARTY(party, meeting)                                                                 \
    for (const Party *(party) = (meeting)->parties;                                                \
         (party) < (meeting)->parties + (meeting)->count; (party)++)

static Vector spin_of(const Party *party) {
    return (Vector){party->roll->wx, party->roll->wy, party->roll->wz};
}

static Vector arm_of(const Meeting *meeting, const Party *party) {
    return scaled(meeting->normal, -party->side * party->disk->radius);
}

/* Of the first surface over the second, where they touch. */
static Vector surface_velocity(const Meeting *meeting) {
    Vector sum = {0};
    EACH_PARTY (party, meeting) {
        Vector own = plus((Vector){party->disk->vx, party->disk->vy, 0},
                          cross(spin_of(party), arm_of(meeting, party)));
        sum = plus(sum, scaled(own, party->side));
    }
    return sum;
}

static double parting_speed(const Meeting *meeting) {
    double speed = 0;
    EACH_PARTY (party, meeting)
        speed += party->side * dot((Vector){party->disk->vx, party->disk->vy, 0}, meeting->apart);
    return speed;
}

static bool is_pressed(const Meeting *meeting) {
    double parting = 0;
    EACH_PARTY (party, meeting)
        parting += party->side * dot((Vector){party->roll->ax, party->roll->ay, 0}, meeting->apart);
    return parting < 0;
}

static double energy_of(const Meeting *meeting) {
    double energy = 0;
    EACH_PARTY (party, meeting) {
        const Disk *disk = party->disk;
        energy += disk->mass *
                  (square(disk->vx) + square(disk->vy) +
                   0.4 * square(disk->radius) * dot(spin_of(party), spin_of(party))) /
                  2;
    }
    return energy;
}

/* The ball stays on the cloth, so any vertical velocity is dropped; the spin keeps all. */
static void push(Cloth *cloth, const Meeting *meeting, Vector impulse, bool turning) {
    EACH_PARTY (party, meeting) {
        Disk *disk = party->disk;
        Vector change = scaled(impulse, party->side / disk->mass);
        disk->vx += change.x;
        disk->vy += change.y;
        Vector turn =
            turning ? scaled(cross(arm_of(meeting, party), change), 2.5 / square(disk->radius))
                    : (Vector){0};
        party->roll->wx += turn.x;
        party->roll->wy += turn.y;
        party->roll->wz += turn.z;
        cloth_plan(cloth, disk, party->roll);
    }
}

static void slow(Cloth *cloth, const Meeting *meeting, double factor) {
    EACH_PARTY (party, meeting) {
        party->disk->vx *= factor;
        party->disk->vy *= factor;
        party->roll->wx *= factor;
        party->roll->wy *= factor;
        party->roll->wz *= factor;
        cloth_plan(cloth, party->disk, party->roll);
    }
}

/* Alciatore's fit to measurements of pool balls. */
static double ball_friction(const Cloth *cloth, double slip_speed) {
    double given = cloth->def.ball_friction;
    return given >= 0 ? given : 0.009951 + 0.108 * exp_minus(1.088 * slip_speed);
}

static double strike(Cloth *cloth, const Meeting *meeting, double restitution) {
    Vector velocity = surface_velocity(meeting);
    double along = dot(velocity, meeting->normal);
    double normal = (1 + restitution) * max_d(-along, 0) * meeting->mass;
    Vector slip = plus(velocity, scaled(meeting->normal, -along)),
           impulse = scaled(meeting->normal, normal);
    double slip_speed = sqrt(dot(slip, slip));
    if (slip_speed > 0) {
        double friction =
            meeting->count == 2 ? ball_friction(cloth, slip_speed) : cloth->def.wall_friction;
        double tangential = min_d(friction * normal, 2.0 / 7 * meeting->mass * slip_speed);
        impulse = plus(impulse, scaled(slip, -tangential / slip_speed));
    }
    push(cloth, meeting, impulse, true);
    return dot(impulse, meeting->apart);
}

static Impact meet(Cloth *cloth, const Meeting *meeting, double restitution) {
    double energy = energy_of(meeting), closing = -parting_speed(meeting), radius = INFINITY;
    bool jammed = false;
    EACH_PARTY (party, meeting) {
        radius = min_d(radius, party->disk->radius);
        jammed |= party->disk->zero_gap_hits >= JAMMED_HITS;
    }
    if (jammed) {
        slow(cloth, meeting, 0);
        return (Impact){max_d(closing, 0) * meeting->mass, true};
    }
    Impact impact = {strike(cloth, meeting, restitution), false};

    /* Where nothing presses, a slow hit need only be elastic for a cluster not to collapse. */
    double least = PARTING_SPEED * sqrt(GRAVITY * radius);
    if (!is_pressed(meeting)) least = min_d(least, max_d(closing, 0x1p-16 * least));
    double lacking = least - parting_speed(meeting);
    if (lacking <= 0x1p-30 * least) return impact;
    push(cloth, meeting, scaled(meeting->apart, lacking * meeting->mass), false);
    /* Those too spent to pay for most of it have as good as stopped. */
    double affordable = sqrt(energy / energy_of(meeting));
    if (!(affordable >= 1)) slow(cloth, meeting, affordable >= 0.5 ? affordable : 0);
    return (Impact){impact.impulse + lacking * meeting->mass, true};
}

static Party arrive(Cloth *cloth, Disk *disks, uint32_t id, double t, double side) {
    Disk *disk = &disks[id];
    bool zero_gap_hits = square(t - disk->t) * GRAVITY <= 0x1p-30 * disk->radius;
    disk->zero_gap_hits =
        zero_gap_hits ? disk->zero_gap_hits + (disk->zero_gap_hits < JAMMED_HITS) : 0;
    cloth_arrive(cloth, disk, &cloth->rolls[id], t);
    return (Party){disk, &cloth->rolls[id], side};
}

static Vector direction(double x, double y) {
    return scaled((Vector){x, y, 0}, 1 / sqrt(x * x + y * y));
}

Impact cloth_hit_pair(Cloth *cloth, Disk *disks, uint32_t a, uint32_t b, double t, const Box *box) {
    Meeting meeting = {.parties = {arrive(cloth, disks, a < b ? a : b, t, 1),
                                   arrive(cloth, disks, a < b ? b : a, t, -1)},
                       .count = 2};
    const Disk *first = meeting.parties[0].disk, *second = meeting.parties[1].disk;
    meeting.normal = meeting.apart = direction(first->x - second->x, first->y - second->y);
    meeting.mass = first->mass * second->mass / (first->mass + second->mass);
    return meet(cloth, &meeting, box->restitution);
}

Impact cloth_hit_cushion(Cloth *cloth, Disk *disks, uint32_t id, uint32_t fixture, double t,
                         const Box *box) {
    Party party = arrive(cloth, disks, id, t, 1);
    Meeting meeting = {.parties = {party, party}, .count = 1, .mass = disks[id].mass};
    const Cushion *cushion = cloth_cushion(cloth, fixture);
    meeting.apart = fixture >= CLOTH_POINT(0)
                        ? direction(disks[id].x - cushion->to.x, disks[id].y - cushion->to.y)
                        : (Vector){cushion->normal.x, cushion->normal.y, 0};
    meeting.normal = plus(scaled(meeting.apart, NOSE_COSINE), (Vector){0, 0, -NOSE_SINE});
    return meet(cloth, &meeting, box->wall_restitution);
}
