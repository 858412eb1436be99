/* Hashes that every compiler, optimisation level and later release must give. If one changes, old
 * recordings no longer replay: that needs a new version of the physics, not a new number here. */
#include "support/check.h"

#include <inttypes.h>
#include <stdio.h>

#include "experiment.h"
#include "pool.h"

static void check_hash(Trial trial, double t, const char *expected) {
    assert_int_equal(trial_run(&trial, t), WORLD_REACHED);
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, trial_hash(&trial));
    trial_free(&trial);
    assert_string_equal(hash, expected);
}

TEST(the_hash_is_fnv_1a_with_minus_zero_as_zero) {
    BallSample sample = {1.5, -2, -0.0, 0.1};
    assert_int_equal(sample_hash(&sample, NULL, 1), UINT64_C(0x0aec7cc181c7998d));
}

TEST(a_scattered_gas) { check_hash(trial_gas(500, 0.3, 1), 20, "9a98382be0041c72"); }

TEST(a_gas_from_a_lattice) { check_hash(trial_gas(200, 0.7, 2), 5, "0d2acadfa16cf94f"); }

TEST(many_moves_of_the_origin) { check_hash(trial_gas(5, 0.1, 3), 20000, "3e879a90d0491045"); }

TEST(mixed_sizes_that_lose_energy) {
    Trial trial = trial_box(20, 12, 4);
    trial.def.box.restitution = 0.2;
    trial.def.box.wall_restitution = 0.8;
    trial_scatter(&trial, 1, 4, 50, 1);
    trial_scatter(&trial, 100, 0.4, 1, 1);
    trial_scatter(&trial, 100, 0.1, 0.2, 3);
    check_hash(trial, 20, "b45f9c7d2d9d5825");
}

/* Returns the run's totals, from which a test can show that it reached the rules that it pins. */
static WorldStats check_experiment(Trial trial, double t, PistonMode mode, const char *expected) {
    WorldStats stats = experiment_run(&trial, t, 1000000);
    assert_int_equal(world_piston(trial.world, t).mode, mode);
    check_hash(trial, t, expected);
    return stats;
}

TEST(a_stroke_among_obstacles_with_gravity_and_thermal_walls) {
    Trial trial = experiment_with_everything(true);
    trial.def.experiment.stroke = (Stroke){.start = 5, .width = 8, .speed = 0.05};
    WorldStats stats = check_experiment(trial, 60, PISTON_MOVING, "b26a33d414473fae");
    assert_true(stats.piston_work > 0 && stats.wall_heat > 0 && stats.obstacle_impulse > 0);
}

TEST(a_seam_among_obstacles_with_gravity_and_thermal_walls) {
    Trial trial = experiment_with_everything(true);
    trial.def.experiment.periodic_x = true;
    WorldStats stats = check_experiment(trial, 200, PISTON_STILL, "5b895b56ca13b94d");
    assert_true(stats.crossings > 0 && stats.wall_heat > 0 && stats.obstacle_impulse > 0);
}

TEST(obstacles_in_a_box_with_all_sides_joined) {
    Trial trial = experiment_with_everything(false);
    trial.def.experiment.gravity = 0;
    trial.def.experiment.periodic_x = trial.def.experiment.periodic_y = true;
    WorldStats stats = check_experiment(trial, 500, PISTON_STILL, "51cfe0f7a17f31f1");
    assert_true(stats.crossings > 0 && stats.wall_impulse == 0 && stats.obstacle_impulse > 0);
}

TEST(balls_that_settle_on_the_floor_and_in_a_bowl) {
    Trial trial = experiment_with_everything(false);
    trial.def.box.restitution = trial.def.box.wall_restitution = 0.3;
    assert_true(check_experiment(trial, 25, PISTON_STILL, "88f78dafc81c44e8").safeguards > 0);
}

TEST(balls_that_start_at_rest_on_a_peg_and_slide_round_a_ring) {
    Trial trial = experiment_box(10, 10, 1);
    trial.def.box.wall_restitution = 0.5;
    experiment_add_peg(&trial, 1, 1, 0.5);
    experiment_add_arc(&trial, 6, 6, 3, 0, 360);
    trial_add(&trial, (BallDef){1, 1.75, 0, 0, 0.25, 1});
    trial_add(&trial, (BallDef){6, 3.25, 5, 0, 0.25, 1});
    assert_true(check_experiment(trial, 20, PISTON_STILL, "6306e868442f267b").safeguards > 0);
}

TEST(a_piston_that_stalls) {
    Trial trial = trial_gas(30, 0.3, 5);
    trial.def.law = &DISKS_LAW_2;
    trial.def.experiment.stroke = (Stroke){.width = 1, .speed = 1};
    assert_true(check_experiment(trial, 6, PISTON_STALLED, "f003c840609ae78a").piston_work > 0);
}

static void check_shot(Pool pool, double t, const char *expected) {
    World *world = pool_start(&pool);
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, pool_hash_at(world, pool.count, t));
    world_destroy(world);
    assert_string_equal(hash, expected);
}

TEST(a_break_in_motion) { check_shot(pool_break(1, 1e-4, 11), 1, "d301793f35f33e50"); }

TEST(a_frozen_break_at_rest) { check_shot(pool_break(2, 0, 12), 60, "141a2f5e64438d26"); }

TEST(mixed_sizes_on_cloth) { check_shot(pool_mixed(3), 3, "1a0af8eb6ae98542"); }

TEST(a_ball_pressed_against_another_and_a_cushion) {
    Pool pool = pool_table(4);
    pool.spins[pool_add(&pool, 3 * POOL_RADIUS, 0.6)] = (Spin){.wx = 1, .wy = -100};
    pool_add(&pool, POOL_RADIUS, 0.6);
    check_shot(pool, 0.5, "1d495f4f9bf62b7c");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hash_is_fnv_1a_with_minus_zero_as_zero),
        cmocka_unit_test(a_scattered_gas),
        cmocka_unit_test(a_gas_from_a_lattice),
        cmocka_unit_test(many_moves_of_the_origin),
        cmocka_unit_test(mixed_sizes_that_lose_energy),
        cmocka_unit_test(a_stroke_among_obstacles_with_gravity_and_thermal_walls),
        cmocka_unit_test(a_seam_among_obstacles_with_gravity_and_thermal_walls),
        cmocka_unit_test(obstacles_in_a_box_with_all_sides_joined),
        cmocka_unit_test(balls_that_settle_on_the_floor_and_in_a_bowl),
        cmocka_unit_test(balls_that_start_at_rest_on_a_peg_and_slide_round_a_ring),
        cmocka_unit_test(a_piston_that_stalls),
        cmocka_unit_test(a_break_in_motion),
        cmocka_unit_test(a_frozen_break_at_rest),
        cmocka_unit_test(mixed_sizes_on_cloth),
        cmocka_unit_test(a_ball_pressed_against_another_and_a_cushion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
