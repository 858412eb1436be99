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
    Grid *grid;
    Queue *queue;
    uint32_t started; /* Balls from this id on have yet to take their first look, */
    double start;     /* at this time. */
    uint64_t work;
};

Schedule *schedule_create(const Disk *disks, uint32_t count, const Box *box, double t,
                          double range) {
    Schedule *schedule = NEW(Schedule);
    *schedule = (Schedule){.disks = disks, .count = count, .box = box, .start = t};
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

static Neighbours search(Schedule *schedule, BallSample from, BallSample to, double radius) {
    Rect path = {lesser(from.x, to.x), lesser(from.y, to.y), greater(from.x, to.x),
                 greater(from.y, to.y)};
    Neighbours near = grid_search(schedule->grid, path, radius);
    schedule->work += 1 + (near.count + near.cells) / VISITS_PER_WORK;
    return near;
}

static void look(Schedule *schedule, uint32_t id, double now) {
    const Disk *disks = schedule->disks, *disk = &disks[id];
    BallSample at = disks_sample(disk, now);
    Rect bounds = grid_place(schedule->grid, id, at.x, at.y);
    double leaves = now + lesser(disks_time_to_leave(at.x, at.vx, bounds.left, bounds.right),
                                 disks_time_to_leave(at.y, at.vy, bounds.bottom, bounds.top));
    Event first = disks_wall_event(disk, id, schedule->box);
    if (leaves < first.t) first = (Event){leaves, id, NOTHING};

    BallSample end = first.t < INFINITY ? disks_sample(disk, first.t) : at;
    Neighbours near = search(schedule, at, end, disk->radius);
    for (uint32_t i = 0; i < near.count; i++) {
        /* A ball does not approach itself, so it needs no skipping. */
        Event pair = {disks_pair_time(disk, &disks[near.ids[i]]), id, near.ids[i]};
        if (event_before(pair, first)) first = pair;
    }
    queue_set(schedule->queue, first, event_is_pair(first) ? disks[first.other].hits : 0);
}

/* Balls at rest are passed over: whatever hits one will have seen it. */
static void start_some(Schedule *schedule) {
    schedule->work++;
    for (int i = 0; i < VISITS_PER_WORK && schedule->started < schedule->count; i++) {
        uint32_t id = schedule->started++;
        if (disks_speed(&schedule->disks[id]) > 0) look(schedule, id, schedule->start);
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
    return search(schedule, at, at, schedule->disks[id].radius);
}
