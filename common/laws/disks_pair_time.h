/* When two disks meet, and which of several disks one meets first. The search goes either one at a
 * time, or four at a time with the same bits. Only x86-64 has the vector functions, and there this
 * header defines HAS_VECTORS. */
#pragma once

#include "physics/grid.h"

/* When `a` and `b` meet, or infinity. The result has the same bits whichever is given first. */
static inline double disks_pair_time(const Disk *a, const Disk *b) {
    double start = max_d(max_d(a->t, b->t), 0);
    BallSample p = disk_sample(a, start), q = disk_sample(b, start);
    double dx = q.x - p.x, dy = q.y - p.y, dvx = q.vx - p.vx, dvy = q.vy - p.vy;

    /* An approach does not count if it is within rounding, or so slow that its square underflows.
     * A collision could not undo it, and so would repeat for ever. */
    double closing = -(dx * dvx + dy * dvy);
    double noise = 0x1p-48 * (fabs(dx) + fabs(dy)) * (disk_speed(a) + disk_speed(b));
    if (closing <= max_d(noise, 0x1p-500)) return INFINITY;

    double contact = square(a->radius + b->radius);
    double apart = dx * dx + dy * dy - contact;
    if (apart <= 0) return start;
    /* This equals closing^2 - |dv|^2 apart, a form that would cancel badly for distant balls. */
    double discriminant = (dvx * dvx + dvy * dvy) * contact - square(dx * dvy - dy * dvx);
    if (discriminant <= 0) return INFINITY;
    return start + apart / (closing + sqrt(discriminant));
}

/* Returns `first`, an event of `first.ball`, unless a collision with one of `near` comes earlier.
 */
static inline Event first_event_scalar(const Disk *disks, Neighbours near, Event first) {
    for (uint32_t i = 0; i < near.count; i++) {
        /* A ball does not approach itself, so it needs no skipping. */
        Event pair = {disks_pair_time(&disks[first.ball], &disks[near.ids[i]]), first.ball,
                      near.ids[i]};
        if (pair.t < INFINITY && event_before(pair, first)) first = pair;
    }
    return first;
}

#ifdef __x86_64__
#include <immintrin.h>

#define HAS_VECTORS

#define AVX2 __attribute__((target("avx2")))
typedef __m256d f64x4;

/* Four disks, one in each lane. */
typedef struct {
    f64x4 x, y, vx, vy, t, radius;
} Disks4;

AVX2 static inline f64x4 splat(double value) { return _mm256_set1_pd(value); }
AVX2 static inline f64x4 abs4(f64x4 value) { return _mm256_andnot_pd(splat(-0.0), value); }

AVX2 static inline Disks4 load_disks(const Disk *disks, const uint32_t *ids) {
    const Disk *a = &disks[ids[0]], *b = &disks[ids[1]], *c = &disks[ids[2]], *d = &disks[ids[3]];
    f64x4 place_ac = _mm256_loadu2_m128d(&c->x, &a->x),
          place_bd = _mm256_loadu2_m128d(&d->x, &b->x);
    f64x4 speed_ac = _mm256_loadu2_m128d(&c->vx, &a->vx),
          speed_bd = _mm256_loadu2_m128d(&d->vx, &b->vx);
    f64x4 rest_ac = _mm256_loadu2_m128d(&c->t, &a->t), rest_bd = _mm256_loadu2_m128d(&d->t, &b->t);
    return (Disks4){_mm256_unpacklo_pd(place_ac, place_bd), _mm256_unpackhi_pd(place_ac, place_bd),
                    _mm256_unpacklo_pd(speed_ac, speed_bd), _mm256_unpackhi_pd(speed_ac, speed_bd),
                    _mm256_unpacklo_pd(rest_ac, rest_bd),   _mm256_unpackhi_pd(rest_ac, rest_bd)};
}

/* This repeats disks_pair_time() operation for operation, with masks in place of its branches. If
 * `a` has just been hit, no ball's time is later than its own, so it need not be moved. */
AVX2 static inline f64x4 pair_times(const Disk *a, Disks4 b, bool just_hit) {
    f64x4 zero = splat(0), start = splat(a->t), x = splat(a->x), y = splat(a->y);
    if (!just_hit) {
        start = _mm256_max_pd(splat(max_d(a->t, 0)), b.t);
        x += a->vx * (start - a->t);
        y += a->vy * (start - a->t);
    }
    f64x4 dx = (b.x + b.vx * (start - b.t)) - x, dy = (b.y + b.vy * (start - b.t)) - y;
    f64x4 dvx = b.vx - a->vx, dvy = b.vy - a->vy;

    f64x4 closing = -(dx * dvx + dy * dvy);
    f64x4 noise = 0x1p-48 * (abs4(dx) + abs4(dy)) * (disk_speed(a) + (abs4(b.vx) + abs4(b.vy)));
    f64x4 approaches = _mm256_cmp_pd(closing, _mm256_max_pd(noise, splat(0x1p-500)), _CMP_GT_OQ);

    f64x4 reach = a->radius + b.radius, contact = reach * reach, across = dx * dvy - dy * dvx;
    f64x4 apart = dx * dx + dy * dy - contact;
    f64x4 discriminant = (dvx * dvx + dvy * dvy) * contact - across * across;
    f64x4 touches = _mm256_cmp_pd(apart, zero, _CMP_LE_OQ);
    f64x4 meets = _mm256_and_pd(
        approaches, _mm256_or_pd(touches, _mm256_cmp_pd(discriminant, zero, _CMP_GT_OQ)));
    f64x4 wait = _mm256_andnot_pd(touches, apart / (closing + _mm256_sqrt_pd(discriminant)));
    return _mm256_blendv_pd(splat(INFINITY), start + wait, meets);
}

AVX2 static inline f64x4 min_of_lanes(f64x4 values) {
    values = _mm256_min_pd(values, _mm256_permute2f128_pd(values, values, 1));
    return _mm256_min_pd(values, _mm256_permute_pd(values, 5));
}

/* Each lane keeps the earliest collision that it has seen. An exact tie is left to the scalar code.
 * Ties are rare, except for a ball at rest, whose infinite time ties with every miss, and for a
 * ball that has a neighbour listed twice. */
typedef struct {
    f64x4 times, ids, ties;
} MinLanes;

AVX2 static inline void update_lanes(MinLanes *lanes, const Disk *disks, const Disk *disk,
                                     const uint32_t *ids, bool just_hit) {
    f64x4 t = pair_times(disk, load_disks(disks, ids), just_hit);
    f64x4 wide = _mm256_castsi256_pd(_mm256_cvtepu32_epi64(_mm_loadu_si128((const void *)ids)));
    lanes->ties = _mm256_or_pd(lanes->ties, _mm256_cmp_pd(t, lanes->times, _CMP_EQ_OQ));
    lanes->ids = _mm256_blendv_pd(lanes->ids, wide, _mm256_cmp_pd(t, lanes->times, _CMP_LT_OQ));
    lanes->times = _mm256_min_pd(lanes->times, t);
}

AVX2 static inline Event reduce_lanes(MinLanes lanes, const Disk *disks, Neighbours near,
                                      Event first) {
    f64x4 earliest = min_of_lanes(lanes.times);
    unsigned lowest =
        (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(lanes.times, earliest, _CMP_EQ_OQ));
    uint32_t wins = -(uint32_t)(earliest[0] < first.t);
    if (__builtin_expect((_mm256_movemask_pd(lanes.ties) | (lowest & (lowest - 1) & wins)) != 0,
                         false))
        return first_event_scalar(disks, near, first);
    return (Event){earliest[0], first.ball,
                   (uint32_t)_mm256_castpd_si256(lanes.ids)[__builtin_ctz(lowest)]};
}

AVX2 static inline MinLanes start_lanes(Event first) {
    return (MinLanes){splat(first.t), _mm256_castsi256_pd(_mm256_set1_epi64x(first.other)),
                      splat(0)};
}

AVX2 static inline Event first_event_simd(const Disk *disks, Neighbours near, Event first) {
    MinLanes lanes = start_lanes(first);
    for (uint32_t i = 0; i < near.count; i += 4)
        update_lanes(&lanes, disks, &disks[first.ball], near.ids + i, false);
    return reduce_lanes(lanes, disks, near, first);
}

/* Four ids from `index` on. Past the end of the list, these are the list's padding. */
static inline const uint32_t *four_from(Neighbours near, uint32_t index) {
    return near.ids + (index < near.count ? index : near.count);
}

/* Does the same for both balls of the latest collision at once. */
AVX2 static inline void first_events_after_collision(const Disk *disks, const Neighbours near[2],
                                                     Event first[2]) {
    MinLanes a = start_lanes(first[0]), b = start_lanes(first[1]);
    uint32_t longest = near[0].count > near[1].count ? near[0].count : near[1].count;
    for (uint32_t i = 0; i < longest; i += 4) {
        update_lanes(&a, disks, &disks[first[0].ball], four_from(near[0], i), true);
        update_lanes(&b, disks, &disks[first[1].ball], four_from(near[1], i), true);
    }
    first[0] = reduce_lanes(a, disks, near[0], first[0]);
    first[1] = reduce_lanes(b, disks, near[1], first[1]);
}
#endif
