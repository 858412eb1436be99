/* The law of balls on cloth: how they move between events, and when they meet things. What an
 * impact does is in cloth_impact.h.
 *
 * A ball slides until its lowest point stops slipping, then rolls to a halt; meanwhile its spin
 * about the vertical dies away. Each phase has a constant acceleration, and its end is an event. As
 * for disks, every result follows from the stored states passed in, and the order of the arithmetic
 * is part of the law. */
#pragma once

#include "laws/contact.h"
#include "laws/disks.h"
#include "laws/outline.h"

#define GRAVITY 9.81

/* What a ball on cloth has besides its Disk, as of that Disk's time. */
typedef struct {
    double wx, wy, wz;
    bool pocketed;
    uint32_t pocket, drop; /* As in SpinSample. */
    double dropped_at;

    /* These follow from the rest: see cloth_plan(). */
    enum { PHASE_STILL, PHASE_SPINNING, PHASE_ROLLING, PHASE_SLIDING } phase;
    double ax, ay;
    double duration; /* Of the phase. */
} Roll;

typedef struct {
    ClothDef def;
    Outline outline;
    double reach; /* No straight path on the table is longer. */
    Roll *rolls;
    uint32_t restless; /* Balls that are not still. */
} Cloth;

/* Besides another ball, a ball can meet these. */
#define CLOTH_CUSHION(index) (FIRST_FIXTURE + (index))
#define CLOTH_POINT(index) (CLOTH_CUSHION(MAX_CUSHIONS) + (index)) /* Where that cushion ends. */
#define CLOTH_POCKET(index) (CLOTH_POINT(MAX_CUSHIONS) + (index))
#define CLOTH_PHASE_END CLOTH_POCKET(MAX_POCKETS)

/* Of a CLOTH_CUSHION or a CLOTH_POINT. */
static inline const Cushion *cloth_cushion(const Cloth *cloth, uint32_t fixture) {
    return &cloth->outline.cushions[(fixture - CLOTH_CUSHION(0)) % MAX_CUSHIONS];
}

/* `spins` may be NULL, for none. */
Cloth *cloth_create(const ClothDef *def, const Box *box, const Disk *disks, const Spin *spins,
                    uint32_t count);
/* Accepts NULL. */
void cloth_destroy(Cloth *cloth);
/* Replaces a ball's spin, and plans its phase. */
void cloth_set_spin(Cloth *cloth, const Disk *disk, Roll *roll, Spin spin);

/* Works out the phase of a ball whose velocity or spin has changed. */
void cloth_plan(Cloth *cloth, const Disk *disk, Roll *roll);

static inline Path cloth_path(const Disk *disk, const Roll *roll, double t) {
    Path path = {disk->x, disk->y, disk->vx, disk->vy, roll->ax, roll->ay};
    return path_after(&path, t - disk->t);
}

SpinSample cloth_spin(const Cloth *cloth, const Disk *disk, const Roll *roll, double t);
/* Moves the stored state on to `t`, for an event there. Call cloth_plan() once that is dealt with.
 */
void cloth_arrive(const Cloth *cloth, Disk *disk, Roll *roll, double t);

/* When balls `a` and `b` meet, or infinity; which it may also be if that is after `horizon`. */
double cloth_pair_time(const Cloth *cloth, const Disk *disks, uint32_t a, uint32_t b,
                       double horizon);
/* The first event of ball `id` that involves no other ball. One after `horizon` may be passed over
 * for a later one. */
Event cloth_own_event(const Cloth *cloth, const Disk *disk, uint32_t id, double horizon);

/* The events that are no impacts. */
void cloth_end_phase(Cloth *cloth, Disk *disk, Roll *roll, double t);
void cloth_drop(Cloth *cloth, Disk *disk, Roll *roll, double t, uint32_t pocket);
