/* Random experiments, watched by independent geometry at every event and between events. No ball
 * may overlap, leak, or be hit from a distance, time must pass, and the energy must add up. */
#include "support/check.h"

#include <float.h>
#include <stdio.h>

#include "base/memory.h"
#include "geometry.h"
#include "physics/portable_math.h"
#include "random_experiment.h"

enum { MAX_BALLS = 64, MAX_MOTIONS = 64 };
/* After this many hits a run is looked at less often, since a pile has very many. */
enum { CLOSELY_WATCHED_HITS = 2000, WORK_PER_LATER_LOOK = 500 };
/* A run hangs if it needs more hits than this. */
enum { MAX_HITS = 2000000 };
/* A fast piston can leave balls so hot that they have more hits than that while flying freely. Such
 * a run is ended after this many looks, which is far more than a run that hangs comes to. */
enum { MAX_LOOKS = 50000 };
/* The largest overlap or gap at a hit, in radii of the smaller ball. */
static const double MAX_ERROR = 1e-9;

typedef struct {
    uint64_t scenes, hits, most_hits, looks, rebounds, stuck, wedged, hot, stalled, faults;
    double overlap, gap, imbalance;
} Summary;

typedef struct {
    Trial trial;
    Summary *summary;
    bool has_enclosure, was_inside[MAX_BALLS];
    Motion present[MAX_BALLS];
    Motion motions[MAX_MOTIONS]; /* The storage of `log`. */
    MotionLog log;
    uint64_t looks;
    double t;
    double fastest; /* The highest speed at the last look, in the ball's own radii. */
    double first_energy, largest_energy;
    WorldStats stats; /* As of the last look. */
    char fault[160];  /* The first one. */
} Watch;

#define EXPECT(watch, condition, ...)                                                              \
    ((condition) || (watch)->fault[0]                                                              \
         ? (void)0                                                                                 \
         : (void)snprintf((watch)->fault, sizeof(watch)->fault, __VA_ARGS__))

static void note_overlap(Watch *watch, double depth, const char *with, uint32_t id,
                         uint32_t other) {
    watch->summary->overlap = fmax(watch->summary->overlap, depth);
    EXPECT(watch, depth < MAX_ERROR, "ball %u is %g R into %s %u", id, depth, with, other);
}

/* How far a ball goes within the last digit of the time. */
static double blur(const Watch *watch, BallSample at) {
    return 2 * DBL_EPSILON * watch->t * (fabs(at.vx) + fabs(at.vy));
}

static void look_at_ball(Watch *watch, uint32_t id, double width) {
    const WorldDef *def = &watch->trial.def;
    BallSample at = watch->trial.samples[id];
    double radius = def->balls[id].radius, reach = radius - blur(watch, at);
    note_overlap(watch, (reach - geometry_to_walls(def, width, at)) / radius, "wall", id, 0);
    note_overlap(watch, geometry_beyond_seams(def, at) / radius, "seam", id, 0);
    for (uint32_t i = 0; i < def->experiment.obstacle_count; i++) {
        const Obstacle *obstacle = &def->experiment.obstacles[i];
        if (obstacle->open) continue;
        double depth = reach - geometry_to_obstacle(def, obstacle, at);
        note_overlap(watch, (depth - geometry_allowed_overlap(obstacle, radius)) / radius,
                     "obstacle", id, i);
    }
    for (uint32_t other = 0; other < id; other++) {
        BallSample there = watch->trial.samples[other];
        double other_radius = def->balls[other].radius;
        double depth = reach + other_radius - blur(watch, there) - geometry_between(def, at, there);
        note_overlap(watch, depth / fmin(radius, other_radius), "ball", id, other);
    }
    if (!watch->has_enclosure) return;
    bool is_inside = random_experiment_encloses(&watch->trial, at);
    if (watch->t == 0) watch->was_inside[id] = is_inside;
    EXPECT(watch, is_inside == watch->was_inside[id], "ball %u has leaked", id);
}

/* Hits may add energy only by lifting a resting ball, which adds at most 0.02 mgR. */
static void look_at_energy(Watch *watch) {
    const WorldDef *def = &watch->trial.def;
    double energy = trial_energy(&watch->trial), lift = 0;
    for (uint32_t id = 0; id < def->count; id++) {
        double weight = def->balls[id].mass * def->experiment.gravity;
        energy += weight * watch->trial.samples[id].y;
        lift = fmax(lift, 0.02 * weight * def->balls[id].radius);
    }
    if (watch->largest_energy == 0) watch->first_energy = energy;
    watch->largest_energy = fmax(watch->largest_energy, fmax(energy, DBL_MIN));

    WorldStats now = world_stats(watch->trial.world);
    double expected = watch->first_energy + now.wall_heat + now.piston_work - now.dissipated;
    double imbalance = fabs(energy - expected) / watch->largest_energy;
    watch->summary->imbalance = fmax(watch->summary->imbalance, imbalance);
    EXPECT(watch, imbalance < 1e-10, "the energy is %.17g, and the totals give %.17g", energy,
           expected);
    double gain = watch->stats.dissipated - now.dissipated;
    double allowed = lift * (double)(now.safeguards - watch->stats.safeguards);
    EXPECT(watch, gain <= 1.001 * allowed + 1e-12 * watch->largest_energy,
           "hits added %g of energy, where %g is allowed", gain, allowed);
    watch->stats = now;
}

static void look(Watch *watch) {
    Trial *trial = &watch->trial;
    world_sample(trial->world, watch->t, trial->samples);
    double width = world_piston(trial->world, watch->t).width;
    watch->fastest = 0;
    for (uint32_t id = 0; id < trial->def.count; id++) {
        BallSample at = trial->samples[id];
        EXPECT(watch, isfinite(at.x + at.y + at.vx + at.vy), "ball %u is not finite", id);
        if (watch->fault[0]) return;
        look_at_ball(watch, id, width);
        watch->fastest = fmax(watch->fastest, hypot(at.vx, at.vy) / trial->balls[id].radius);
    }
    look_at_energy(watch);
    watch->looks++;
}

/* The distance from a point to what the event's ball hit. For a collision, `other` is the second
 * ball's place. */
static double distance_to_hit(const Watch *watch, const WorldEvent *event, BallSample at,
                              BallSample other) {
    const WorldDef *def = &watch->trial.def;
    if (event->outcome.kind == EVENT_COLLISION)
        return geometry_between(def, at, other) - def->balls[event->other].radius;
    if (event->outcome.on_obstacle)
        return geometry_to_obstacle(def, &def->experiment.obstacles[event->outcome.obstacle], at);
    return geometry_to_walls(def, world_piston(watch->trial.world, event->t).width, at);
}

static Vec2 velocity_at(const Motion *motion, double t) {
    return (Vec2){motion->start.vx, motion->start.vy + motion->ay * (t - motion->t)};
}

/* A plain hit pushes the ball straight away from the point of contact, and the two sides part at
 * the restitution times the speed at which they closed. */
static void look_at_rebound(Watch *watch, const WorldEvent *event, const Motion before[2],
                            const Motion after[2]) {
    const WorldDef *def = &watch->trial.def;
    const Outcome *outcome = &event->outcome;
    bool is_pair = outcome->kind == EVENT_COLLISION;
    if (outcome->safeguard ||
        (!is_pair && !outcome->on_obstacle && def->experiment.has_thermal_walls))
        return;
    Vec2 in = velocity_at(&before[0], event->t), out = velocity_at(&after[0], event->t);
    Vec2 other_in = {0}, other_out = {0};
    if (is_pair) {
        other_in = velocity_at(&before[1], event->t);
        other_out = velocity_at(&after[1], event->t);
    } else if (outcome->on_piston) {
        Stroke stroke = def->experiment.stroke;
        other_in.x = other_out.x = copysign(stroke.speed, stroke.width - def->box.width);
    }
    double change = hypot(out.x - in.x, out.y - in.y);
    double speed = hypot(in.x, in.y) + hypot(other_in.x, other_in.y);
    /* The direction of a smaller change is lost in rounding. */
    if (change <= 1e-4 * speed) return;
    Vec2 normal = {(out.x - in.x) / change, (out.y - in.y) / change};
    double radius = def->balls[event->ball].radius;
    BallSample rim = {.x = after[0].start.x - radius * normal.x,
                      .y = after[0].start.y - radius * normal.y};
    double miss = distance_to_hit(watch, event, rim, after[1].start) / radius;
    double allowed =
        outcome->on_obstacle
            ? geometry_allowed_overlap(&def->experiment.obstacles[outcome->obstacle], radius) /
                  radius
            : 0;
    EXPECT(watch, fabs(miss) < MAX_ERROR + allowed,
           "ball %u was pushed at a point %g R from what it hit", event->ball, miss);
    double closing = (other_in.x - in.x) * normal.x + (other_in.y - in.y) * normal.y;
    double parting = (out.x - other_out.x) * normal.x + (out.y - other_out.y) * normal.y;
    double restitution = is_pair ? def->box.restitution : def->box.wall_restitution;
    EXPECT(watch, fabs(parting - restitution * closing) < 1e-7 * speed,
           "ball %u closed at %g and parted at %g", event->ball, closing, parting);
    watch->summary->rebounds++;
}

/* Makes each motion in the log its ball's present one, and empties the log. */
static void take_motions(Watch *watch) {
    assert_true(motion_log_is_whole(&watch->log));
    for (size_t i = 0; i < watch->log.count; i++)
        watch->present[watch->motions[i].id] = watch->motions[i];
    watch->log.count = 0;
}

/* The world logs the motions of a hit's balls just before it tells of the hit. Earlier rows are
 * crossings of a seam, which change no velocity. */
static void look_at_hit(void *user, const WorldEvent *event) {
    Watch *watch = user;
    const WorldDef *def = &watch->trial.def;
    uint32_t other = event->outcome.kind == EVENT_COLLISION ? event->other : event->ball;
    Motion before[2] = {watch->present[event->ball], watch->present[other]};
    take_motions(watch);
    Motion after[2] = {watch->present[event->ball], watch->present[other]};

    double radius = def->balls[event->ball].radius;
    double gap = (distance_to_hit(watch, event, after[0].start, after[1].start) - radius) /
                 fmin(radius, def->balls[other].radius);
    watch->summary->gap = fmax(watch->summary->gap, gap);
    EXPECT(watch, gap < MAX_ERROR, "ball %u was hit from %g R away", event->ball, gap);
    EXPECT(watch,
           !event->outcome.on_obstacle || !def->experiment.obstacles[event->outcome.obstacle].open,
           "ball %u hit an open obstacle", event->ball);
    look_at_rebound(watch, event, before, after);
}

/* No ball moves by its radius in this time, so one that passes through anything is seen in it. */
static double time_to_next_look(const Watch *watch) {
    const WorldDef *def = &watch->trial.def;
    double wait = 0.5 / watch->fastest;
    for (uint32_t id = 0; id < def->count; id++)
        wait = fmin(wait, 0.5 * sqrt(def->balls[id].radius / def->experiment.gravity));
    return wait;
}

static WorldStatus watch_until(Watch *watch, double end) {
    World *world = watch->trial.world;
    WorldStatus status = WORLD_REACHED;
    look(watch);
    while (status != WORLD_STUCK && (watch->t < end || status == WORLD_YIELDED) &&
           !watch->fault[0]) {
        uint64_t hits = trial_hits(&watch->trial);
        WorldGoal goal = {fmin(watch->t + time_to_next_look(watch), end), WORLD_NO_LIMIT,
                          hits < CLOSELY_WATCHED_HITS ? 1 : WORK_PER_LATER_LOOK};
        do {
            take_motions(watch);
            status = world_advance(world, goal);
        } while (status == WORLD_YIELDED && trial_hits(&watch->trial) == hits);
        watch->t = status == WORLD_REACHED ? goal.t : world_time(world);
        look(watch);
        if (hits >= MAX_HITS || watch->looks >= MAX_LOOKS) break;
    }
    return status;
}

/* Whether a ball lies in an arc of its own radius, where it rattles within a thousandth of that. */
static bool has_ball_in_tight_cup(const Trial *trial) {
    for (uint32_t i = 0; i < trial->def.experiment.obstacle_count; i++) {
        const Obstacle *arc = &trial->obstacles[i];
        if (arc->kind != OBSTACLE_ARC || arc->open) continue;
        for (uint32_t id = 0; id < trial->def.count; id++) {
            BallSample at = trial->samples[id];
            double offset = hypot(at.x - arc->center[0], at.y - arc->center[1]);
            if (trial->balls[id].radius == arc->radius && offset < 0.002 * arc->radius) return true;
        }
    }
    return false;
}

static void watch_seed(uint64_t seed, Summary *summary) {
    Layout layout = layout_of(seed);
    Watch watch = {random_experiment(seed), summary, .has_enclosure = layout == LAYOUT_ENCLOSED};
    Trial *trial = &watch.trial;
    assert_true(trial->def.count <= MAX_BALLS);
    trial_start(trial);
    watch.log = (MotionLog){watch.motions, .capacity = MAX_MOTIONS};
    for (uint32_t id = 0; id < trial->def.count; id++) {
        const BallDef *ball = &trial->balls[id];
        watch.present[id] = (Motion){
            0, {ball->x, ball->y, ball->vx, ball->vy}, .ay = -trial->def.experiment.gravity};
    }
    world_track(trial->world, &watch.log);
    world_observe(trial->world, look_at_hit, &watch);

    double end = layout == LAYOUT_SPARSE ? 8 : layout == LAYOUT_CROWDED ? 0.5 : 2;
    bool is_stuck = watch_until(&watch, end) == WORLD_STUCK;
    /* Only round numbers can give an exact fit. */
    EXPECT(&watch, !is_stuck || layout == LAYOUT_ALIGNED, "it is stuck");
    /* Two exact fits only slow the clock: a tight cup, and a gap of one diameter into which the
     * piston drives a ball. */
    PistonMode piston = world_piston(trial->world, watch.t).mode;
    bool hangs = trial_hits(trial) >= MAX_HITS;
    bool may_be_wedged =
        layout == LAYOUT_ALIGNED && (piston == PISTON_MOVING || has_ball_in_tight_cup(trial));
    EXPECT(&watch, !hangs || may_be_wedged, "it hangs");
    summary->scenes++;
    summary->looks += watch.looks;
    summary->wedged += hangs;
    summary->hot += watch.looks >= MAX_LOOKS;
    summary->hits += trial_hits(trial);
    if (trial_hits(trial) > summary->most_hits) summary->most_hits = trial_hits(trial);
    summary->stuck += is_stuck;
    summary->stalled += piston == PISTON_STALLED;
    if (watch.fault[0]) {
        summary->faults++;
        printf("Seed %ju, at t = %.17g after %ju hits: %s\n", (uintmax_t)seed, watch.t,
               (uintmax_t)trial_hits(trial), watch.fault);
        random_experiment_print(trial);
    }
    trial_free(trial);
}

TEST(random_experiments_stay_sound) {
    Summary summary = {0};
    SeedRange seeds = random_experiment_seeds(testing_long() ? 6000 : 60);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) watch_seed(seed, &summary);
    print_message("%ju scenes, %ju hits (at most %ju in one), %ju looks, %ju stuck, %ju stalled\n",
                  (uintmax_t)summary.scenes, (uintmax_t)summary.hits, (uintmax_t)summary.most_hits,
                  (uintmax_t)summary.looks, (uintmax_t)summary.stuck, (uintmax_t)summary.stalled);
    print_message(
        "%ju rebounds checked, overlap %.2g R, gap at a hit %.2g R, energy balanced to %.2g\n",
        (uintmax_t)summary.rebounds, summary.overlap, summary.gap, summary.imbalance);
    print_message("%ju slowed by an exact fit, %ju ended early for their speed\n",
                  (uintmax_t)summary.wedged, (uintmax_t)summary.hot);
    assert_int_equal(summary.faults, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_experiments_stay_sound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
