#include "laws/disks.h"

/* Inelastic balls can collide endlessly in a finite time. So once a ball has had more than
 * QUICK_HITS in a row, each within QUICK_TRAVEL radii of the last, its hits are elastic. */
enum { RAPID_HITS = 8 };
static const double RAPID_TRAVEL = 1e-4;

Disk disk_from_def(const BallDef *def) {
    return (Disk){.x = def->x,
                  .y = def->y,
                  .vx = def->vx,
                  .vy = def->vy,
                  .radius = def->radius,
                  .mass = def->mass};
}

/* Brings a ball to a hit at `t`. `speed` is that of all who take part. */
static void arrive(Disk *disk, double t, double normal_speed, double speed, const Box *box) {
    double elapsed = t - disk->t;
    if (elapsed * normal_speed >= RAPID_TRAVEL * disk->radius) {
        disk->rapid_hits = 0;
    } else if (disk->rapid_hits <= RAPID_HITS) {
        disk->rapid_hits++;
    }
    double rounding = touch_tolerance(disk->radius, max_d(box->width, box->height));
    disk->zero_gap_hits = elapsed * speed <= rounding ? disk->zero_gap_hits + 1 : 0;

    BallSample place = disk_sample(disk, t);
    disk->x = place.x;
    disk->y = place.y;
    disk->t = t;
    disk->generation++;
}

Impact disks_hit_pair(Disk *a, Disk *b, double t, const Box *box) {
    BallSample p = disk_sample(a, t), q = disk_sample(b, t);
    double dx = q.x - p.x, dy = q.y - p.y;
    double distance_squared = dx * dx + dy * dy;
    double distance = sqrt(distance_squared);
    /* A grazing pair may, by rounding, be parting already. */
    double closing = max_d(-(dx * (q.vx - p.vx) + dy * (q.vy - p.vy)), 0);

    double speed = disk_speed(a) + disk_speed(b);
    arrive(a, t, closing / distance, speed, box);
    arrive(b, t, closing / distance, speed, box);
    bool safeguard =
        box->restitution < 1 && (a->rapid_hits > RAPID_HITS || b->rapid_hits > RAPID_HITS);

    /* Dividing by the true distance, not the sum of the radii, keeps the energy. */
    double change = (1 + (safeguard ? 1 : box->restitution)) * closing / distance_squared;
    double change_a = change * (b->mass / (a->mass + b->mass));
    double change_b = change * (a->mass / (a->mass + b->mass));
    a->vx -= change_a * dx;
    a->vy -= change_a * dy;
    b->vx += change_b * dx;
    b->vy += change_b * dy;
    return (Impact){change * distance * (a->mass * b->mass / (a->mass + b->mass)), safeguard};
}

Impact disks_hit_wall(Disk *disk, uint32_t wall, double t, const Box *box) {
    double *velocity = wall == WALL_LEFT || wall == WALL_RIGHT ? &disk->vx : &disk->vy;
    double normal_speed = fabs(*velocity);
    arrive(disk, t, normal_speed, disk_speed(disk), box);
    bool safeguard = box->wall_restitution < 1 && disk->rapid_hits > RAPID_HITS;
    double restitution = safeguard ? 1 : box->wall_restitution;
    *velocity *= -restitution;
    return (Impact){(1 + restitution) * normal_speed * disk->mass, safeguard};
}
