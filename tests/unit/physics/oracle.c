#include "oracle.h"

#include "base/memory.h"
#include "laws/disks.h"
#include "laws/disks_pair_time.h"
#include "physics/time_origin.h"

static Event first_event(const Disk *disks, uint32_t count, const Box *box) {
    Event first = {INFINITY, NO_CONTACT, NO_CONTACT};
    for (uint32_t a = 0; a < count; a++) {
        Event wall = disks_wall_event(&disks[a], a, box);
        if (event_before(wall, first)) first = wall;
        for (uint32_t b = a + 1; b < count; b++) {
            Event pair = {disks_pair_time(&disks[a], &disks[b]), a, b};
            if (event_before(pair, first)) first = pair;
        }
    }
    return first;
}

static double contact_error(const Disk *a, const Disk *b) {
    double gap = sqrt(square(a->x - b->x) + square(a->y - b->y)) - (a->radius + b->radius);
    return fabs(gap) / min_d(a->radius, b->radius);
}

static void hit(Disk *disks, Event event, const Box *box, Origin *origin, OracleResult *result) {
    WorldStats *stats = &result->stats;
    Impact impact;
    if (event_is_pair(event)) {
        impact = disks_hit_pair(&disks[event.ball], &disks[event.other], event.t, box);
        origin_limit_for(origin, &disks[event.ball]);
        origin_limit_for(origin, &disks[event.other]);
        stats->collisions++;
        double error = contact_error(&disks[event.ball], &disks[event.other]);
        result->contact_error = max_d(result->contact_error, error);
    } else {
        impact = disks_hit_wall(&disks[event.ball], event.other, event.t, box);
        stats->wall_impulse += impact.impulse;
        stats->wall_hits++;
    }
    stats->safeguards += impact.safeguard;
}

OracleResult oracle_run(const WorldDef *def, double t, uint64_t max_hits, BallSample *samples) {
    Box box = def->box;
    Disk *disks = memory_zeroed(def->count, sizeof(Disk));
    for (uint32_t id = 0; id < def->count; id++) disks[id] = disk_from_def(&def->balls[id]);
    Origin origin = origin_start(disks, def->count, &box);

    OracleResult result = {0};
    for (;;) {
        Event event = first_event(disks, def->count, &box);
        if (min_d(event.t, origin.due) > origin_local(&origin, t)) break;
        if (origin.due <= event.t) {
            origin_move(&origin, disks, def->count);
            result.origin_moves++;
        } else if (result.stats.collisions + result.stats.wall_hits < max_hits) {
            hit(disks, event, &box, &origin, &result);
        } else {
            break;
        }
    }
    for (uint32_t id = 0; id < def->count; id++) {
        samples[id] = disk_sample(&disks[id], origin_local(&origin, t));
    }
    free(disks);
    return result;
}
