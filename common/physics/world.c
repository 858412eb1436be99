#include "physics/world.h"

#include <assert.h>
#include <float.h>
#include <string.h>

#include "base/memory.h"
#include "physics/cache.h"
#include "physics/schedule.h"
#include "physics/world_internal.h"

/* The fastest ball has an event every few moves of the time origin. Only a forged checkpoint has
 * this many moves without one, and even then world_advance() must yield. */
enum { MAX_LATE_MOVES = 64 };
/* A checkpoint packs a disk's two counts of hits into one number, `rapid_hits` in its low bits. */
enum { RAPID_BITS = 4 };
/* A stored time above this is damage. */
#define MAX_STORED_TIME 1e32

/* Makes a world that has its balls, but no time origin or schedule yet. */
static World *allocate_world(const WorldDef *def) {
    assert(def->law && def->count < FIRST_FIXTURE && def->box.width > 0 && def->box.height > 0);
    World *world = NEW(World);
    Disk *disks = aligned_array(def->count, sizeof(Disk), &world->disks_block);
    for (uint32_t id = 0; id < def->count; id++) disks[id] = disk_from_def(&def->balls[id]);
    world->law = def->law;
    world->balls = (Balls){def->box, disks, def->count,
                           def->law->create ? def->law->create(def, disks) : NULL};
    if (law_has_spin(def->law)) world->drops = memory_zeroed(def->count, sizeof(Drop));
    return world;
}

World *world_create(const WorldDef *def) {
    World *world = allocate_world(def);
    world->origin = origin_start(world->balls.disks, def->count, &def->box);
    world->stuck_ball = NO_CONTACT;
    world->last_hit = -1;
    world_rebuild(world);
    return world;
}

World *world_continue(const World *old, double t, const WorldDef *def) {
    World *world = world_create(def);
    world->origin.high = world->passed = t;
    world->stats = old->stats;
    return world;
}

void world_destroy(World *world) {
    if (!world) return;
    schedule_destroy(world->schedule);
    if (world->law->destroy) world->law->destroy(world->balls.law_state);
    free(world->drops);
    free(world->disks_block);
    free(world);
}

void world_rebuild(World *world) {
    schedule_destroy(world->schedule);
    world->schedule =
        schedule_create(world->law, &world->balls, max_d(world->last_hit, 0), world->origin.range);
}

/* Converts a time that is counted from the origin to a time of the run. */
static double run_time(const World *world, double local) {
    return world->origin.high + (world->origin.low + local);
}

static void log_motion(World *world, uint32_t id) {
    const Disk *disk = &world->balls.disks[id];
    MotionLog *log = world->log;
    if (log->count++ >= log->capacity) return;
    Motion *motion = &log->motions[log->count - 1];
    *motion =
        (Motion){.t = run_time(world, disk->t), .start = disk_sample(disk, disk->t), .id = id};
    if (!law_has_spin(world->law)) return;
    SpinSample rest = world->law->sample_spin(&world->balls, id, disk->t);
    motion->ax = rest.ax;
    motion->ay = rest.ay;
    motion->pocketed = rest.spin.pocketed;
}

/* This follows every change to the stored state of ball `id`. */
static void note_change(World *world, uint32_t id) {
    origin_limit_for(&world->origin, &world->balls.disks[id]);
    if (world->log) log_motion(world, id);
}

/* Everything that depends on the order of events across the whole table is kept here or in
 * watch_for_jam(), and none of it in a law. */
static void count_event(World *world, Event event, const Outcome *outcome) {
    WorldStats *stats = &world->stats;
    stats->safeguards += outcome->safeguard;
    if (outcome->kind == EVENT_COLLISION) {
        stats->collisions++;
    } else if (outcome->kind == EVENT_WALL_HIT) {
        stats->wall_hits++;
        stats->wall_impulse += outcome->impulse;
    } else if (outcome->kind == EVENT_DROP) {
        assert(world->drops);
        stats->drops++;
        world->drops[event.ball] =
            (Drop){run_time(world, event.t), outcome->pocket, (uint32_t)stats->drops};
    } else {
        stats->phase_ends++;
    }
}

static void report_event(const World *world, Event event, const Outcome *outcome) {
    uint64_t rank = event_rank(event);
    WorldEvent report = {run_time(world, event.t), (uint32_t)(rank >> 32),
                         event_is_pair(event) ? (uint32_t)rank : 0, *outcome};
    world->observe(world->observer, &report);
}

/* The event's ball with the most zero-gap hits. It is the same whichever ball predicted it. */
static uint32_t tightest_ball(const Disk *disks, Event event) {
    if (!event_is_pair(event)) return event.ball;
    uint32_t a = disks[event.ball].zero_gap_hits, b = disks[event.other].zero_gap_hits;
    return a > b || (a == b && event.ball < event.other) ? event.ball : event.other;
}

static void watch_for_jam(World *world, const JamRule *rule, Event event) {
    uint32_t id = tightest_ball(world->balls.disks, event);
    uint32_t hits = world->balls.disks[id].zero_gap_hits;
    world->burst = hits > 0 ? world->burst + 1 : 0;
    if (hits == 0) return;
    if (hits >= rule->max_zero_gap_hits) world->stuck_ball = id;
    if (world->burst < rule->burst_hits + (uint64_t)rule->burst_hits_per_ball * world->balls.count)
        return;
    world->burst = 0;
    if (rule->is_jammed(world->schedule, id)) world->stuck_ball = id;
}

static void process_event(World *world, Event event) {
    Outcome outcome = world->law->resolve(&world->balls, event);
    assert(world->balls.disks[event.ball].t == event.t);
    count_event(world, event, &outcome);
    if (event_is_pair(event)) note_change(world, event.other);
    note_change(world, event.ball);
    if (world->observe && outcome.kind != EVENT_PHASE_END) report_event(world, event, &outcome);
    world->last_hit = event.t;
    schedule_renew(world->schedule, event);
    if (world->law->jam) watch_for_jam(world, world->law->jam, event);
}

static void move_origin(World *world) {
    world->passed = max_d(world->passed, origin_absolute(&world->origin, world->origin.due));
    world->last_hit = -1;
    origin_move(&world->origin, world->balls.disks, world->balls.count);
    schedule_restart(world->schedule);
}

/* Whether world_time() takes in the origin's next move. Yielding just before such a move would
 * leave a state that no goal of time and hits could reach again. */
static bool move_is_imminent(const World *world) {
    return world->origin.due <= origin_local(&world->origin, world_time(world));
}

FLATTEN WorldStatus world_advance(World *world, WorldGoal goal) {
    assert(goal.t >= 0);
    uint64_t work_before = world->schedule->work;
    int late_moves = 0;
    while (world->stuck_ball == NO_CONTACT) {
        uint64_t spent = world->schedule->work - work_before;
        bool out_of_work = spent >= goal.work && spent > 0;
        if (out_of_work && !move_is_imminent(world)) return WORLD_YIELDED;

        double until = origin_local(&world->origin, goal.t), due = world->origin.due;
        /* A ball that is made fast long after the origin's last move brings the next move to the
         * present. Until that move, times are too coarse for the ball to get out of its cell. */
        Event event;
        ScheduleStatus status = world->last_hit >= due
                                    ? SCHEDULE_CLEAR
                                    : schedule_next(world->schedule, min_d(until, due), &event);
        if (status == SCHEDULE_BUSY) continue;
        if (status == SCHEDULE_EVENT && event.t < due) {
            if (world_hits(world->stats) >= goal.hits) return WORLD_REACHED;
            if (out_of_work) return WORLD_YIELDED;
            process_event(world, event);
        } else if (due <= until && due < INFINITY) {
            move_origin(world);
            if (out_of_work && ++late_moves == MAX_LATE_MOVES) return WORLD_YIELDED;
        } else {
            world->passed = max_d(world->passed, goal.t);
            return WORLD_REACHED;
        }
    }
    return WORLD_STUCK;
}

double world_time(const World *world) {
    if (world->last_hit < 0) return world->passed;
    return max_d(world->passed, origin_absolute(&world->origin, world->last_hit));
}

uint32_t world_stuck_ball(const World *world) { return world->stuck_ball; }

/* The time at which to sample for `t`, counted from the origin. */
static double sample_time(const World *world, double t) {
    double local = origin_local(&world->origin, t);
    /* world_time() is rounded up, to a moment that a stuck world never reaches. */
    return world->stuck_ball == NO_CONTACT ? local : min_d(local, world->last_hit);
}

void world_sample(const World *world, double t, BallSample *samples) {
    world->law->sample(&world->balls, sample_time(world, t), samples);
}

void world_sample_spins(const World *world, double t, SpinSample *samples) {
    assert(law_has_spin(world->law));
    double local = sample_time(world, t);
    for (uint32_t id = 0; id < world->balls.count; id++) {
        samples[id] = world->law->sample_spin(&world->balls, id, local);
        samples[id].drop = world->drops[id];
    }
}

bool world_is_at_rest(const World *world, double *since) {
    if (!world->law->check_can_rest) return false;
    double latest = -INFINITY;
    for (uint32_t id = 0; id < world->balls.count; id++) {
        if (!world->law->is_still(&world->balls, id)) return false;
        latest = max_d(latest, world->balls.disks[id].t);
    }
    if (since) *since = max_d(run_time(world, latest), 0);
    return true;
}

WorldStats world_stats(const World *world) { return world->stats; }

PistonSample world_piston(const World *world, double t) {
    (void)t;
    return (PistonSample){world->balls.box.width, PISTON_STILL};
}

void world_set_restitution(World *world, double restitution, double wall_restitution) {
    world->balls.box.restitution = restitution;
    world->balls.box.wall_restitution = wall_restitution;
}

void world_launch(World *world, double t, uint32_t id, BallSample start, Spin spin) {
    assert(id < world->balls.count);
    Disk *disk = &world->balls.disks[id];
    *disk =
        disk_from_def(&(BallDef){start.x, start.y, start.vx, start.vy, disk->radius, disk->mass});
    disk->t = world->last_hit = max_d(sample_time(world, t), 0);
    if (world->law->launch) world->law->launch(&world->balls, id, spin);
    if (world->drops) world->drops[id] = (Drop){0};
    note_change(world, id);
    world->stuck_ball = NO_CONTACT;
    world->burst = 0;
    world_rebuild(world);
}

void world_observe(World *world, void (*observe)(void *user, const WorldEvent *event), void *user) {
    world->observe = observe;
    world->observer = user;
}

MotionLog *world_track(World *world, MotionLog *log) {
    MotionLog *old = world->log;
    world->log = log;
    return old;
}

void world_save(const World *world, Buffer *out) {
    const Balls *balls = &world->balls;
    const double numbers[] = {world->origin.high,  world->origin.low, world->origin.due,
                              world->origin.range, world->last_hit,   world->stats.wall_impulse};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) pack_double(out, numbers[i]);
    pack_u64(out, world->stats.collisions);
    pack_u64(out, world->stats.wall_hits);
    pack_u64(out, world->stats.safeguards);
    pack_u64(out, world->burst);
    pack_u32(out, world->stuck_ball);
    for (const Disk *disk = balls->disks; disk < balls->disks + balls->count; disk++) {
        pack_double(out, disk->x);
        pack_double(out, disk->y);
        pack_double(out, disk->vx);
        pack_double(out, disk->vy);
        pack_double(out, disk->t);
        pack_u32(out, (uint32_t)disk->zero_gap_hits << RAPID_BITS | disk->rapid_hits);
    }
    if (world->drops) {
        pack_u64(out, world->stats.drops);
        pack_u64(out, world->stats.phase_ends);
    }
    for (uint32_t id = 0; id < balls->count; id++) {
        if (world->law->save) world->law->save(balls, id, out);
        if (!world->drops) continue;
        pack_double(out, world->drops[id].t);
        pack_u32(out, world->drops[id].pocket);
        pack_u32(out, world->drops[id].number);
    }
}

static double rounding_of(double t) { return 4 * DBL_EPSILON * t; }

/* The latest time that any event so far can have, counted from the origin. */
static double latest_time(const World *world) {
    return max_d(origin_local(&world->origin, world->passed), 0) + rounding_of(world->passed);
}

/* A checksum can be made to fit anything, so the times must agree with `t` and with the scene. */
static void restore_times(World *world, double t, Unpacker *in) {
    Origin *origin = &world->origin;
    double range = origin_start(world->balls.disks, world->balls.count, &world->balls.box).range;
    double rounding = rounding_of(t);
    world->passed = t;
    origin->high = unpack_double(in, 0, t + rounding);
    origin->low = unpack_double(in, -rounding, rounding);
    origin->due = unpack_double(in, DBL_MIN, INFINITY);
    origin->range = unpack_double(in, range, range);
    world->last_hit = unpack_double(in, -1, latest_time(world));
    in->broken |= t > MAX_STORED_TIME;
}

static void restore_disk(const World *world, double margin, Disk *disk, Unpacker *in) {
    disk->x = unpack_double(in, -margin, world->balls.box.width + margin);
    disk->y = unpack_double(in, -margin, world->balls.box.height + margin);
    disk->vx = unpack_double(in, -MAX_STORED_SPEED, MAX_STORED_SPEED);
    disk->vy = unpack_double(in, -MAX_STORED_SPEED, MAX_STORED_SPEED);
    disk->t = unpack_double(in, -2 * world->origin.high, latest_time(world));
    uint32_t counts = unpack_u32(in);
    disk->rapid_hits = counts & ((1U << RAPID_BITS) - 1);
    disk->zero_gap_hits = counts >> RAPID_BITS;
}

static void restore_drop(const Law *law, Drop *drop, Unpacker *in) {
    drop->t = unpack_double(in, -MAX_STORED_TIME, MAX_STORED_TIME);
    drop->pocket = unpack_u32(in);
    drop->number = unpack_u32(in);
    in->broken |= drop->pocket >= law->max_pockets;
}

World *world_restore(const WorldDef *def, double t, Unpacker *in) {
    World *world = allocate_world(def);
    restore_times(world, t, in);
    world->stats.wall_impulse = unpack_double(in, 0, DBL_MAX);
    world->stats.collisions = unpack_u64(in);
    world->stats.wall_hits = unpack_u64(in);
    world->stats.safeguards = unpack_u64(in);
    world->burst = unpack_u64(in);
    world->stuck_ball = unpack_u32(in);
    in->broken |= world->stuck_ball != NO_CONTACT && world->stuck_ball >= def->count;
    for (uint32_t id = 0; id < def->count; id++)
        restore_disk(world, world_def_margin(def), &world->balls.disks[id], in);
    if (world->drops) {
        world->stats.drops = unpack_u64(in);
        world->stats.phase_ends = unpack_u64(in);
    }
    for (uint32_t id = 0; id < def->count; id++) {
        if (def->law->restore) def->law->restore(&world->balls, id, in);
        if (world->drops) restore_drop(def->law, &world->drops[id], in);
    }
    if (in->broken) {
        world_destroy(world);
        return NULL;
    }
    world_rebuild(world);
    return world;
}

static uint64_t hash_double(uint64_t hash, double value) {
    uint64_t bits = 0;
    if (value != 0) memcpy(&bits, &value, sizeof bits);
    for (int shift = 0; shift < 64; shift += 8)
        hash = (hash ^ ((bits >> shift) & 0xff)) * UINT64_C(0x100000001b3);
    return hash;
}

uint64_t sample_hash(const BallSample *samples, const SpinSample *spins, uint32_t count) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (uint32_t id = 0; id < count; id++) {
        hash = hash_double(hash, samples[id].x);
        hash = hash_double(hash, samples[id].y);
        hash = hash_double(hash, samples[id].vx);
        hash = hash_double(hash, samples[id].vy);
        if (!spins) continue;
        hash = hash_double(hash, spins[id].spin.wx);
        hash = hash_double(hash, spins[id].spin.wy);
        hash = hash_double(hash, spins[id].spin.wz);
    }
    return hash;
}
