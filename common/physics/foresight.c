#include "physics/foresight.h"

#include "physics/aligned.h"
#include "physics/queue.h"

/* Each step needs what the one before asked for. An event's own balls are asked for so many events
 * ahead, then the cells where they will be, and so many sites later the balls in those cells. */
enum { AHEAD_BALLS = 9, AHEAD_CELLS = 6, SITES_WAITING = 3 };
_Static_assert((int)AHEAD_BALLS < (int)QUEUE_FORESIGHT, "hints read only what the queue shows");
_Static_assert((int)SITES_WAITING + 2 <= (int)FORESIGHT_SITES, "an event adds two sites");

static void expect_ball(const Grid *grid, const Disk *disks, uint32_t id) {
    expect_memory(&disks[id]);
    grid_expect_ball(grid, id);
}

static void add_site(Foresight *foresight, const Grid *grid, const Disk *disk, double t) {
    BallSample at = disks_sample(disk, t);
    foresight->sites[foresight->added++ % FORESIGHT_SITES] =
        grid_expect_cells(grid, at.x, at.y, disk->radius);
}

/* One for each ball that will look again. An impact that both foresaw is queued twice running. */
static void add_sites(Foresight *foresight, const Grid *grid, const Disk *disks,
                      const Prediction *soon) {
    Event event = soon->event;
    const Disk *ball = &disks[event.ball], *other = &disks[event_partner(event)];
    if (event.t == INFINITY || event.t == soon[-1].event.t || ball->hits != soon->ball_hits) return;
    add_site(foresight, grid, ball, event.t);
    if (other != ball && other->hits == soon->other_hits) add_site(foresight, grid, other, event.t);
}

static void hint(Foresight *foresight, const Grid *grid, const Disk *disks,
                 const Prediction *upcoming) {
    Event far = upcoming[AHEAD_BALLS].event;
    expect_ball(grid, disks, far.ball);
    expect_ball(grid, disks, event_partner(far));
    add_sites(foresight, grid, disks, &upcoming[AHEAD_CELLS]);
    while (foresight->added - foresight->taken > SITES_WAITING)
        grid_expect_balls(grid, disks, foresight->sites[foresight->taken++ % FORESIGHT_SITES]);
}

RARE FLAT void foresight_advance(Foresight *foresight, const Grid *grid, const Disk *disks,
                                 const Prediction *upcoming) {
    if (!foresight->reached || foresight->reached > upcoming + 1) foresight->reached = upcoming;
    while (foresight->reached <= upcoming) hint(foresight, grid, disks, foresight->reached++);
}
