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
typedef __m256d Four;

/* Four disks, side by side. */
typedef struct {
    Four x, y, vx, vy, t, radius;
} Disks;

AVX2 static inline Four all(double value) { return _mm256_set1_pd(value); }
AVX2 static inline Four magnitude(Four value) { return _mm256_andnot_pd(all(-0.0), value); }

AVX2 static inline Disks load(const Disk *disks, const uint32_t *ids) {
    const Disk *a = &disks[ids[0]], *b = &disks[ids[1]], *c = &disks[ids[2]], *d = &disks[ids[3]];
    Four place_ac = _mm256_loadu2_m128d(&c->x, &a->x), place_bd = _mm256_loadu2_m128d(&d->x, &b->x);
    Four speed_ac = _mm256_loadu2_m128d(&c->vx, &a->vx),
         speed_bd = _mm256_loadu2_m128d(&d->vx, &b->vx);
    Four rest_ac = _mm256_loadu2_m128d(&c->t, &a->t), rest_bd = _mm256_loadu2_m128d(&d->t, &b->t);
    return (Disks){_mm256_unpacklo_pd(place_ac, place_bd), _mm256_unpackhi_pd(place_ac, place_bd),
                   _mm256_unpacklo_pd(speed_ac, speed_bd), _mm256_unpackhi_pd(speed_ac, speed_bd),
                   _mm256_unpacklo_pd(rest_ac, rest_bd),   _mm256_unpackhi_pd(rest_ac, rest_bd)};
}

/* disks_pair_time(), operation for operation, with choices in place of its branches. If `a` has
 * just been hit, no ball's time is later than its own, and it need not be moved. */
AVX2 static inline Four pair_times(const Disk *a, Disks b, bool just_hit) {
    Four zero = all(0), start = all(a->t), x = all(a->x), y = all(a->y);
    if (!just_hit) {
        start = _mm256_max_pd(all(max_d(a->t, 0)), b.t);
        x += a->vx * (start - a->t);
        y += a->vy * (start - a->t);
    }
    Four dx = (b.x + b.vx * (start - b.t)) - x, dy = (b.y + b.vy * (start - b.t)) - y;
    Four dvx = b.vx - a->vx, dvy = b.vy - a->vy;

    Four closing = -(dx * dvx + dy * dvy);
    Four noise = 0x1p-48 * (magnitude(dx) + magnitude(dy)) *
                 (disks_speed(a) + (magnitude(b.vx) + magnitude(b.vy)));
    Four approaches = _mm256_cmp_pd(closing, _mm256_max_pd(noise, all(0x1p-500)), _CMP_GT_OQ);

    Four reach = a->radius + b.radius, contact = reach * reach, across = dx * dvy - dy * dvx;
    Four apart = dx * dx + dy * dy - contact;
    Four discriminant = (dvx * dvx + dvy * dvy) * contact - across * across;
    Four touches = _mm256_cmp_pd(apart, zero, _CMP_LE_OQ);
    Four meets = _mm256_and_pd(
        approaches, _mm256_or_pd(touches, _mm256_cmp_pd(discriminant, zero, _CMP_GT_OQ)));
    Four wait = _mm256_andnot_pd(touches, apart / (closing + _mm256_sqrt_pd(discriminant)));
    return _mm256_blendv_pd(all(INFINITY), start + wait, meets);
}

AVX2 static inline Four least_of(Four values) {
    values = _mm256_min_pd(values, _mm256_permute2f128_pd(values, values, 1));
    return _mm256_min_pd(values, _mm256_permute_pd(values, 5));
}

/* Each lane keeps its soonest meeting. An exact tie is settled one by one. That is rare, but for a
 * ball at rest, whose "never" ties with every miss, or one that lists a neighbour twice. */
typedef struct {
    Four times, ids, ties;
} Race;

AVX2 static inline void enter(Race *race, const Disk *disks, const Disk *disk, const uint32_t *ids,
                              bool just_hit) {
    Four t = pair_times(disk, load(disks, ids), just_hit);
    Four wide = _mm256_castsi256_pd(_mm256_cvtepu32_epi64(_mm_loadu_si128((const void *)ids)));
    race->ties = _mm256_or_pd(race->ties, _mm256_cmp_pd(t, race->times, _CMP_EQ_OQ));
    race->ids = _mm256_blendv_pd(race->ids, wide, _mm256_cmp_pd(t, race->times, _CMP_LT_OQ));
    race->times = _mm256_min_pd(race->times, t);
}

AVX2 static inline Event winner(Race race, const Disk *disks, Neighbours near, Event first) {
    Four least = least_of(race.times);
    unsigned lanes = (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(race.times, least, _CMP_EQ_OQ));
    uint32_t wins = -(uint32_t)(least[0] < first.t);
    if (__builtin_expect((_mm256_movemask_pd(race.ties) | (lanes & (lanes - 1) & wins)) != 0,
                         false))
        return pairs_first(disks, near, first);
    return (Event){least[0], first.ball,
                   (uint32_t)_mm256_castpd_si256(race.ids)[__builtin_ctz(lanes)]};
}

AVX2 static inline Race race_against(Event first) {
    return (Race){all(first.t), _mm256_castsi256_pd(_mm256_set1_epi64x(first.other)), all(0)};
}

AVX2 static inline Event pairs_first_by_fours(const Disk *disks, Neighbours near, Event first) {
    Race race = race_against(first);
    for (uint32_t i = 0; i < near.count; i += 4)
        enter(&race, disks, &disks[first.ball], near.ids + i, false);
    return winner(race, disks, near, first);
}

/* Past the end of the list, its padding. */
static inline const uint32_t *four_from(Neighbours near, uint32_t index) {
    return near.ids + (index < near.count ? index : near.count);
}

/* For both balls of the latest impact. */
AVX2 static inline void pairs_first_after_impact(const Disk *disks, const Neighbours near[2],
                                                 Event first[2]) {
    Race a = race_against(first[0]), b = race_against(first[1]);
    uint32_t most = near[0].count > near[1].count ? near[0].count : near[1].count;
    for (uint32_t i = 0; i < most; i += 4) {
        enter(&a, disks, &disks[first[0].ball], four_from(near[0], i), true);
        enter(&b, disks, &disks[first[1].ball], four_from(near[1], i), true);
    }
    first[0] = winner(a, disks, near[0], first[0]);
    first[1] = winner(b, disks, near[1], first[1]);
}
#endif
