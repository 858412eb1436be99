/* The law of balls on cloth, version 1. This file has its table of functions, its checks on where
 * balls may stand, and its predictor. The motion and the impacts are in cloth_dynamics.c. */
#include <assert.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "laws/cloth_dynamics.h"
#include "physics/placement.h"
#include "physics/schedule.h"

static Outline make_outline(const WorldDef *def) {
    return outline_make(def->box.width, def->box.height, def->cloth.pockets, def->cloth.radius);
}

static double longer_side(const WorldDef *def) { return fmax(def->box.width, def->box.height); }

static Spin spin_of(const WorldDef *def, uint32_t id) {
    return def->spins ? def->spins[id] : (Spin){0};
}

static bool check_def(const WorldDef *def, Error *error) {
    double width = OUTLINE_MIN_WIDTH * def->cloth.radius,
           height = OUTLINE_MIN_HEIGHT * def->cloth.radius;
    if (!def->cloth.pockets || (def->box.width >= width && def->box.height >= height)) return true;
    return error_invalid(error, "pockets",
                         "pockets for a radius of %g need a table of at least %g by %g; or set "
                         "pockets to false",
                         def->cloth.radius, width, height);
}

static bool check_can_rest(const WorldDef *def, Error *error) {
    const ClothDef *cloth = &def->cloth;
    if (cloth->slide_friction > 0 && cloth->roll_friction > 0 && cloth->spin_decay > 0) return true;
    return error_invalid(error, "until",
                         "balls never come to rest unless slide_friction, roll_friction and "
                         "spin_decay are above 0; give until a time");
}

/* The cloth includes the mouths of the pockets. */
static bool check_on_cloth(const WorldDef *def, const Outline *outline, uint32_t id, Error *error) {
    const BallDef *ball = &def->balls[id];
    double tolerance = touch_tolerance(ball->radius, longer_side(def));
    if (outline_holds(outline, (Vec2){ball->x, ball->y}, ball->radius, tolerance)) return true;
    return error_invalid(
        error, "balls",
        "ball %u, of radius %s at (%s, %s), reaches outside the cloth of the %s by %s table", id,
        number_text(ball->radius).text, number_text(ball->x).text, number_text(ball->y).text,
        number_text(def->box.width).text, number_text(def->box.height).text);
}

static bool check_pocketed(const WorldDef *def, uint32_t id, Error *error) {
    const BallDef *ball = &def->balls[id];
    Spin spin = spin_of(def, id);
    bool still = ball->vx == 0 && ball->vy == 0 && spin.wx == 0 && spin.wy == 0 && spin.wz == 0;
    bool near = fabs(ball->x - def->box.width / 2) < def->box.width / 2 + world_def_margin(def) &&
                fabs(ball->y - def->box.height / 2) < def->box.height / 2 + world_def_margin(def);
    if (still && near) return true;
    return error_invalid(error, "balls", "ball %u is pocketed, so it must be at rest, by the table",
                         id);
}

/* The balls that are not pocketed, which are the only ones that take up room. */
typedef struct {
    BallDef *balls;
    uint32_t *ids;
    uint32_t count;
} InPlay;

static InPlay find_in_play(const WorldDef *def) {
    InPlay in_play = {memory_resize(NULL, def->count, sizeof(BallDef)),
                      memory_resize(NULL, def->count, sizeof(uint32_t)), 0};
    for (uint32_t id = 0; id < def->count; id++) {
        if (spin_of(def, id).pocketed) continue;
        in_play.ids[in_play.count] = id;
        in_play.balls[in_play.count++] = def->balls[id];
    }
    return in_play;
}

static bool check_balls(const WorldDef *def, Error *error) {
    Outline outline = make_outline(def);
    for (uint32_t id = 0; id < def->count; id++) {
        bool ok = spin_of(def, id).pocketed ? check_pocketed(def, id, error)
                                            : check_on_cloth(def, &outline, id, error);
        if (!ok) return error_blame_items(error, id, id);
    }
    InPlay in_play = find_in_play(def);
    bool ok =
        placement_check_apart(in_play.balls, in_play.ids, in_play.count, longer_side(def), error);
    free(in_play.balls);
    free(in_play.ids);
    return ok;
}

static bool check_ball(const WorldDef *def, uint32_t id, Error *error) {
    Outline outline = make_outline(def);
    if (!check_on_cloth(def, &outline, id, error)) return false;
    /* The pocketed balls are moved out of the way, so that the others keep their ids. */
    BallDef *balls = memory_copy(def->balls, def->count * sizeof *balls);
    for (uint32_t other = 0; other < def->count; other++) {
        if (other != id && spin_of(def, other).pocketed) balls[other].x = INFINITY;
    }
    bool ok = placement_check_clear(balls, def->count, id, longer_side(def), error);
    free(balls);
    return ok;
}

static bool place_balls(const WorldDef *def, BallDef *balls, uint32_t fixed, Random *random,
                        Error *error) {
    InPlay in_play = find_in_play(def);
    uint32_t to_place = def->count - fixed, first = in_play.count - to_place;
    bool ok = placement_fill(def->box.width, def->box.height, in_play.balls, first, in_play.count,
                             random, error);
    memcpy(&balls[fixed], &in_play.balls[first], to_place * sizeof *balls);
    free(in_play.balls);
    free(in_play.ids);
    return ok;
}

/* A level cue that strikes a solid ball at an offset of b radii gives its surface 5/2 b times the
 * ball's speed. */
static Spin spin_from_shot(Shot shot, double radius) {
    double turn = 2.5 / radius, speed = sqrt(shot.vx * shot.vx + shot.vy * shot.vy);
    return (Spin){-shot.vy * shot.follow * turn, shot.vx * shot.follow * turn,
                  speed * shot.side * turn, false};
}

static void set_spin(const Cloth *cloth, const Disk *disks, uint32_t id, Spin spin) {
    cloth->rolls[id] = (Roll){spin.wx, spin.wy, spin.wz, .pocketed = spin.pocketed};
    cloth_plan(cloth, &disks[id], &cloth->rolls[id]);
}

static void *create(const WorldDef *def, const Disk *disks) {
    Cloth *cloth = NEW(Cloth);
    cloth->def = def->cloth;
    cloth->outline = make_outline(def);
    cloth->reach = def->box.width + def->box.height + 4 * OUTLINE_MARGIN * def->cloth.radius;
    cloth->rolls = memory_zeroed(def->count, sizeof(Roll));
    for (uint32_t id = 0; id < def->count; id++) set_spin(cloth, disks, id, spin_of(def, id));
    return cloth;
}

static void destroy(void *law_state) {
    Cloth *cloth = law_state;
    free(cloth->rolls);
    free(cloth);
}

static void launch(Balls *balls, uint32_t id, Spin spin) {
    set_spin(balls->law_state, balls->disks, id, spin);
}

static Roll *roll_of(const Balls *balls, uint32_t id) {
    const Cloth *cloth = balls->law_state;
    return &cloth->rolls[id];
}

static bool is_still(const Balls *balls, uint32_t id) {
    return roll_of(balls, id)->phase == PHASE_STILL;
}

static void sample(const Balls *balls, double t, BallSample *samples) {
    for (uint32_t id = 0; id < balls->count; id++) {
        Path path = cloth_path(&balls->disks[id], roll_of(balls, id), t);
        samples[id] = (BallSample){path.x, path.y, path.vx, path.vy};
    }
}

static SpinSample sample_spin(const Balls *balls, uint32_t id, double t) {
    return cloth_spin(balls->law_state, &balls->disks[id], roll_of(balls, id), t);
}

static void save(const Balls *balls, uint32_t id, Buffer *out) {
    const Roll *roll = roll_of(balls, id);
    pack_double(out, roll->wx);
    pack_double(out, roll->wy);
    pack_double(out, roll->wz);
    pack_u32(out, roll->pocketed);
}

static void restore(Balls *balls, uint32_t id, Unpacker *in) {
    Spin spin;
    spin.wx = unpack_double(in, -MAX_STORED_SPEED, MAX_STORED_SPEED);
    spin.wy = unpack_double(in, -MAX_STORED_SPEED, MAX_STORED_SPEED);
    spin.wz = unpack_double(in, -MAX_STORED_SPEED, MAX_STORED_SPEED);
    spin.pocketed = unpack_u32(in) != 0;
    in->broken |= spin.pocketed && disk_speed(&balls->disks[id]) != 0;
    launch(balls, id, spin);
}

static Outcome resolve(Balls *balls, Event event) {
    Cloth *cloth = balls->law_state;
    Disk *disks = balls->disks;
    uint32_t id = event.ball;
    if (event_is_pair(event)) {
        Impact impact = cloth_hit_pair(cloth, disks, id, event.other, event.t, &balls->box);
        return (Outcome){EVENT_COLLISION, impact.safeguard, .impulse = impact.impulse};
    }
    if (event.other < CLOTH_POCKET(0)) {
        Impact impact = cloth_hit_cushion(cloth, disks, id, event.other, event.t, &balls->box);
        return (Outcome){EVENT_WALL_HIT, impact.safeguard, impact.impulse,
                         .wall = cloth_cushion(cloth, event.other)->side};
    }
    if (event.other < CLOTH_PHASE_END) {
        uint32_t pocket = event.other - CLOTH_POCKET(0);
        cloth_drop(cloth, &disks[id], &cloth->rolls[id], event.t, pocket);
        return (Outcome){.kind = EVENT_DROP, .pocket = pocket};
    }
    assert(event.other == CLOTH_PHASE_END);
    cloth_end_phase(cloth, &disks[id], &cloth->rolls[id], event.t);
    return (Outcome){.kind = EVENT_PHASE_END};
}

static double clamp(double value, double max) { return min_d(max_d(value, 0), max); }

/* When a motion along one axis leaves [low, high], on a table with that side. A ball in a pocket's
 * jaws is outside the box, so the outermost cells have no outer edge. */
static double time_to_leave(double position, double velocity, double acceleration, double low,
                            double high, double side, double span) {
    return min_d(
        low <= 0 ? INFINITY : contact_with_line(position - low, velocity, acceleration, 0, span),
        high >= side ? INFINITY
                     : contact_with_line(high - position, -velocity, -acceleration, 0, span));
}

/* When a motion along one axis turns back, but no later than `span`. It is 0 if it never does. */
static double turning_time(double velocity, double acceleration, double span) {
    return velocity * acceleration < 0 ? min_d(-velocity / acceleration, span) : 0;
}

static Rect path_bounds(const Path *path, double span, const Box *box) {
    Path end = path_after(path, span);
    double x = path_after(path, turning_time(path->vx, path->ax, span)).x;
    double y = path_after(path, turning_time(path->vy, path->ay, span)).y;
    Rect ends = rect_between(path->x, path->y, end.x, end.y);
    return (Rect){clamp(min_d(ends.left, x), box->width), clamp(min_d(ends.bottom, y), box->height),
                  clamp(max_d(ends.right, x), box->width), clamp(max_d(ends.top, y), box->height)};
}

static void predict(Schedule *schedule, uint32_t id, double now) {
    const Cloth *cloth = schedule->balls->law_state;
    const Box *box = &schedule->balls->box;
    const Disk *disk = &schedule->disks[id];
    const Roll *roll = &cloth->rolls[id];
    if (roll->pocketed) return;
    Path at = cloth_path(disk, roll, now);
    Rect bounds = grid_place(schedule->grid, id, clamp(at.x, box->width), clamp(at.y, box->height));
    double span = disk->t + roll->duration - now;
    double leaves =
        now +
        min_d(time_to_leave(at.x, at.vx, at.ax, bounds.left, bounds.right, box->width, span),
              time_to_leave(at.y, at.vy, at.ay, bounds.bottom, bounds.top, box->height, span));
    Event first = cloth_own_event(cloth, disk, id, leaves);
    if (leaves < first.t) first = (Event){leaves, id, NO_CONTACT};

    Neighbours near = schedule_search(
        schedule, id, path_bounds(&at, first.t < INFINITY ? first.t - now : 0, box), disk->radius);
    for (uint32_t i = 0; i < near.count; i++) {
        Event pair = {cloth_pair_time(cloth, schedule->disks, id, near.ids[i], first.t), id,
                      near.ids[i]};
        if (pair.t < INFINITY && event_before(pair, first)) first = pair;
    }
    /* Each pair needs the root of a quartic, which costs more than the disks' quadratic. */
    schedule->work += 1 + near.count / 8;
    schedule_add(schedule, first);
}

static Predictor choose_predictor(const Schedule *schedule) {
    (void)schedule;
    return (Predictor){.one = predict};
}

/* It needs no rule for jams, since cloth_dynamics.c stops a ball that has no room to move. */
const Law CLOTH_LAW_1 = {
    .model = "cloth",
    .version = 1,
    .keys = (const LawKey[]){{"width", 2.54},
                             {"height", 1.27},
                             {"n", 10},
                             {"radius", 0.028575},
                             {"mass", 0.170097},
                             {"temperature", -1},
                             {"restitution", 0.95},
                             {"wall_restitution", 0.85},
                             {"seed", 1},
                             {"dt", 1.0 / 60},
                             {"tick_hz", 60},
                             {"jitter", 0},
                             {"slide_friction", 0.2},
                             {"roll_friction", 0.01},
                             {"wall_friction", 0.2},
                             {"ball_friction", -1},
                             {"spin_decay", 10.9},
                             {"pockets", true},
                             {"restart_after", -1},
                             {0}},
    .has_curved_paths = true,
    .has_pool_colors = true,
    .max_pockets = MAX_POCKETS,
    .margin = OUTLINE_MARGIN,
    .grow_box = disks_grow_box,
    .check_def = check_def,
    .check_balls = check_balls,
    .check_ball = check_ball,
    .draw_velocity = disks_draw_velocity,
    .place_balls = place_balls,
    .outline = make_outline,
    .check_can_rest = check_can_rest,
    .spin_from_shot = spin_from_shot,
    .create = create,
    .destroy = destroy,
    .choose_predictor = choose_predictor,
    .resolve = resolve,
    .sample = sample,
    .sample_spin = sample_spin,
    .is_still = is_still,
    .launch = launch,
    .save = save,
    .restore = restore,
};
