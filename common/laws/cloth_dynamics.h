/* How balls on cloth move between events, when they meet things, and what an impact does. This is
 * part of version 1 of the cloth law.
 *
 * A ball slides until its lowest point stops slipping, and then rolls to a halt. Meanwhile its spin
 * about the vertical dies away. Each phase has a constant acceleration, and its end is an event. As
 * for disks, every result follows from the stored states that are passed in, and the order of the
 * arithmetic is part of the law. */
#pragma once

#include "laws/contact.h"
#include "laws/disks.h"
#include "laws/outline.h"

#define GRAVITY 9.81

/* What a ball on cloth has besides its Disk, at that Disk's time. */
typedef struct {
    double wx, wy, wz;
    bool pocketed;

    /* cloth_plan() derives these members from the others. */
    enum { PHASE_STILL, PHASE_SPINNING, PHASE_ROLLING, PHASE_SLIDING } phase;
    double ax, ay;
    double duration; /* How long the phase lasts. */
} Roll;

/* The law's state for one world. Only `rolls` changes during a run. */
typedef struct {
    ClothDef def;
    Outline outline;
    double reach; /* No straight path on the table is longer than this. */
    Roll *rolls;
} Cloth;

/* The fixtures of this law. A CLOTH_POINT is the point where that cushion ends. */
#define CLOTH_CUSHION(index) (FIRST_FIXTURE + (index))
#define CLOTH_POINT(index) (CLOTH_CUSHION(MAX_CUSHIONS) + (index))
#define CLOTH_POCKET(index) (CLOTH_POINT(MAX_CUSHIONS) + (index))
#define CLOTH_PHASE_END CLOTH_POCKET(MAX_POCKETS)

/* The cushion that a CLOTH_CUSHION or a CLOTH_POINT belongs to. */
static inline const Cushion *cloth_cushion(const Cloth *cloth, uint32_t fixture) {
    return &cloth->outline.cushions[(fixture - CLOTH_CUSHION(0)) % MAX_CUSHIONS];
}

/* Works out the phase of a ball whose velocity or spin has changed. */
void cloth_plan(const Cloth *cloth, const Disk *disk, Roll *roll);

static inline Path cloth_path(const Disk *disk, const Roll *roll, double t) {
    Path path = {disk->x, disk->y, disk->vx, disk->vy, roll->ax, roll->ay};
    return path_after(&path, t - disk->t);
}

SpinSample cloth_spin(const Cloth *cloth, const Disk *disk, const Roll *roll, double t);

/* When balls `a` and `b` meet, or infinity. A time after `horizon` may be given as infinity too. */
double cloth_pair_time(const Cloth *cloth, const Disk *disks, uint32_t a, uint32_t b,
                       double horizon);
/* The first event of ball `id` that involves no other ball. If that is after `horizon`, a later
 * one may be returned in its place. */
Event cloth_own_event(const Cloth *cloth, const Disk *disk, uint32_t id, double horizon);

/* These apply the two kinds of event that are not impacts. */
void cloth_end_phase(const Cloth *cloth, Disk *disk, Roll *roll, double t);
void cloth_drop(const Cloth *cloth, Disk *disk, Roll *roll, double t, uint32_t pocket);

/* The result has the same bits whichever ball is given first. */
Impact cloth_hit_pair(Cloth *cloth, Disk *disks, uint32_t a, uint32_t b, double t, const Box *box);
/* `fixture` is a CLOTH_CUSHION or a CLOTH_POINT. */
Impact cloth_hit_cushion(Cloth *cloth, Disk *disks, uint32_t id, uint32_t fixture, double t,
                         const Box *box);
