/* Each ball has one queued event. To find it, the ball looks along its path as far as the edge of
 * its cell, at every ball that it could touch on the way; if it meets nothing, it looks again from
 * there. No impact is missed: of any two balls, the one that looked last saw the other.
 *
 * An event whose other ball has been hit since is left in the queue. It comes up no later than the
 * ball's true next impact, and the ball then looks again. */
#include "physics/schedule.h"

#include "base/memory.h"
#include "physics/queue.h"

/* How many balls or cells can be visited for the cost of an ordinary event. */
enum { VISITS_PER_WORK = 32 };

struct Schedule {
    const Disk *disks;
    uint32_t count;
    const Box *box;
    const Cloth *cloth;
    Grid *grid;
    Queue *queue;
    uint32_t started; /* Balls from this id on have yet to take their first look, */
    double start;     /* at this time. */
    uint64_t work;
};

Schedule *schedule_create(const Disk *disks, uint32_t count, const Box *box, const Cloth *cloth,
                          double t, double range) {
    Schedule *schedule = NEW(Schedule);
    *schedule = (Schedule){.disks = disks, .count = count, .box = box, .cloth = cloth, .start = t};
    /* Thousands of times the rounding of a position, and more than touch_tolerance(). */
    schedule->grid = grid_create(disks, count, box, t, 0x1p-39 * range);
    schedule->queue = queue_create(count);
    return schedule;
}

void schedule_destroy(Schedule *schedule) {
    if (!schedule) return;
    grid_destroy(schedule->grid);
    queue_destroy(schedule->queue);
    free(schedule);
}

static Rect rect_between(double x0, double y0, double x1, double y1) {
    return (Rect){lesser(x0, x1), lesser(y0, y1), greater(x0, x1), greater(y0, y1)};
}

static Neighbours search(Schedule *schedule, Rect path, double radius) {
    Neighbours near = grid_search(schedule->grid, path, radius);
    schedule->work += 1 + (near.count + near.cells) / VISITS_PER_WORK;
    return near;
}

static Event look_straight(Schedule *schedule, uint32_t id, double now) {
    const Disk *disks = schedule->disks, *disk = &disks[id];
    BallSample at = disks_sample(disk, now);
    Rect bounds = grid_place(schedule->grid, id, at.x, at.y);
    double leaves = now + lesser(disks_time_to_leave(at.x, at.vx, bounds.left, bounds.right),
                                 disks_time_to_leave(at.y, at.vy, bounds.bottom, bounds.top));
    Event first = disks_wall_event(disk, id, schedule->box);
    if (leaves < first.t) first = (Event){leaves, id, NOTHING};

    BallSample end = first.t < INFINITY ? disks_sample(disk, first.t) : at;
    Neighbours near = search(schedule, rect_between(at.x, at.y, end.x, end.y), disk->radius);
    for (uint32_t i = 0; i < near.count; i++) {
        /* A ball does not approach itself, so it needs no skipping. */
        Event pair = {disks_pair_time(disk, &disks[near.ids[i]]), id, near.ids[i]};
        if (event_before(pair, first)) first = pair;
    }
    return first;
}

static double clamp(double value, double most) { return lesser(greater(value, 0), most); }

/* A ball in a pocket's jaws is outside the box, so the outermost cells have no outer edge. */
static double time_to_leave(double position, double velocity, double acceleration, double low,
                            double high, double side, double span) {
    return lesser(
        low <= 0 ? INFINITY : contact_with_line(position - low, velocity, acceleration, 0, span),
        high >= side ? INFINITY
                     : contact_with_line(high - position, -velocity, -acceleration, 0, span));
}

/* When a motion along one axis turns back, if that is within `span`; else 0. */
static double turning_time(double velocity, double acceleration, double span) {
    return velocity * acceleration < 0 ? lesser(-velocity / acceleration, span) : 0;
}

static Rect curve_bounds(const Path *path, double span, const Box *box) {
    Path end = path_after(path, span);
    double x = path_after(path, turning_time(path->vx, path->ax, span)).x;
    double y = path_after(path, turning_time(path->vy, path->ay, span)).y;
    Rect ends = rect_between(path->x, path->y, end.x, end.y);
    return (Rect){
        clamp(lesser(ends.left, x), box->width), clamp(lesser(ends.bottom, y), box->height),
        clamp(greater(ends.right, x), box->width), clamp(greater(ends.top, y), box->height)};
}

static Event look_curved(Schedule *schedule, uint32_t id, double now) {
    const Cloth *cloth = schedule->cloth;
    const Box *box = schedule->box;
    const Disk *disk = &schedule->disks[id];
    const Roll *roll = &cloth->rolls[id];
    if (roll->pocketed) return (Event){INFINITY, id, NOTHING};
    Path at = cloth_path(disk, roll, now);
    Rect bounds = grid_place(schedule->grid, id, clamp(at.x, box->width), clamp(at.y, box->height));
    double span = disk->t + roll->duration - now;
    double leaves =
        now +
        lesser(time_to_leave(at.x, at.vx, at.ax, bounds.left, bounds.right, box->width, span),
               time_to_leave(at.y, at.vy, at.ay, bounds.bottom, bounds.top, box->height, span));
    Event first = cloth_own_event(cloth, disk, id, leaves);
    if (leaves < first.t) first = (Event){leaves, id, NOTHING};

    Neighbours near = search(
        schedule, curve_bounds(&at, first.t < INFINITY ? first.t - now : 0, box), disk->radius);
    for (uint32_t i = 0; i < near.count; i++) {
        Event pair = {cloth_pair_time(cloth, schedule->disks, id, near.ids[i], first.t), id,
                      near.ids[i]};
        if (pair.t < INFINITY && event_before(pair, first)) first = pair;
    }
    schedule->work += 1 + near.count / 8; /* A quartic is dearer than a quadratic. */
    return first;
}

static void look(Schedule *schedule, uint32_t id, double now) {
    Event first =
        schedule->cloth ? look_curved(schedule, id, now) : look_straight(schedule, id, now);
    queue_set(schedule->queue, first, event_is_pair(first) ? schedule->disks[first.other].hits : 0);
}

static bool is_still(const Schedule *schedule, uint32_t id) {
    return schedule->cloth ? schedule->cloth->rolls[id].phase == PHASE_STILL
                           : disks_speed(&schedule->disks[id]) == 0;
}

/* Balls at rest are passed over: whatever hits one will have seen it. */
static void start_some(Schedule *schedule) {
    schedule->work++;
    for (int i = 0; i < VISITS_PER_WORK && schedule->started < schedule->count; i++) {
        uint32_t id = schedule->started++;
        if (!is_still(schedule, id)) look(schedule, id, schedule->start);
    }
}

static bool is_impact(const Schedule *schedule, Event event) {
    if (!event_is_pair(event)) return event.other != NOTHING;
    return queue_note(schedule->queue, event.ball) == schedule->disks[event.other].hits;
}

ScheduleStatus schedule_next(Schedule *schedule, double until, Event *impact) {
    if (schedule->started < schedule->count) {
        start_some(schedule);
        return SCHEDULE_BUSY;
    }
    Event event = queue_first(schedule->queue);
    if (event.t > until || event.t == INFINITY) return SCHEDULE_CLEAR;
    if (is_impact(schedule, event)) {
        *impact = event;
        return SCHEDULE_IMPACT;
    }
    look(schedule, event.ball, event.t);
    return SCHEDULE_BUSY;
}

void schedule_renew(Schedule *schedule, Event impact) {
    look(schedule, impact.ball, impact.t);
    if (event_is_pair(impact)) look(schedule, impact.other, impact.t);
}

void schedule_restart(Schedule *schedule) {
    queue_clear(schedule->queue);
    schedule->started = 0;
    schedule->start = 0;
    schedule->work += 1 + schedule->count / VISITS_PER_WORK;
}

uint64_t schedule_work(const Schedule *schedule) { return schedule->work; }

Neighbours schedule_neighbours(Schedule *schedule, uint32_t id, double t) {
    BallSample at = disks_sample(&schedule->disks[id], t);
    return search(schedule, (Rect){at.x, at.y, at.x, at.y}, schedule->disks[id].radius);
}
