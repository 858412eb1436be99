#include "physics/world.h"

#include "base/memory.h"
#include "laws/cloth_impact.h"
#include "physics/cache.h"
#include "physics/jam.h"
#include "physics/world_parts.h"

/* After this many cramped hits in a row, and as many more for each ball, we look for a wedge. */
enum { BURST_HITS = 1 << 19, BURST_HITS_PER_BALL = 2 };
/* One ball's cramped hits in a row at which we give up, wedge or not. */
enum { HOPELESS_HITS = 1 << 24 };
/* The fastest ball has an event every few moves of the origin. Only a forged state has so many
 * moves without one, and even that must yield. */
enum { MAX_LATE_MOVES = 64 };

World *world_allocate(const WorldDef *def) {
    World *world = NEW(World);
    world->box = (Box){def->width, def->height, def->restitution, def->wall_restitution};
    world->count = def->count;
    world->disks = aligned_array(def->count, sizeof(Disk), &world->disks_block);
    for (uint32_t id = 0; id < def->count; id++) world->disks[id] = disk_from_def(&def->balls[id]);
    if (def->cloth)
        world->cloth = cloth_create(def->cloth, &world->box, world->disks, def->spins, def->count);
    return world;
}

World *world_create(const WorldDef *def) {
    World *world = world_allocate(def);
    world->origin = origin_start(world->disks, world->count, &world->box);
    world->stuck_ball = NO_CONTACT;
    world->last_hit = -1;
    world_rebuild(world);
    return world;
}

void world_destroy(World *world) {
    if (!world) return;
    schedule_destroy(world->schedule);
    cloth_destroy(world->cloth);
    free(world->disks_block);
    free(world);
}

void world_rebuild(World *world) {
    schedule_destroy(world->schedule);
    world->schedule = schedule_create(world->disks, world->count, &world->box, world->cloth,
                                      max_d(world->last_hit, 0), world->origin.range);
}

static void watch_for_jam(World *world, uint32_t id) {
    uint32_t zero_gap_hits = world->disks[id].zero_gap_hits;
    world->burst = zero_gap_hits > 0 ? world->burst + 1 : 0;
    if (zero_gap_hits >= HOPELESS_HITS) world->stuck_ball = id;
    if (world->burst < BURST_HITS + (uint64_t)BURST_HITS_PER_BALL * world->count) return;
    world->burst = 0;
    if (is_jammed(world->schedule, world->disks, world->count, &world->box, id)) {
        world->stuck_ball = id;
    }
}

static double run_time(const World *world, double local) {
    return world->origin.high + (world->origin.low + local);
}

static void log_motion(World *world, uint32_t id) {
    const Disk *disk = &world->disks[id];
    MotionLog *log = world->log;
    if (log->count++ >= log->capacity) return;
    Motion *motion = &log->motions[log->count - 1];
    *motion =
        (Motion){.t = run_time(world, disk->t), .start = disk_sample(disk, disk->t), .id = id};
    if (!world->cloth) return;
    const Roll *roll = &world->cloth->rolls[id];
    motion->ax = roll->ax;
    motion->ay = roll->ay;
    motion->pocketed = roll->pocketed;
}

/* Ball `id` has just had its stored state changed. */
static void note_change(World *world, uint32_t id) {
    origin_limit_for(&world->origin, &world->disks[id]);
    if (world->log) log_motion(world, id);
}

static void report(const World *world, Event event, WorldImpact impact) {
    if (!world->observe) return;
    uint64_t rank = event_rank(event);
    impact.t = run_time(world, event.t);
    impact.ball = (uint32_t)(rank >> 32);
    if (!impact.dropped) impact.other = (uint32_t)rank;
    world->observe(world->observer, &impact);
}

static void collide(World *world, Event event) {
    Disk *disks = world->disks;
    Impact impact =
        world->cloth
            ? cloth_hit_pair(world->cloth, disks, event.ball, event.other, event.t, &world->box)
            : disks_hit_pair(&disks[event.ball], &disks[event.other], event.t, &world->box);
    world->stats.collisions++;
    world->stats.safeguards += impact.safeguard;
    note_change(world, event.other);
    report(world, event, (WorldImpact){.impulse = impact.impulse});
}

static void bounce(World *world, Event event) {
    static const char *const WALLS[] = {"left", "right", "bottom", "top"};
    Cloth *cloth = world->cloth;
    Impact impact =
        cloth
            ? cloth_hit_cushion(cloth, world->disks, event.ball, event.other, event.t, &world->box)
            : disks_hit_wall(&world->disks[event.ball], event.other, event.t, &world->box);
    world->stats.wall_hits++;
    world->stats.safeguards += impact.safeguard;
    world->stats.wall_impulse += impact.impulse;
    const char *wall =
        cloth ? cloth_cushion(cloth, event.other)->side : WALLS[event.other - WALL_LEFT];
    report(world, event, (WorldImpact){.impulse = impact.impulse, .wall = wall});
}

static void drop(World *world, Event event) {
    Roll *roll = &world->cloth->rolls[event.ball];
    cloth_drop(world->cloth, &world->disks[event.ball], roll, event.t,
               event.other - CLOTH_POCKET(0));
    roll->drop = (uint32_t)++world->stats.drops;
    roll->dropped_at = run_time(world, event.t);
    report(world, event, (WorldImpact){.other = roll->pocket, .dropped = true});
}

/* Of the balls in an event, the one longest cramped. Which of them found it must not matter. */
static uint32_t max_cramped(const World *world, Event event) {
    if (!event_is_pair(event)) return event.ball;
    uint32_t a = world->disks[event.ball].zero_gap_hits,
             b = world->disks[event.other].zero_gap_hits;
    return a > b || (a == b && event.ball < event.other) ? event.ball : event.other;
}

static void hit(World *world, Event event) {
    if (event_is_pair(event)) {
        collide(world, event);
    } else if (event.other == CLOTH_PHASE_END) {
        cloth_end_phase(world->cloth, &world->disks[event.ball], &world->cloth->rolls[event.ball],
                        event.t);
        world->stats.phase_ends++;
    } else if (event.other >= CLOTH_POCKET(0) && event.other < CLOTH_PHASE_END) {
        drop(world, event);
    } else {
        bounce(world, event);
    }
    note_change(world, event.ball);
    world->last_hit = event.t;
    schedule_renew(world->schedule, event);
    if (!world->cloth) watch_for_jam(world, max_cramped(world, event)); /* Cloth stops them. */
}

static void move_origin(World *world) {
    world->passed = max_d(world->passed, origin_absolute(&world->origin, world->origin.due));
    world->last_hit = -1;
    origin_move(&world->origin, world->disks, world->count);
    schedule_restart(world->schedule);
}

/* Whether world_time() takes in the origin's next move. Yielding just before such a move would
 * leave a state that no goal of time and hits could reach again. */
static bool move_is_imminent(const World *world) {
    return world->origin.due <= origin_local(&world->origin, world_time(world));
}

FLATTEN WorldStatus world_advance(World *world, WorldGoal goal) {
    uint64_t work_before = schedule_work(world->schedule);
    int late_moves = 0;
    while (world->stuck_ball == NO_CONTACT) {
        uint64_t spent = schedule_work(world->schedule) - work_before;
        bool tired = spent >= goal.work && spent > 0;
        if (tired && !move_is_imminent(world)) return WORLD_YIELDED;

        double until = origin_local(&world->origin, goal.t), due = world->origin.due;
        /* A ball made fast long after the origin's last move brings the next one to the present.
         * Until then, times are too coarse for it to get out of its cell. */
        Event event;
        ScheduleStatus status = world->last_hit >= due
                                    ? SCHEDULE_CLEAR
                                    : schedule_next(world->schedule, min_d(until, due), &event);
        if (status == SCHEDULE_BUSY) continue;
        if (status == SCHEDULE_IMPACT && event.t < due) {
            if (world_hits(world->stats) >= goal.hits) return WORLD_REACHED;
            if (tired) return WORLD_YIELDED;
            hit(world, event);
        } else if (due <= until && due < INFINITY) {
            move_origin(world);
            if (tired && ++late_moves == MAX_LATE_MOVES) return WORLD_YIELDED;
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

static double present(const World *world, double t) {
    double local = origin_local(&world->origin, t);
    /* world_time() is rounded up, to a moment that a stuck world never sees. */
    return world->stuck_ball == NO_CONTACT ? local : min_d(local, world->last_hit);
}

void world_sample(const World *world, double t, BallSample *samples) {
    double local = present(world, t);
    for (uint32_t id = 0; id < world->count; id++) {
        samples[id] = disk_sample(&world->disks[id], local);
    }
    for (uint32_t id = 0; world->cloth && id < world->count; id++) {
        Path path = cloth_path(&world->disks[id], &world->cloth->rolls[id], local);
        samples[id] = (BallSample){path.x, path.y, path.vx, path.vy};
    }
}

void world_sample_spins(const World *world, double t, SpinSample *samples) {
    double local = present(world, t);
    for (uint32_t id = 0; id < world->count; id++) {
        samples[id] = cloth_spin(world->cloth, &world->disks[id], &world->cloth->rolls[id], local);
    }
}

bool world_is_at_rest(const World *world, double *since) {
    if (!world->cloth || world->cloth->restless > 0) return false;
    double latest = -INFINITY;
    for (uint32_t id = 0; since && id < world->count; id++)
        latest = max_d(latest, world->disks[id].t);
    if (since) *since = max_d(run_time(world, latest), 0);
    return true;
}

WorldStats world_stats(const World *world) { return world->stats; }

void world_set_restitution(World *world, double restitution, double wall_restitution) {
    world->box.restitution = restitution;
    world->box.wall_restitution = wall_restitution;
}

void world_launch(World *world, double t, uint32_t id, BallSample start) {
    world_launch_spinning(world, t, id, start, (Spin){0});
}

void world_launch_spinning(World *world, double t, uint32_t id, BallSample start, Spin spin) {
    Disk *disk = &world->disks[id];
    *disk =
        disk_from_def(&(BallDef){start.x, start.y, start.vx, start.vy, disk->radius, disk->mass});
    disk->t = world->last_hit = max_d(present(world, t), 0);
    if (world->cloth) cloth_set_spin(world->cloth, disk, &world->cloth->rolls[id], spin);
    note_change(world, id);
    world->stuck_ball = NO_CONTACT;
    world->burst = 0;
    world_rebuild(world);
}

void world_observe(World *world, void (*observe)(void *user, const WorldImpact *impact),
                   void *user) {
    world->observe = observe;
    world->observer = user;
}

MotionLog *world_track(World *world, MotionLog *log) {
    MotionLog *old = world->log;
    world->log = log;
    return old;
}
