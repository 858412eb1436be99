#include "physics/world_store.h"

#include <float.h>

#include "physics/world_parts.h"

enum { QUICK_BITS = 4 };
#define MOST_SPEED 1e100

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
        pack_u32(out, (uint32_t)disk->cramped << QUICK_BITS | disk->quick);
    }
}

static void restore_disk(Disk *disk, const Box *box, Unpacker *in) {
    disk->x = unpack_double(in, 0, box->width);
    disk->y = unpack_double(in, 0, box->height);
    disk->vx = unpack_double(in, -MOST_SPEED, MOST_SPEED);
    disk->vy = unpack_double(in, -MOST_SPEED, MOST_SPEED);
    disk->t = unpack_double(in, -DBL_MAX, DBL_MAX);
    uint32_t counts = unpack_u32(in);
    disk->quick = counts & ((1U << QUICK_BITS) - 1);
    disk->cramped = counts >> QUICK_BITS;
}

World *world_restore(const WorldDef *def, double t, Unpacker *in) {
    World *world = world_allocate(def);
    world->origin.high = unpack_double(in, 0, DBL_MAX);
    world->origin.low = unpack_double(in, -DBL_MAX, DBL_MAX);
    world->origin.due = unpack_double(in, DBL_MIN, INFINITY);
    world->origin.range = unpack_double(in, DBL_MIN, DBL_MAX);
    world->last_hit = unpack_double(in, -1, DBL_MAX);
    world->stats.wall_impulse = unpack_double(in, 0, INFINITY);
    world->stats.collisions = unpack_u64(in);
    world->stats.wall_hits = unpack_u64(in);
    world->stats.safeguards = unpack_u64(in);
    world->burst = unpack_u64(in);
    world->stuck_ball = unpack_u32(in);
    world->passed = t;
    for (uint32_t id = 0; id < world->count; id++) restore_disk(&world->disks[id], &world->box, in);
    if (in->broken) {
        world_destroy(world);
        return NULL;
    }
    world_rebuild(world);
    return world;
}
