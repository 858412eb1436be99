#include "physics/time_origin.h"

#include <assert.h>

/* Returns the time between moves of the origin when the fastest ball has `speed`. It is a power of
 * two, so that shifting times by it is nearly always exact. */
static double origin_interval(const Origin *origin, double speed) {
    if (speed <= origin->range * 0x1p-1000) return INFINITY;
    int exponent;
    (void)frexp(origin->range / speed, &exponent);
    return ldexp(0.5, exponent);
}

static double max_disk_speed(const Disk *disks, uint32_t count) {
    double speed = 0;
    for (uint32_t id = 0; id < count; id++) speed = max_d(speed, disk_speed(&disks[id]));
    return speed;
}

Origin origin_start(const Disk *disks, uint32_t count, const Box *box) {
    double longer_side = max_d(box->width, box->height);
    double smallest = longer_side;
    for (uint32_t id = 0; id < count; id++) smallest = min_d(smallest, disks[id].radius);
    /* A move visits every ball, so to spread that cost the range is at least one radius for each
     * ball. On a very large table positions are coarse anyway, and moves should be rarer than wall
     * hits. */
    Origin origin = {.range = max_d(max_d(4096, count) * smallest, 8 * longer_side)};
    origin.due = origin_interval(&origin, max_disk_speed(disks, count));
    return origin;
}

void origin_allow_for_gain(Origin *origin, double gain, const Disk *disks, uint32_t count) {
    origin->gain = gain;
    origin->due = origin_interval(origin, max_disk_speed(disks, count) + gain);
}

void origin_move(Origin *origin, Disk *disks, uint32_t count) {
    assert(isfinite(origin->due));
    double shift = origin->due;
    for (uint32_t id = 0; id < count; id++) disks[id].t -= shift;

    /* Knuth's two-sum finds what the addition rounded away. */
    double sum = origin->high + shift;
    double taken = sum - origin->high;
    double low = origin->low + ((origin->high - (sum - taken)) + (shift - taken));
    origin->high = sum + low;
    origin->low = low - (origin->high - sum);
    origin->due = origin_interval(origin, max_disk_speed(disks, count) + origin->gain);
}

void origin_limit_for(Origin *origin, const Disk *disk) {
    double speed = disk_speed(disk) + origin->gain;
    if (speed > 0 && speed * origin->due > origin->range) {
        origin->due = min_d(origin->due, max_d(disk->t, origin_interval(origin, speed)));
    }
}

double origin_absolute(const Origin *origin, double local) {
    double t = origin->high + (origin->low + local);
    while (origin_local(origin, t) < local) t = nextafter(t, INFINITY);
    while (origin_local(origin, nextafter(t, -INFINITY)) >= local) t = nextafter(t, -INFINITY);
    return t;
}
