/* The first of several balls that one meets, under the law of disks: one by one, or four at a time
 * with the same bits. Each returns `first`, an event of `first.ball`, or a meeting with one of
 * `near` that comes before it. Only x86-64 has the second way, and there defines HAS_VECTORS. */
#pragma once

#include "physics/grid.h"

static inline Event pairs_first(const Disk *disks, Neighbours near, Event first) {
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

/* Four disks, side by side. */
typedef struct {
    f64x4 x, y, vx, vy, t, radius;
} Disks;

AVX2 static inline f64x4 all(double value) { return _mm256_set1_pd(value); }
AVX2 static inline f64x4 magnitude(f64x4 value) { return _mm256_andnot_pd(all(-0.0), value); }

AVX2 static inline Disks load(const Disk *disks, const uint32_t *ids) {
    const Disk *a = &disks[ids[0]], *b = &disks[ids[1]], *c = &disks[ids[2]], *d = &disks[ids[3]];
    f64x4 place_ac = _mm256_loadu2_m128d(&c->x, &a->x),
          place_bd = _mm256_loadu2_m128d(&d->x, &b->x);
    f64x4 speed_ac = _mm256_loadu2_m128d(&c->vx, &a->vx),
          speed_bd = _mm256_loadu2_m128d(&d->vx, &b->vx);
    f64x4 rest_ac = _mm256_loadu2_m128d(&c->t, &a->t), rest_bd = _mm256_loadu2_m128d(&d->t, &b->t);
    return (Disks){_mm256_unpacklo_pd(place_ac, place_bd), _mm256_unpackhi_pd(place_ac, place_bd),
                   _mm256_unpacklo_pd(speed_ac, speed_bd), _mm256_unpackhi_pd(speed_ac, speed_bd),
                   _mm256_unpacklo_pd(rest_ac, rest_bd),   _mm256_unpackhi_pd(rest_ac, rest_bd)};
}

/* disks_pair_time(), operation for operation, with choices in place of its branches. If `a` has
 * just been hit, no ball's time is later than its own, and it need not be moved. */
AVX2 static inline f64x4 pair_times(const Disk *a, Disks b, bool just_hit) {
    f64x4 zero = all(0), start = all(a->t), x = all(a->x), y = all(a->y);
    if (!just_hit) {
        start = _mm256_max_pd(all(max_d(a->t, 0)), b.t);
        x += a->vx * (start - a->t);
        y += a->vy * (start - a->t);
    }
    f64x4 dx = (b.x + b.vx * (start - b.t)) - x, dy = (b.y + b.vy * (start - b.t)) - y;
    f64x4 dvx = b.vx - a->vx, dvy = b.vy - a->vy;

    f64x4 closing = -(dx * dvx + dy * dvy);
    f64x4 noise = 0x1p-48 * (magnitude(dx) + magnitude(dy)) *
                  (disk_speed(a) + (magnitude(b.vx) + magnitude(b.vy)));
    f64x4 approaches = _mm256_cmp_pd(closing, _mm256_max_pd(noise, all(0x1p-500)), _CMP_GT_OQ);

    f64x4 reach = a->radius + b.radius, contact = reach * reach, across = dx * dvy - dy * dvx;
    f64x4 apart = dx * dx + dy * dy - contact;
    f64x4 discriminant = (dvx * dvx + dvy * dvy) * contact - across * across;
    f64x4 touches = _mm256_cmp_pd(apart, zero, _CMP_LE_OQ);
    f64x4 meets = _mm256_and_pd(
        approaches, _mm256_or_pd(touches, _mm256_cmp_pd(discriminant, zero, _CMP_GT_OQ)));
    f64x4 wait = _mm256_andnot_pd(touches, apart / (closing + _mm256_sqrt_pd(discriminant)));
    return _mm256_blendv_pd(all(INFINITY), start + wait, meets);
}

AVX2 static inline f64x4 least_of(f64x4 values) {
    values = _mm256_min_pd(values, _mm256_permute2f128_pd(values, values, 1));
    return _mm256_min_pd(values, _mm256_permute_pd(values, 5));
}

/* Each lane keeps its soonest meeting. An exact tie is settled one by one. That is rare, but for a
 * ball at rest, whose "never" ties with every miss, or one that lists a neighbour twice. */
typedef struct {
    f64x4 times, ids, ties;
} MinLanes;

AVX2 static inline void enter(MinLanes *lanes, const Disk *disks, const Disk *disk,
                              const uint32_t *ids, bool just_hit) {
    f64x4 t = pair_times(disk, load(disks, ids), just_hit);
    f64x4 wide = _mm256_castsi256_pd(_mm256_cvtepu32_epi64(_mm_loadu_si128((const void *)ids)));
    lanes->ties = _mm256_or_pd(lanes->ties, _mm256_cmp_pd(t, lanes->times, _CMP_EQ_OQ));
    lanes->ids = _mm256_blendv_pd(lanes->ids, wide, _mm256_cmp_pd(t, lanes->times, _CMP_LT_OQ));
    lanes->times = _mm256_min_pd(lanes->times, t);
}

AVX2 static inline Event winner(MinLanes lanes, const Disk *disks, Neighbours near, Event first) {
    f64x4 least = least_of(lanes.times);
    unsigned lowest = (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(lanes.times, least, _CMP_EQ_OQ));
    uint32_t wins = -(uint32_t)(least[0] < first.t);
    if (__builtin_expect((_mm256_movemask_pd(lanes.ties) | (lowest & (lowest - 1) & wins)) != 0,
                         false))
        return pairs_first(disks, near, first);
    return (Event){least[0], first.ball,
                   (uint32_t)_mm256_castpd_si256(lanes.ids)[__builtin_ctz(lowest)]};
}

AVX2 static inline MinLanes race_against(Event first) {
    return (MinLanes){all(first.t), _mm256_castsi256_pd(_mm256_set1_epi64x(first.other)), all(0)};
}

AVX2 static inline Event pairs_first_by_fours(const Disk *disks, Neighbours near, Event first) {
    MinLanes lanes = race_against(first);
    for (uint32_t i = 0; i < near.count; i += 4)
        enter(&lanes, disks, &disks[first.ball], near.ids + i, false);
    return winner(lanes, disks, near, first);
}

/* Past the end of the list, its padding. */
static inline const uint32_t *four_from(Neighbours near, uint32_t index) {
    return near.ids + (index < near.count ? index : near.count);
}

/* For both balls of the latest impact. */
AVX2 static inline void pairs_first_after_impact(const Disk *disks, const Neighbours near[2],
                                                 Event first[2]) {
    MinLanes a = race_against(first[0]), b = race_against(first[1]);
    uint32_t most = near[0].count > near[1].count ? near[0].count : near[1].count;
    for (uint32_t i = 0; i < most; i += 4) {
        enter(&a, disks, &disks[first[0].ball], four_from(near[0], i), true);
        enter(&b, disks, &disks[first[1].ball], four_from(near[1], i), true);
    }
    first[0] = winner(a, disks, near[0], first[0]);
    first[1] = winner(b, disks, near[1], first[1]);
}
#endif
