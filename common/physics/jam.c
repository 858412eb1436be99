#include "physics/jam.h"

#include "base/memory.h"

static bool are_touching(const Disk *a, const Disk *b, double t, double longer_side) {
    BallSample p = disk_sample(a, t), q = disk_sample(b, t);
    double gap = touch_tolerance(min_d(a->radius, b->radius), longer_side);
    return square(q.x - p.x) + square(q.y - p.y) <= square(a->radius + b->radius + gap);
}

/* Widens `extent` to take in the ball, and a gap round it too small to count. */
static void extend(Rect *extent, const Disk *disk, double t, double longer_side) {
    BallSample at = disk_sample(disk, t);
    double reach = disk->radius + touch_tolerance(disk->radius, longer_side);
    *extent = (Rect){min_d(extent->left, at.x - reach), min_d(extent->bottom, at.y - reach),
                     max_d(extent->right, at.x + reach), max_d(extent->top, at.y + reach)};
}

static bool spans(Rect extent, const Box *box) {
    return (extent.left <= 0 && extent.right >= box->width) ||
           (extent.bottom <= 0 && extent.top >= box->height);
}

bool is_jammed(Schedule *schedule, const Disk *disks, uint32_t count, const Box *box, uint32_t id) {
    double t = disks[id].t, longer_side = max_d(box->width, box->height);
    bool *seen = memory_zeroed(count, sizeof(bool));
    uint32_t *stack = memory_zeroed(count, sizeof(uint32_t));
    uint32_t depth = 0;
    stack[depth++] = id;
    seen[id] = true;

    Rect extent = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    while (depth > 0 && !spans(extent, box)) {
        uint32_t ball = stack[--depth];
        extend(&extent, &disks[ball], t, longer_side);
        Neighbours near = schedule_neighbours(schedule, ball, t);
        for (uint32_t i = 0; i < near.count; i++) {
            uint32_t other = near.ids[i];
            if (seen[other] || !are_touching(&disks[ball], &disks[other], t, longer_side)) continue;
            seen[other] = true;
            stack[depth++] = other;
        }
    }
    free(seen);
    free(stack);
    return spans(extent, box);
}
