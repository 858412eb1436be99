#include "physics/world_store.h"

#include <float.h>

#include "physics/world_parts.h"

enum { RAPID_BITS = 4 };
/* Beyond all that a scene can lead to, and yet so small that no product overflows. */
#define MAX_SPEED 1e70
#define MAX_TIME 1e32

static void save_cloth(const World *world, Buffer *out) {
    pack_u64(out, world->stats.drops);
    pack_u64(out, world->stats.phase_ends);
    for (const Roll *roll = world->cloth->rolls; roll < world->cloth->rolls + world->count;
         roll++) {
        pack_double(out, roll->wx);
        pack_double(out, roll->wy);
        pack_double(out, roll->wz);
        pack_u32(out, roll->pocketed);
        pack_double(out, roll->dropped_at);
        pack_u32(out, roll->pocket);
        pack_u32(out, roll->drop);
    }
}

static void restore_cloth(World *world, Unpacker *in) {
    world->stats.drops = unpack_u64(in);
    world->stats.phase_ends = unpack_u64(in);
    for (uint32_t id = 0; id < world->count; id++) {
        Roll *roll = &world->cloth->rolls[id];
        roll->wx = unpack_double(in, -MAX_SPEED, MAX_SPEED);
        roll->wy = unpack_double(in, -MAX_SPEED, MAX_SPEED);
        roll->wz = unpack_double(in, -MAX_SPEED, MAX_SPEED);
        roll->pocketed = unpack_u32(in) != 0;
        roll->dropped_at = unpack_double(in, -MAX_TIME, MAX_TIME);
        roll->pocket = unpack_u32(in);
        roll->drop = unpack_u32(in);
        in->broken |=
            roll->pocket >= MAX_POCKETS || (roll->pocketed && disk_speed(&world->disks[id]) != 0);
        cloth_plan(world->cloth, &world->disks[id], roll);
    }
}

void world_save(const World *world, Buffer *out) {
    const double numbers[] = {world->origin.high,  world->origin.low, world->origin.due,
                              world->origin.range, world->last_hit,   world->stats.wall_impulse};
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) pack_double(out, numbers[i]);
    pack_u64(out, world->stats.collisions);
    pack_u64(out, world->stats.wall_hits);
    pack_u64(out, world->stats.safeguards);
    pack_u64(out, world->burst);
    pack_u32(out, world->stuck_ball);
    for (const Disk *disk = world->disks; disk < world->disks + world->count; disk++) {
        pack_double(out, disk->x);
        pack_double(out, disk->y);
        pack_double(out, disk->vx);
        pack_double(out, disk->vy);
        pack_double(out, disk->t);
        pack_u32(out, (uint32_t)disk->zero_gap_hits << RAPID_BITS | disk->rapid_hits);
    }
    if (world->cloth) save_cloth(world, out);
}

static double rounding_of(double t) { return 4 * DBL_EPSILON * t; }

/* That of any event so far, counted from the origin. */
static double latest_time(const World *world) {
    return max_d(origin_local(&world->origin, world->passed), 0) + rounding_of(world->passed);
}

static void restore_disk(const World *world, Disk *disk, Unpacker *in) {
    double margin = world->cloth ? OUTLINE_MARGIN * world->cloth->def.radius : 0;
    disk->x = unpack_double(in, -margin, world->box.width + margin);
    disk->y = unpack_double(in, -margin, world->box.height + margin);
    disk->vx = unpack_double(in, -MAX_SPEED, MAX_SPEED);
    disk->vy = unpack_double(in, -MAX_SPEED, MAX_SPEED);
    disk->t = unpack_double(in, -2 * world->origin.high, latest_time(world));
    uint32_t counts = unpack_u32(in);
    disk->rapid_hits = counts & ((1U << RAPID_BITS) - 1);
    disk->zero_gap_hits = counts >> RAPID_BITS;
}

/* A checksum can be made to fit anything, so the times must agree with `t` and the scene. */
static void restore_times(World *world, double t, Unpacker *in) {
    Origin *origin = &world->origin;
    double range = origin_start(world->disks, world->count, &world->box).range;
    double rounding = rounding_of(t);
    world->passed = t;
    origin->high = unpack_double(in, 0, t + rounding);
    origin->low = unpack_double(in, -rounding, rounding);
    origin->due = unpack_double(in, DBL_MIN, INFINITY);
    origin->range = unpack_double(in, range, range);
    world->last_hit = unpack_double(in, -1, latest_time(world));
    in->broken |= t > MAX_TIME;
}

World *world_restore(const WorldDef *def, double t, Unpacker *in) {
    World *world = world_allocate(def);
    restore_times(world, t, in);
    world->stats.wall_impulse = unpack_double(in, 0, DBL_MAX);
    world->stats.collisions = unpack_u64(in);
    world->stats.wall_hits = unpack_u64(in);
    world->stats.safeguards = unpack_u64(in);
    world->burst = unpack_u64(in);
    world->stuck_ball = unpack_u32(in);
    in->broken |= world->stuck_ball != NO_CONTACT && world->stuck_ball >= world->count;
    for (uint32_t id = 0; id < world->count; id++) restore_disk(world, &world->disks[id], in);
    if (world->cloth) restore_cloth(world, in);
    if (in->broken) {
        world_destroy(world);
        return NULL;
    }
    world_rebuild(world);
    return world;
}
