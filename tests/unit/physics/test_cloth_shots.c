/* Hard shots. Each comes to rest, and in none does energy rise, a ball overlap or a ball escape. */
#include "support/check.h"

#include "audit.h"
#include "base/memory.h"
#include "laws/outline.h"

#define R POOL_RADIUS
enum { MAX_EVENTS = 1000000 };

typedef Pool MakeShot(uint64_t seed);

/* Gives the totals of `seeds` shots; 25 times as many in a long run. */
static WorldStats sweep(MakeShot *shot, uint64_t seeds, bool must_rest) {
    Audit worst = {0};
    uint64_t max_events = 0;
    if (testing_long()) seeds *= 25;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        Pool pool = shot(seed);
        Audit audit = audit_shot(&pool, must_rest ? MAX_EVENTS : 2000);
        if ((must_rest && !audit.rested) || audit.escaped || audit.rise > 1e-12 ||
            audit.overlap > 1e-6) {
            fail_msg("seed %d: rested %d, escaped %d, rise %g, overlap %g R", (int)seed,
                     audit.rested, audit.escaped, audit.rise, audit.overlap);
        }
        worst.rise = fmax(worst.rise, audit.rise);
        worst.overlap = fmax(worst.overlap, audit.overlap);
        worst.stats.collisions += audit.stats.collisions;
        worst.stats.wall_hits += audit.stats.wall_hits;
        worst.stats.safeguards += audit.stats.safeguards;
        worst.stats.drops += audit.stats.drops;
        if (world_hits(audit.stats) > max_events) max_events = world_hits(audit.stats);
    }
    print_message("%d shots: rise %.2g, overlap %.2g R, at most %d events\n", (int)seeds,
                  worst.rise, worst.overlap, (int)max_events);
    return worst.stats;
}

TEST(breaks) { assert_true(sweep(pool_any_break, 400, true).drops > 0); }

static Pool pushed_row(uint64_t seed) {
    Pool pool = pool_table(seed);
    /* Every other row ends at the cushion. */
    double end = seed % 2 ? POOL_WIDTH - R : 1.5;
    for (int i = 1 + (int)(seed / 2 % 6); i >= 0; i--) pool_add(&pool, end - 2 * R * i, 0.6);
    pool.balls[0].vx = seed % 3 ? pool_between(&pool, 0, 0.3) : 0;
    pool.spins[0].wy = pool_between(&pool, 10, 150);
    return pool;
}

TEST(topspin_pushing_a_frozen_row) { assert_true(sweep(pushed_row, 12, true).safeguards > 0); }

static Pool spun_into_cushion(uint64_t seed) {
    Pool pool = pool_table(seed);
    pool_add(&pool, pool_between(&pool, 0.2, 1.1), R + (seed % 2 ? 0 : 1e-4));
    pool.spins[0].wx = pool_between(&pool, 10, 300);
    pool.spins[0].wy = seed % 3 ? pool_between(&pool, -200, 200) : 0;
    pool.spins[0].wz = seed % 5 ? pool_between(&pool, -100, 100) : 0;
    return pool;
}

TEST(a_ball_spun_into_a_cushion) { assert_true(sweep(spun_into_cushion, 30, true).safeguards > 0); }

static Pool along_cushion(uint64_t seed) {
    static const double GAPS[] = {0, 1e-12, 1e-9, 1e-6};
    Pool pool = pool_table(seed);
    pool_add(&pool, pool_between(&pool, 0.8, 1.2), R + GAPS[seed % 4]);
    double speed = pool_between(&pool, 0.4, 4);
    double slant = seed % 3 ? pow(10, pool_between(&pool, -14, -2)) : 0;
    pool_shoot(&pool, 0, speed, -slant * speed, 1, 0);
    return pool;
}

TEST(a_ball_rolled_along_a_cushion_past_the_side_pocket) {
    assert_true(sweep(along_cushion, 240, true).drops > 0);
}

/* It reaches the cushion's line just before the far point, which it only brushes. */
static Pool brushing_the_point(uint64_t seed) {
    Pool pool = pool_table(seed);
    double point = POOL_WIDTH / 2 + 2.5 * 0.0254, slant = pow(10, pool_between(&pool, -8, -4));
    double short_by = pow(10, pool_between(&pool, -10, -4)), way = seed % 2 ? 1 : -1;
    pool_add(&pool, POOL_WIDTH / 2, R + slant * (point - short_by - POOL_WIDTH / 2));
    pool_shoot(&pool, 0, way, -slant, 1, 0);
    return pool;
}

TEST(a_ball_that_brushes_a_point_meets_the_rail_behind_it) {
    assert_true(sweep(brushing_the_point, 200, true).wall_hits > 0);
}

static Pool at_the_jaws(uint64_t seed) {
    Pool pool = pool_table(seed);
    Outline outline = outline_make(POOL_WIDTH, POOL_HEIGHT, true, R);
    Vec2 point = outline.cushions[3 * (seed % 6) + seed / 6 % 2].to;
    for (int i = 0; i < 3; i++) {
        uint32_t id = pool_add(&pool, pool_between(&pool, 0.1, 2.4), 0.3 + 0.3 * i);
        double dx = point.x + pool_between(&pool, -2 * R, 2 * R) - pool.balls[id].x;
        double dy = point.y + pool_between(&pool, -2 * R, 2 * R) - pool.balls[id].y;
        double scale = pool_between(&pool, 0.5, 8) / hypot(dx, dy);
        pool_shoot(&pool, id, dx * scale, dy * scale, pool_between(&pool, -1, 1.25), i - 1);
    }
    return pool;
}

TEST(rattles_in_the_jaws) { assert_true(sweep(at_the_jaws, 240, true).drops > 0); }

static Pool wedged_row(uint64_t seed) {
    Pool pool = pool_table(seed);
    int count = 1 + (int)(seed % 5);
    pool.cloth.pockets = false;
    pool.width = 2 * R * count + (seed % 4 == 3 ? pow(10, pool_between(&pool, -12, -4)) : 0);
    if (seed % 2) pool.restitution = pool.wall_restitution = 1;
    for (int i = 0; i < count; i++) pool_add(&pool, R + 2 * R * i, 0.6);
    double across = seed % 7 < 4 ? 0 : pool_between(&pool, -1, 1);
    pool_shoot(&pool, 0, pool_between(&pool, 0.1, 5), across, (double)(seed % 3) - 1, 0);
    return pool;
}

TEST(a_row_wedged_from_cushion_to_cushion) {
    assert_true(sweep(wedged_row, 20, true).wall_hits > 0);
}

static Pool dead_break(uint64_t seed) {
    Pool pool = pool_any_break(seed);
    pool.restitution = 0;
    if (seed / 4 % 2) pool.wall_restitution = 0;
    return pool;
}

TEST(restitution_0) { assert_true(sweep(dead_break, 8, true).safeguards > 0); }

static Pool smooth_impacts(uint64_t seed) {
    Pool pool = pool_any_break(seed);
    pool.cloth.ball_friction = pool.cloth.wall_friction = 0;
    return pool;
}

TEST(no_friction_in_impacts) { assert_true(sweep(smooth_impacts, 20, true).collisions > 0); }

static Pool smooth_cloth(uint64_t seed) {
    Pool pool = seed & 32 ? smooth_impacts(seed) : pool_any_break(seed);
    if (seed & 4) pool.cloth.slide_friction = 0;
    if (seed & 8) pool.cloth.roll_friction = 0;
    if (seed & 16) pool.cloth.spin_decay = 0;
    return pool;
}

TEST(no_friction_on_the_cloth_though_it_need_not_rest) {
    assert_true(sweep(smooth_cloth, 64, false).collisions > 0);
}

TEST(mixed_radii_and_masses) { assert_true(sweep(pool_mixed, 20, true).drops > 0); }

static Pool far_from_pool(uint64_t seed) {
    Pool pool = seed % 2 ? pool_mixed(seed) : pool_any_break(seed / 2);
    double *frictions[] = {&pool.cloth.slide_friction, &pool.cloth.roll_friction,
                           &pool.cloth.wall_friction, &pool.cloth.ball_friction};
    for (size_t i = 0; i < COUNT_OF(frictions); i++)
        *frictions[i] = pow(10, pool_between(&pool, -2.5, 1));
    pool.restitution = fmin(pool_between(&pool, 0, 1.2), 1);
    pool.wall_restitution = fmin(pool_between(&pool, 0, 1.2), 1);
    for (uint32_t id = 0; id < pool.count; id++)
        pool.balls[id].mass *= pow(10, pool_between(&pool, -1, 1));
    return pool;
}

TEST(settings_far_from_a_pool_table) { assert_true(sweep(far_from_pool, 40, true).safeguards > 0); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(breaks),
        cmocka_unit_test(topspin_pushing_a_frozen_row),
        cmocka_unit_test(a_ball_spun_into_a_cushion),
        cmocka_unit_test(a_ball_rolled_along_a_cushion_past_the_side_pocket),
        cmocka_unit_test(a_ball_that_brushes_a_point_meets_the_rail_behind_it),
        cmocka_unit_test(rattles_in_the_jaws),
        cmocka_unit_test(a_row_wedged_from_cushion_to_cushion),
        cmocka_unit_test(restitution_0),
        cmocka_unit_test(no_friction_in_impacts),
        cmocka_unit_test(no_friction_on_the_cloth_though_it_need_not_rest),
        cmocka_unit_test(mixed_radii_and_masses),
        cmocka_unit_test(settings_far_from_a_pool_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
