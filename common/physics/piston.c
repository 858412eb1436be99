#include "physics/piston.h"

#include <float.h>

/* The mean force is taken over this many hits, plus this many for each ball. */
enum { FORCE_HITS = 64, FORCE_HITS_PER_BALL = 4 };
/* For an ideal gas, force times width equals the kinetic energy. The piston stalls at this many
 * times that. Without a stall, the energy and the rate of hits grow without bound at a jam. */
static const double STALL_FACTOR = 100;
/* A piston that stalls gives way by this many of the largest radius. A ball that it has trapped,
 * and that loses energy at each hit, can be squeezed to no gap at all before the force is next
 * taken. Left like that, the ball would rattle so fast that time would hardly pass. */
static const double STALL_CLEARANCE = 0.1;

static void set_times(Piston *piston, const Origin *origin) {
    if (piston->velocity == 0) return;
    piston->start = origin_local(origin, piston->run_start);
    piston->stop = piston->start + (piston->to - piston->from) / piston->velocity;
}

Piston piston_make(double width, Stroke stroke, double t) {
    Piston piston = {.from = width, .to = width};
    if (stroke.speed == 0 || stroke.width == width) return piston;
    piston.to = stroke.width;
    piston.velocity = stroke.width > width ? stroke.speed : -stroke.speed;
    piston.run_start = stroke.start;
    set_times(&piston, &(Origin){.high = t});
    piston.since = max_d(piston.start, 0);
    return piston;
}

void piston_follow_origin(Piston *piston, const Origin *origin, double shift) {
    set_times(piston, origin);
    if (piston->velocity != 0) piston->since -= shift;
}

static Piston stalled_at(double width) {
    return (Piston){.from = width, .to = width, .stalled = true};
}

/* The energy that the force is compared with. Besides the balls' own, it has the most that the
 * piston's speed and their weight account for, so that a cold gas does not stall the piston. */
static double reference_energy(const Piston *piston, double t, const Disk *disks, uint32_t count,
                               double gravity, double height) {
    double kinetic = 0, mass = 0;
    for (const Disk *disk = disks; disk < disks + count; disk++) {
        BallSample at = disk_sample_falling(disk, gravity, t);
        kinetic += disk->mass * (at.vx * at.vx + at.vy * at.vy) / 2;
        mass += disk->mass;
    }
    return kinetic + mass * (square(piston->velocity) + gravity * height);
}

/* Rounding may put the moving wall just past the end of its stroke. */
static double width_within_stroke(const Piston *piston, double t) {
    return max_d(piston_width(piston, t), piston->to);
}

/* The piston never gives way beyond the start of its stroke. */
static double width_after_stall(const Piston *piston, double width, const Disk *disks,
                                uint32_t count) {
    double radius = 0;
    for (uint32_t id = 0; id < count; id++) radius = max_d(radius, disks[id].radius);
    return min_d(width + STALL_CLEARANCE * radius, piston->from);
}

bool piston_count_hit(Piston *piston, double t, double impulse, const Disk *disks, uint32_t count,
                      double gravity, double height) {
    /* A piston that draws back is pushed along, so it never stalls. */
    if (piston->velocity > 0) return false;
    piston->impulse += impulse;
    if (++piston->hits < FORCE_HITS + (uint64_t)FORCE_HITS_PER_BALL * count) return false;
    double width = width_within_stroke(piston, t);
    double limit = STALL_FACTOR * reference_energy(piston, t, disks, count, gravity, height);
    if (piston->impulse * width > limit * (t - piston->since)) {
        *piston = stalled_at(width_after_stall(piston, width, disks, count));
        return true;
    }
    piston->hits = 0;
    piston->impulse = 0;
    piston->since = t;
    return false;
}

void piston_save(const Piston *piston, Buffer *out) {
    pack_u32(out, piston->stalled);
    pack_double(out, piston->to);
    pack_u64(out, piston->hits);
    pack_double(out, piston->impulse);
    pack_double(out, piston->since);
}

void piston_restore(Piston *piston, const Origin *origin, Unpacker *in) {
    uint32_t stalled = unpack_u32(in);
    in->broken |= stalled > (piston->velocity < 0);
    double width = unpack_double(in, piston->to, stalled ? piston->from : piston->to);
    if (stalled) *piston = stalled_at(width);
    piston->hits = unpack_u64(in);
    piston->impulse = unpack_double(in, 0, DBL_MAX);
    piston->since = unpack_double(in, -DBL_MAX, DBL_MAX);
    set_times(piston, origin);
}
