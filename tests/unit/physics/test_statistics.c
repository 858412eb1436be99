/* Known results for hard disks. */
#include "support/check.h"

#include "trial.h"

static void check_figure(const char *name, double actual, double expected, double share) {
    print_message("%s: %.5g, expected %.5g\n", name, actual, expected);
    assert_near(actual, expected, share * expected);
}

/* Collisions per ball and time, over `span` after a `start` that lets the placement relax. */
static double collision_rate(Trial *trial, double start, double span) {
    trial_run(trial, start);
    uint64_t before = world_stats(trial->world).collisions;
    trial_run(trial, start + span);
    return 2.0 * (double)(world_stats(trial->world).collisions - before) / trial->def.count / span;
}

/* From the equation of state of Kolafa and Rottner. Walls add about 1%. */
TEST(collision_rates_are_those_of_the_bulk) {
    const double covers[] = {0.1, 0.3, 0.5}, rates[] = {0.53292, 2.39952, 7.01031};
    for (int i = 0; i < 3; i++) {
        Trial trial = trial_gas(10000, covers[i], 1);
        double rate = collision_rate(&trial, 15 / rates[i], 40 / rates[i]);
        check_figure("collision rate", rate, rates[i], 0.02);
        trial_free(&trial);
    }
}

TEST(four_disks_press_on_the_walls_as_they_should) {
    const double end = 40000;
    Trial trial = trial_box(1, 1, 1);
    trial_scatter(&trial, 4, 0.15, 1, 1);
    trial_run(&trial, end);
    WorldStats stats = world_stats(trial.world);
    double pressure = stats.wall_impulse / end / 4;
    check_figure("pressure", pressure / (trial_energy(&trial) / 4), 10.797, 0.005);
    check_figure("collisions per wall hit", (double)stats.collisions / (double)stats.wall_hits,
                 0.7766, 0.01);
    trial_free(&trial);
}

TEST(an_inelastic_gas_cools_by_haffs_law) {
    const double restitution = 0.95, rate = 0.53292, start = 10;
    Trial trial = trial_gas(10000, 0.1, 1);
    trial_run(&trial, start);
    double energy = trial_energy(&trial);
    world_set_restitution(trial.world, restitution, 1);
    for (int t = 25; t <= 100; t *= 2) {
        trial_run(&trial, start + t);
        double root = 1 + (1 - restitution * restitution) * rate * t / 4;
        check_figure("temperature", trial_energy(&trial) / energy, 1 / (root * root), 0.03);
    }
    trial_free(&trial);
}

TEST(a_touching_row_passes_on_what_restitution_leaves) {
    Trial trial = trial_box(2, 1, 1);
    trial.def.box.restitution = 0.9;
    trial_add(&trial, (BallDef){0.5, 0.5, 1, 0, 0.05, 1});
    for (int i = 0; i < 4; i++) trial_add(&trial, (BallDef){1 + 0.1 * i, 0.5, 0, 0, 0.05, 1});
    trial_run(&trial, 0.7);
    assert_near(trial.samples[4].vx, 0.95 * 0.95 * 0.95 * 0.95, 1e-12);
    trial_free(&trial);
}

TEST(gaussians_have_the_normal_moments) {
    enum { DRAWS = 400000 };
    Random random = random_seeded(1);
    double mean = 0, second = 0, fourth = 0;
    for (int i = 0; i < DRAWS; i++) {
        double x = random_gaussian(&random);
        mean += x / DRAWS;
        second += x * x / DRAWS;
        fourth += x * x * x * x / DRAWS;
    }
    assert_near(mean, 0, 0.005);
    assert_near(second, 1, 0.01);
    assert_near(fourth, 3, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collision_rates_are_those_of_the_bulk),
        cmocka_unit_test(four_disks_press_on_the_walls_as_they_should),
        cmocka_unit_test(an_inelastic_gas_cools_by_haffs_law),
        cmocka_unit_test(a_touching_row_passes_on_what_restitution_leaves),
        cmocka_unit_test(gaussians_have_the_normal_moments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
