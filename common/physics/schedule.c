/* A moving ball has one queued event. To find it, it looks along its path as far as the edge of
 * its cell, at every ball that it could touch on the way; if it meets nothing, it looks again from
 * there. No impact is missed: of any two balls, the one that looked last saw the other.
 *
 * An event whose other ball has been hit since is left in the queue. It comes up no later than the
 * ball's true next impact, and the ball then looks again. */
#include "physics/schedule.h"

#include "base/memory.h"
#include "laws/disks_pairs.h"
#include "physics/cache.h"
#include "physics/queue.h"

/* Each step needs what the one before asked for. An event's own balls are asked for so many events
 * ahead, then the cells where they will be, and so many sites later the balls in those cells. */
enum { AHEAD_BALLS = 9, AHEAD_CELLS = 6, SITES_WAITING = 3 };
_Static_assert((int)AHEAD_BALLS < (int)QUEUE_LOOKAHEAD, "hints read only what the queue shows");
_Static_assert((int)SITES_WAITING + 2 <= (int)PREFETCH_BLOCKS, "an event adds two sites");

static void prefetch_ball(const Grid *grid, const Disk *disks, uint32_t id) {
    prefetch(&disks[id]);
    grid_prefetch_ball(grid, id);
}

static void add_site(Prefetcher *prefetcher, const Grid *grid, const Disk *disk, double t) {
    BallSample at = disk_sample(disk, t);
    prefetcher->sites[prefetcher->added++ % PREFETCH_BLOCKS] =
        grid_prefetch_cells(grid, at.x, at.y, disk->radius);
}

/* One for each ball that will look again. An impact that both foresaw is queued twice running. */
static void add_sites(Prefetcher *prefetcher, const Grid *grid, const Disk *disks,
                      const Prediction *soon) {
    Event event = soon->event;
    const Disk *ball = &disks[event.ball], *other = &disks[event_partner(event)];
    if (event.t == INFINITY || event.t == soon[-1].event.t ||
        ball->generation != soon->ball_generation)
        return;
    add_site(prefetcher, grid, ball, event.t);
    if (other != ball && other->generation == soon->other_generation)
        add_site(prefetcher, grid, other, event.t);
}

static void hint(Prefetcher *prefetcher, const Grid *grid, const Disk *disks,
                 const Prediction *upcoming) {
    Event far = upcoming[AHEAD_BALLS].event;
    prefetch_ball(grid, disks, far.ball);
    prefetch_ball(grid, disks, event_partner(far));
    add_sites(prefetcher, grid, disks, &upcoming[AHEAD_CELLS]);
    while (prefetcher->added - prefetcher->taken > SITES_WAITING)
        grid_prefetch_balls(grid, disks, prefetcher->sites[prefetcher->taken++ % PREFETCH_BLOCKS]);
}

NOINLINE FLATTEN void prefetcher_advance(Prefetcher *prefetcher, const Grid *grid,
                                         const Disk *disks, const Prediction *upcoming) {
    if (!prefetcher->reached || prefetcher->reached > upcoming + 1) prefetcher->reached = upcoming;
    while (prefetcher->reached <= upcoming) hint(prefetcher, grid, disks, prefetcher->reached++);
}

/* How many balls or cells can be visited for the cost of an ordinary event. */
enum { VISITS_PER_WORK = 32 };
/* How many balls look again before schedule_next() returns. */
enum { LOOKS_AT_ONCE = 16 };
/* From this many balls on, they outgrow the caches. */
enum { MANY_BALLS = 12000 };

/* How a ball finds its next event, and how both balls of an impact do. */
typedef struct {
    void (*one)(Schedule *schedule, uint32_t id, double now);
    void (*both)(Schedule *schedule, Event impact);
} Looks;

struct Schedule {
    const Disk *disks;
    uint32_t count;
    const Box *box;
    const Cloth *cloth;
    Grid *grid;
    double slack;
    Queue *queue;
    Looks looks;
    Prefetcher prefetcher;
    uint32_t started; /* Balls from this id on have yet to take their first look, */
    double start;     /* at this time. */
    uint64_t work;
};

static Rect rect_between(double x0, double y0, double x1, double y1) {
    return (Rect){min_d(x0, x1), min_d(y0, y1), max_d(x0, x1), max_d(y0, y1)};
}

static Neighbours charge(Schedule *schedule, Neighbours near) {
    schedule->work += 1 + (near.count + near.cells) / VISITS_PER_WORK;
    return near;
}

static Neighbours search(Schedule *schedule, uint32_t id, Rect path, double radius) {
    return charge(schedule, grid_search(schedule->grid, id, path, radius));
}

/* Without a branch on the direction, which could not be predicted. At rest it gives infinity, since
 * grid_place() leaves the position strictly between the bounds. */
static double time_within(double position, double velocity, double low, double high) {
    double inverse = 1 / velocity;
    return max_d((low - position) * inverse, (high - position) * inverse);
}

static bool is_near_wall(Rect bounds, const Box *box, double reach) {
    return min_d(min_d(bounds.left, box->width - bounds.right),
                 min_d(bounds.bottom, box->height - bounds.top)) < reach;
}

/* Lists a disk where it is, and gives what it will meet if it meets no other. */
static Event survey(Schedule *schedule, uint32_t id, double now) {
    const Disk *disk = &schedule->disks[id];
    BallSample at = disk_sample(disk, now);
    Rect bounds = grid_place(schedule->grid, id, at.x, at.y);
    double stay = min_d(time_within(at.x, at.vx, bounds.left, bounds.right),
                        time_within(at.y, at.vy, bounds.bottom, bounds.top));
    Event first = {now + max_d(stay, 0), id, NO_CONTACT};
    if (is_near_wall(bounds, schedule->box, disk->radius + schedule->slack)) {
        Event wall = disks_wall_event(disk, id, schedule->box);
        if (wall.t <= first.t) first = wall;
    }
    return first;
}

static Neighbours find_neighbours(Schedule *schedule, Event alone, double now, Block *block) {
    Neighbours near;
    if (grid_search_block(schedule->grid, alone.ball, block, &near)) {
        schedule->work++;
        return near;
    }
    const Disk *disk = &schedule->disks[alone.ball];
    BallSample at = disk_sample(disk, now),
               end = alone.t < INFINITY ? disk_sample(disk, alone.t) : at;
    return search(schedule, alone.ball, rect_between(at.x, at.y, end.x, end.y), disk->radius);
}

static double clamp(double value, double most) { return min_d(max_d(value, 0), most); }

/* A ball in a pocket's jaws is outside the box, so the outermost cells have no outer edge. */
static double time_to_leave(double position, double velocity, double acceleration, double low,
                            double high, double side, double span) {
    return min_d(
        low <= 0 ? INFINITY : contact_with_line(position - low, velocity, acceleration, 0, span),
        high >= side ? INFINITY
                     : contact_with_line(high - position, -velocity, -acceleration, 0, span));
}

/* When a motion along one axis turns back, if that is within `span`; else 0. */
static double turning_time(double velocity, double acceleration, double span) {
    return velocity * acceleration < 0 ? min_d(-velocity / acceleration, span) : 0;
}

static Rect curve_bounds(const Path *path, double span, const Box *box) {
    Path end = path_after(path, span);
    double x = path_after(path, turning_time(path->vx, path->ax, span)).x;
    double y = path_after(path, turning_time(path->vy, path->ay, span)).y;
    Rect ends = rect_between(path->x, path->y, end.x, end.y);
    return (Rect){clamp(min_d(ends.left, x), box->width), clamp(min_d(ends.bottom, y), box->height),
                  clamp(max_d(ends.right, x), box->width), clamp(max_d(ends.top, y), box->height)};
}

static Event first_on_cloth(Schedule *schedule, uint32_t id, double now) {
    const Cloth *cloth = schedule->cloth;
    const Box *box = schedule->box;
    const Disk *disk = &schedule->disks[id];
    const Roll *roll = &cloth->rolls[id];
    if (roll->pocketed) return (Event){INFINITY, id, NO_CONTACT};
    Path at = cloth_path(disk, roll, now);
    Rect bounds = grid_place(schedule->grid, id, clamp(at.x, box->width), clamp(at.y, box->height));
    double span = disk->t + roll->duration - now;
    double leaves =
        now +
        min_d(time_to_leave(at.x, at.vx, at.ax, bounds.left, bounds.right, box->width, span),
              time_to_leave(at.y, at.vy, at.ay, bounds.bottom, bounds.top, box->height, span));
    Event first = cloth_own_event(cloth, disk, id, leaves);
    if (leaves < first.t) first = (Event){leaves, id, NO_CONTACT};

    Neighbours near = search(
        schedule, id, curve_bounds(&at, first.t < INFINITY ? first.t - now : 0, box), disk->radius);
    for (uint32_t i = 0; i < near.count; i++) {
        Event pair = {cloth_pair_time(cloth, schedule->disks, id, near.ids[i], first.t), id,
                      near.ids[i]};
        if (pair.t < INFINITY && event_before(pair, first)) first = pair;
    }
    schedule->work += 1 + near.count / 8; /* A quartic is dearer than a quadratic. */
    return first;
}

static void predict(Schedule *schedule, Event first) {
    const Disk *disks = schedule->disks;
    if (first.t < INFINITY)
        queue_add(schedule->queue, first, disks[first.ball].generation,
                  disks[event_partner(first)].generation);
}

static void look_on_cloth(Schedule *schedule, uint32_t id, double now) {
    predict(schedule, first_on_cloth(schedule, id, now));
}

FLATTEN static void look_plainly(Schedule *schedule, uint32_t id, double now) {
    Block block;
    Event alone = survey(schedule, id, now);
    Neighbours near = find_neighbours(schedule, alone, now, &block);
    predict(schedule, pairs_first(schedule->disks, near, alone));
}

static void look_in_turn(Schedule *schedule, Event impact) {
    schedule->looks.one(schedule, impact.ball, impact.t);
    schedule->looks.one(schedule, impact.other, impact.t);
}

#ifdef HAS_VECTORS
AVX2 FLATTEN static void look_with_vectors(Schedule *schedule, uint32_t id, double now) {
    Block block;
    Event alone = survey(schedule, id, now);
    Neighbours near = find_neighbours(schedule, alone, now, &block);
    predict(schedule, pairs_first_by_fours(schedule->disks, near, alone));
}

/* Each look is a long chain of arithmetic, so two side by side take little longer than one. */
AVX2 FLATTEN static void look_together(Schedule *schedule, Event impact) {
    Block blocks[2];
    Event first[2];
    first[0] = survey(schedule, impact.ball, impact.t);
    first[1] = survey(schedule, impact.other, impact.t);
    Neighbours near[2];
    if (!grid_search_block(schedule->grid, impact.ball, &blocks[0], &near[0]) ||
        !grid_search_block(schedule->grid, impact.other, &blocks[1], &near[1])) {
        look_in_turn(schedule, impact);
        return;
    }
    schedule->work += 2;
    pairs_first_after_impact(schedule->disks, near, first);
    predict(schedule, first[0]);
    predict(schedule, first[1]);
}
#endif

static Looks choose_looks(const Schedule *schedule) {
    if (schedule->cloth) return (Looks){look_on_cloth, look_in_turn};
#ifdef HAS_VECTORS
    if (__builtin_cpu_supports("avx2") && !getenv("CAROM_NO_VECTORS")) {
        return (Looks){look_with_vectors,
                       grid_has_blocks(schedule->grid) ? look_together : look_in_turn};
    }
#endif
    return (Looks){look_plainly, look_in_turn};
}

Schedule *schedule_create(const Disk *disks, uint32_t count, const Box *box, const Cloth *cloth,
                          double t, double range) {
    Schedule *schedule = NEW(Schedule);
    *schedule = (Schedule){.disks = disks, .count = count, .box = box, .cloth = cloth, .start = t};
    /* Thousands of times the rounding of a position, and more than touch_tolerance(). */
    schedule->slack = 0x1p-39 * range;
    schedule->grid = grid_create(disks, count, box, t, schedule->slack);
    schedule->queue = queue_create(disks, count);
    schedule->looks = choose_looks(schedule);
    return schedule;
}

void schedule_destroy(Schedule *schedule) {
    if (!schedule) return;
    grid_destroy(schedule->grid);
    queue_destroy(schedule->queue);
    free(schedule);
}

static bool is_still(const Schedule *schedule, uint32_t id) {
    return schedule->cloth ? schedule->cloth->rolls[id].phase == PHASE_STILL
                           : disk_speed(&schedule->disks[id]) == 0;
}

/* Balls at rest are passed over: whatever hits one will have seen it. */
static void start_some(Schedule *schedule) {
    schedule->work++;
    for (int i = 0; i < VISITS_PER_WORK && schedule->started < schedule->count; i++) {
        uint32_t id = schedule->started++;
        if (!is_still(schedule, id)) schedule->looks.one(schedule, id, schedule->start);
    }
}

ScheduleStatus schedule_next(Schedule *schedule, double until, Event *impact) {
    if (schedule->started < schedule->count) {
        start_some(schedule);
        return SCHEDULE_BUSY;
    }
    for (int i = 0; i < LOOKS_AT_ONCE; i++) {
        const Prediction *first = queue_first(schedule->queue);
        if (!first || first->event.t > until) return SCHEDULE_CLEAR;
        if (schedule->count >= MANY_BALLS) {
            prefetcher_advance(&schedule->prefetcher, schedule->grid, schedule->disks,
                               queue_upcoming(schedule->queue));
        }
        Event event = *impact = first->event;
        if (event.other != NO_CONTACT &&
            schedule->disks[event_partner(event)].generation == first->other_generation)
            return SCHEDULE_IMPACT;
        queue_pop(schedule->queue);
        schedule->looks.one(schedule, event.ball, event.t);
    }
    return SCHEDULE_BUSY;
}

void schedule_renew(Schedule *schedule, Event impact) {
    queue_pop(schedule->queue);
    if (event_is_pair(impact)) {
        schedule->looks.both(schedule, impact);
    } else {
        schedule->looks.one(schedule, impact.ball, impact.t);
    }
}

void schedule_restart(Schedule *schedule) {
    queue_clear(schedule->queue);
    schedule->started = 0;
    schedule->start = 0;
    schedule->work += 1 + schedule->count / VISITS_PER_WORK;
}

uint64_t schedule_work(const Schedule *schedule) { return schedule->work; }

Neighbours schedule_neighbours(Schedule *schedule, uint32_t id, double t) {
    BallSample at = disk_sample(&schedule->disks[id], t);
    return search(schedule, id, (Rect){at.x, at.y, at.x, at.y}, schedule->disks[id].radius);
}
