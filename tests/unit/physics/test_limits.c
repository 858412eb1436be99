/* Scenes that could hang an engine, or break its arithmetic. */
#include "support/check.h"

#include "trial.h"

static WorldStatus advance(Trial *trial, double t, uint64_t work) {
    if (!trial->world) trial_start(trial);
    return world_advance(trial->world, (WorldGoal){t, WORLD_NO_LIMIT, work});
}

/* A block of touching balls that fills the table's width. */
static Trial wedged(int columns, int rows, double radius, double height) {
    Trial trial = trial_box(2 * radius * columns, height, 1);
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            double x = radius * (2 * column + 1), y = radius * (2 * row + 1);
            trial_add(&trial, (BallDef){x, y, 0, 0, radius, 1});
        }
    }
    trial.balls[0].vx = 1;
    return trial;
}

static void check_stuck(Trial *trial) {
    assert_int_equal(advance(trial, 100, 4000000), WORLD_STUCK);
    assert_int_equal(trial_run(trial, 100), WORLD_STUCK);
    assert_true(trial_overlap(trial) < 1e-9);
    uint64_t hash = trial_hash(trial), hits = trial_hits(trial);
    uint32_t ball = world_stuck_ball(trial->world);
    assert_true(ball < trial->def.count);

    trial_start(trial);
    while (advance(trial, 200, 77777) == WORLD_YIELDED) world_rebuild(trial->world);
    assert_int_equal(trial_run(trial, 300), WORLD_STUCK);
    assert_int_equal(trial_hits(trial), hits);
    assert_int_equal(trial_hash(trial), hash);
    assert_int_equal(world_stuck_ball(trial->world), ball);
    trial_free(trial);
}

TEST(an_exactly_wedged_row_is_stuck) {
    Trial trial = wedged(4, 1, 0.125, 1);
    trial.def.box.restitution = 0.9;
    check_stuck(&trial);
}

TEST(a_row_with_rounding_gaps_is_stuck) {
    Trial trial = wedged(10, 1, 0.05, 1);
    check_stuck(&trial);
}

TEST(a_row_that_is_struck_later_is_stuck) {
    Trial trial = wedged(10, 1, 0.05, 3);
    trial.balls[0].vx = 0;
    trial_add(&trial, (BallDef){0.47, 2, 0, -1, 0.05, 1});
    check_stuck(&trial);
}

TEST(a_wedged_lattice_is_stuck) {
    Trial trial = wedged(20, 20, 0.05, 2);
    for (uint32_t id = 0; id < 400; id++) {
        trial.balls[id].vx = random_gaussian(&trial.random);
        trial.balls[id].vy = random_gaussian(&trial.random);
    }
    check_stuck(&trial);
}

/* Galperin's billiard: the hits number pi times the root of the mass ratio. */
static Trial pi_scene(double mass, double light_x, double heavy_x) {
    Trial trial = trial_box(100, 10, 1);
    trial_add(&trial, (BallDef){light_x, 5, 0, 0, 0.25, 1});
    trial_add(&trial, (BallDef){heavy_x, 5, -1, 0, 1, mass});
    return trial;
}

static void check_pi(Trial trial, uint64_t hits) {
    assert_int_equal(trial_run(&trial, 16), WORLD_REACHED);
    assert_int_equal(trial_hits(&trial), hits);
    assert_int_equal(world_stats(trial.world).safeguards, 0);
    trial_free(&trial);
}

TEST(an_honest_burst_runs_its_course) { check_pi(pi_scene(1e10, 3, 6), 314159); }

TEST(so_does_a_longer_one_within_a_single_instant) { check_pi(pi_scene(1e11, 0.25, 1.5), 993458); }

TEST(a_burst_without_end_yields) {
    Trial trial = pi_scene(1e20, 3, 6);
    for (int call = 1; call <= 20; call++) {
        assert_int_equal(advance(&trial, 16, 10000), WORLD_YIELDED);
        assert_true(trial_hits(&trial) <= (uint64_t)call * 10000);
    }
    world_sample(trial.world, world_time(trial.world), trial.samples);
    assert_true(trial_overlap(&trial) < 1e-9);
    trial_free(&trial);
}

TEST(a_crowd_without_restitution_keeps_going) {
    for (int walls = 0; walls <= 1; walls++) {
        Trial trial = trial_gas(200, 0.6, 1);
        trial.def.box.restitution = 0;
        trial.def.box.wall_restitution = walls;
        assert_int_equal(advance(&trial, 30, 5000000), WORLD_REACHED);
        trial_run(&trial, 30);
        assert_true(world_stats(trial.world).safeguards > 0);
        assert_true(trial_overlap(&trial) < 1e-9 && trial_energy(&trial) < 10);
        trial_free(&trial);
    }
}

TEST(a_quiet_table_costs_nothing_however_long_the_step) {
    const double speeds[] = {0, 1e-300, 1e-9};
    for (int i = 0; i < 3; i++) {
        Trial trial = trial_box(10, 10, 1);
        trial_scatter(&trial, 10, 0.5, 1, speeds[i]);
        assert_int_equal(advance(&trial, 1e9, 100), WORLD_REACHED);
        trial_free(&trial);
    }
}

TEST(an_empty_table_advances) {
    Trial trial = trial_box(1, 1, 1);
    assert_int_equal(trial_run(&trial, 1e9), WORLD_REACHED);
    assert_int_equal(trial_hits(&trial), 0);
    trial_free(&trial);
}

TEST(a_lone_ball_on_a_vast_table_pays_only_for_its_hits) {
    Trial trial = trial_box(1e9, 1e9, 1);
    trial_add(&trial, (BallDef){5e8, 5e8, 1, 0, 1, 1});
    assert_int_equal(advance(&trial, 1e12, 3000), WORLD_REACHED);
    assert_int_equal(trial_hits(&trial), 1000);
    trial_free(&trial);
}

TEST(the_first_look_at_every_ball_can_be_interrupted) {
    Trial trial = trial_gas(10000, 0.3, 1);
    assert_int_equal(advance(&trial, 0, 100), WORLD_YIELDED);
    assert_exactly(world_time(trial.world), 0);
    trial_free(&trial);
}

TEST(units_change_nothing) {
    /* Powers of two scale every step of the arithmetic exactly. */
    const double scales[][3] = {{1, 1, 1},
                                {0x1p-29, 0x1p39, 0x1p-99},
                                {0x1p36, 0x1p-200, 0x1p99},
                                {0x1p36, 0x1p39, 0x1p99}};
    double first_x = 0;
    for (int i = 0; i < 4; i++) {
        double length = scales[i][0], speed = scales[i][1];
        Trial trial = trial_box(10 * length, 10 * length, 1);
        trial_scatter(&trial, 30, 0.5 * length, scales[i][2], speed);
        assert_int_equal(trial_run(&trial, 1000 * length / speed), WORLD_REACHED);
        if (i == 0) first_x = trial.samples[0].x;
        assert_exactly(trial.samples[0].x / length, first_x);
        trial_free(&trial);
    }
}

TEST(a_fast_ball_born_late_is_still_exact) {
    /* Each ball is so much lighter than the last that it leaves at twice the speed. */
    Trial trial = trial_box(100, 2, 1);
    trial_add(&trial, (BallDef){1, 1, 1e-12, 0, 0.5, 1e30});
    for (int i = 1; i <= 20; i++) {
        trial_add(&trial, (BallDef){2 + i, 1, 0, 0, 0.5, trial.balls[i - 1].mass / 1000});
    }
    for (int call = 0; call < 100; call++) {
        assert_int_equal(advance(&trial, 1e15, 1000), WORLD_YIELDED);
        trial_run(&trial, world_time(trial.world));
        assert_true(trial_overlap(&trial) < 1e-9);
    }
    trial_free(&trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exactly_wedged_row_is_stuck),
        cmocka_unit_test(a_row_with_rounding_gaps_is_stuck),
        cmocka_unit_test(a_row_that_is_struck_later_is_stuck),
        cmocka_unit_test(a_wedged_lattice_is_stuck),
        cmocka_unit_test(an_honest_burst_runs_its_course),
        cmocka_unit_test(so_does_a_longer_one_within_a_single_instant),
        cmocka_unit_test(a_burst_without_end_yields),
        cmocka_unit_test(a_crowd_without_restitution_keeps_going),
        cmocka_unit_test(a_quiet_table_costs_nothing_however_long_the_step),
        cmocka_unit_test(an_empty_table_advances),
        cmocka_unit_test(a_lone_ball_on_a_vast_table_pays_only_for_its_hits),
        cmocka_unit_test(the_first_look_at_every_ball_can_be_interrupted),
        cmocka_unit_test(units_change_nothing),
        cmocka_unit_test(a_fast_ball_born_late_is_still_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
