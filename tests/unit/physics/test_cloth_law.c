/* The law of cloth against closed forms, and its table against the regulations. */
#include "support/check.h"

#include "base/memory.h"
#include "laws/cloth_dynamics.h"
#include "physics/portable_math.h"
#include "pool.h"

#define R POOL_RADIUS
#define INCH 0.0254
#define DEGREE (M_PI / 180)

typedef struct {
    BallSample balls[2];
    SpinSample spins[2];
} Moment;

static Moment moment_at(const Pool *pool, double t) {
    Moment moment;
    World *world = pool_start(pool);
    world_advance(world, (WorldGoal){t, WORLD_NO_LIMIT, WORLD_NO_LIMIT});
    world_sample(world, t, moment.balls);
    world_sample_spins(world, t, moment.spins);
    world_destroy(world);
    return moment;
}

static double heading(BallSample ball) { return atan2(ball.vy, ball.vx) / DEGREE; }

TEST(a_ball_hit_without_spin_rolls_at_five_sevenths_of_its_speed) {
    Pool pool = pool_table(0);
    pool_shoot(&pool, pool_add(&pool, 0.2, 0.6), 0.5, 0, 0, 0);
    double slide = 2 * 0.5 / (7 * 0.2 * GRAVITY), speed = 0.5 * 5 / 7;
    Moment rolling = moment_at(&pool, slide);
    assert_near(rolling.balls[0].vx, speed, 1e-14);
    assert_near(rolling.spins[0].spin.wy * R, speed, 1e-14);
    assert_near(moment_at(&pool, 10).balls[0].x,
                0.2 + (0.5 + speed) / 2 * slide + speed * speed / (2 * 0.01 * GRAVITY), 1e-14);
}

TEST(side_spin_dies_at_a_steady_rate) {
    Pool pool = pool_table(0);
    pool.spins[pool_add(&pool, 1, 0.6)].wz = -30;
    assert_near(moment_at(&pool, 2).spins[0].spin.wz, -30 + 2 * 10.9, 1e-13);
    assert_exactly(moment_at(&pool, 3).spins[0].spin.wz, 0);
}

/* The cue ball touches the other already, and covers `fullness` of it. */
static Pool cut_shot(double fullness, double follow) {
    Pool pool = pool_table(0);
    pool.restitution = 1;
    pool.cloth.ball_friction = 0;
    double sine = 1 - fullness;
    pool_shoot(&pool, pool_add(&pool, 0.5, 0.6), 1, 0, follow, 0);
    pool_add(&pool, 0.5 + 2 * R * sqrt(1 - sine * sine), 0.6 - 2 * R * sine);
    return pool;
}

TEST(a_stun_shot_parts_the_balls_at_a_right_angle) {
    for (int tenths = 1; tenths < 10; tenths++) {
        Pool pool = cut_shot(tenths / 10.0, 0);
        Moment after = moment_at(&pool, 0.3);
        assert_near(heading(after.balls[0]) - heading(after.balls[1]), 90, 1e-9);
    }
}

TEST(a_rolling_cue_ball_is_deflected_by_the_natural_angles) {
    static const double ANGLES[] = {27.27, 33.67, 27.63};
    for (size_t i = 0; i < COUNT_OF(ANGLES); i++) {
        Pool pool = cut_shot((double)(i + 1) / 4, 1);
        assert_near(heading(moment_at(&pool, 0.3).balls[0]), ANGLES[i], 0.005);
    }
}

TEST(friction_between_balls_throws_the_object_ball) {
    Pool pool = cut_shot(0.5, 0);
    assert_near(heading(moment_at(&pool, 0.1).balls[1]), -30, 1e-9);
    pool.cloth.ball_friction = 0.03;
    assert_near(heading(moment_at(&pool, 1e-6).balls[1]), -30 + atan(0.03) / DEGREE, 1e-4);
    pool.cloth.ball_friction = -1;
    double fitted = 0.009951 + 0.108 * exp(-1.088 * 0.5);
    assert_near(heading(moment_at(&pool, 1e-6).balls[1]), -30 + atan(fitted) / DEGREE, 1e-4);
}

TEST(a_smooth_cushion_pushes_along_its_tilted_normal) {
    Pool pool = pool_table(0);
    pool.cloth.wall_friction = 0;
    pool_shoot(&pool, pool_add(&pool, R, 0.6), -1, 0, 0, 0);
    assert_near(moment_at(&pool, 0).balls[0].vx, -1 + 1.85 * (1 - 0.27 * 0.27), 1e-14);
}

static double angle_between(const Cushion *a, const Cushion *b) {
    return 180 - acos(a->normal.x * b->normal.x + a->normal.y * b->normal.y) / DEGREE;
}

TEST(pockets_have_the_regulation_mouths_jaws_and_shelves) {
    Outline outline = outline_make(POOL_WIDTH, POOL_HEIGHT, true, R);
    assert_int_equal(outline.pocket_count, 6);
    for (size_t k = 0; k < 6; k++) {
        bool side = k % 3 == 1;
        const Cushion *before = &outline.cushions[3 * ((k + 5) % 6)],
                      *after = &outline.cushions[3 * k];
        Vec2 a = before[1].to, b = after[1].from;
        assert_near(hypot(a.x - b.x, a.y - b.y) / INCH, side ? 5 : 4.5, 1e-12);
        assert_near(angle_between(&before[1], &before[2]), side ? 104 : 142, 1e-10);
        assert_near(angle_between(&after[0], &after[1]), side ? 104 : 142, 1e-10);
        Pocket hole = outline.pockets[k];
        double shelf =
            hypot(hole.centre.x - (a.x + b.x) / 2, hole.centre.y - (a.y + b.y) / 2) - hole.radius;
        assert_near(shelf / INCH, side ? 0.25 : 1.75, 1e-12);
        /* So no ball, however small, gets past. */
        Vec2 backs[] = {before[2].to, after[0].from};
        for (size_t i = 0; i < COUNT_OF(backs); i++)
            assert_true(hypot(backs[i].x - hole.centre.x, backs[i].y - hole.centre.y) <
                        hole.radius);
    }
}

TEST(a_table_without_pockets_has_four_cushions) {
    Outline outline = outline_make(2, 1, false, R);
    assert_int_equal(outline.pocket_count, 0);
    assert_int_equal(outline.cushion_count, 4);
}

TEST(exp_minus_agrees_with_the_c_library) {
    for (int i = 0; i < 7000; i++) {
        double x = i * i / 70000.0;
        assert_near(exp_minus(x) / exp(-x), 1, 1e-15 * (1 + x / 4));
    }
    assert_exactly(exp_minus(0), 1);
    assert_exactly(exp_minus(INFINITY), 0);
}

TEST(direction_of_agrees_with_the_c_library) {
    for (int i = -5000; i <= 5000; i++) {
        double degrees = i * 0.173;
        long double angle = degrees * acosl(-1) / 180;
        assert_near(direction_of(degrees).x, (double)cosl(angle), 1e-15);
        assert_near(direction_of(degrees).y, (double)sinl(angle), 1e-15);
    }
    for (int quarters = -8; quarters <= 8; quarters++) {
        assert_exactly(direction_of(90 * quarters).x, round(cos(quarters * M_PI / 2)));
        assert_exactly(direction_of(90 * quarters).y, round(sin(quarters * M_PI / 2)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_hit_without_spin_rolls_at_five_sevenths_of_its_speed),
        cmocka_unit_test(side_spin_dies_at_a_steady_rate),
        cmocka_unit_test(a_stun_shot_parts_the_balls_at_a_right_angle),
        cmocka_unit_test(a_rolling_cue_ball_is_deflected_by_the_natural_angles),
        cmocka_unit_test(friction_between_balls_throws_the_object_ball),
        cmocka_unit_test(a_smooth_cushion_pushes_along_its_tilted_normal),
        cmocka_unit_test(pockets_have_the_regulation_mouths_jaws_and_shelves),
        cmocka_unit_test(a_table_without_pockets_has_four_cushions),
        cmocka_unit_test(exp_minus_agrees_with_the_c_library),
        cmocka_unit_test(direction_of_agrees_with_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
