/* Hashes that every compiler, optimisation level and later release must give. If one changes, old
 * recordings no longer replay: that needs a new version of the physics, not a new number here. */
#include "support/check.h"

#include <inttypes.h>
#include <stdio.h>

#include "pool.h"
#include "trial.h"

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
        cmocka_unit_test(a_break_in_motion),
        cmocka_unit_test(a_frozen_break_at_rest),
        cmocka_unit_test(mixed_sizes_on_cloth),
        cmocka_unit_test(a_ball_pressed_against_another_and_a_cushion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
