#include "support/check.h"
#include "trial.h"

/* Reaches `t` by way of `cuts` earlier goals, each in small rations of work. */
static WorldStatus run_in_cuts(Trial *trial, double from, double t, int cuts) {
    for (int cut = 1; cut <= cuts; cut++) {
        WorldGoal goal = {from + (t - from) * cut / (cuts + 1), WORLD_NO_LIMIT, 7};
        while (world_advance(trial->world, goal) == WORLD_YIELDED) {
        }
        if (cut % 5 == 0) world_rebuild(trial->world);
    }
    return trial_run(trial, t);
}

static void shoot(Trial *trial, double t, uint32_t id, double vx, double vy) {
    BallSample start = trial->samples[id];
    start.vx = vx;
    start.vy = vy;
    world_launch(trial->world, t, id, start, (Spin){0});
}

/* Shoots a random ball every `span` after `start`, and gives the last hash. Frees the trial. */
static uint64_t play(Trial trial, double start, double span, double speed, int cuts) {
    trial_start(&trial);
    assert_int_equal(run_in_cuts(&trial, 0, start, cuts), WORLD_REACHED);
    for (int shot = 0; shot < 4; shot++) {
        double t = start + shot * span, vx = speed * random_gaussian(&trial.random);
        uint64_t hits = trial_hits(&trial);
        shoot(&trial, t, random_below(&trial.random, trial.def.count), vx, speed);
        assert_int_equal(run_in_cuts(&trial, t, start + (shot + 1) * span, cuts), WORLD_REACHED);
        assert_true(trial_hits(&trial) > hits);
        assert_near(trial_overlap(&trial), 0, 1e-9);
    }
    uint64_t hash = trial_hash(&trial);
    trial_free(&trial);
    return hash;
}

static Trial few_balls(double speed, uint64_t seed) {
    Trial trial = trial_box(10, 10, seed);
    trial_scatter(&trial, 8, 0.5, 1, speed);
    return trial;
}

TEST(a_launched_ball_leaves_from_where_it_is_put_and_the_rest_go_on) {
    Trial trial = trial_box(100, 10, 1);
    trial_add(&trial, (BallDef){10, 2, 1, 0, 1, 1});
    trial_add(&trial, (BallDef){20, 2, 0, 0, 1, 1});
    trial_run(&trial, 4);
    world_launch(trial.world, 4, 1, (BallSample){.x = 50, .y = 7, .vx = -2}, (Spin){0});
    trial_run(&trial, 16);
    assert_exactly(trial.samples[0].x, 26);
    assert_exactly(trial.samples[1].x, 26);
    assert_exactly(trial.samples[1].y, 7);
    assert_int_equal(trial_hits(&trial), 0);
    trial_free(&trial);
}

TEST(a_shot_at_the_instant_of_a_hit_hits_again) {
    Trial trial = trial_box(100, 10, 1);
    trial_add(&trial, (BallDef){10, 5, 1, 0, 1, 1});
    trial_add(&trial, (BallDef){20, 5, 0, 0, 1, 1});
    trial_run(&trial, 8);
    assert_int_equal(trial_hits(&trial), 1);
    shoot(&trial, 8, 0, 3, 0);
    trial_run(&trial, 9);
    assert_exactly(trial.samples[0].x, 19);
    assert_exactly(trial.samples[1].x, 23);
    trial_free(&trial);
}

TEST(shots_give_the_same_bits_however_time_is_cut) {
    for (uint64_t seed = 1; seed <= 30; seed++) {
        assert_int_equal(play(trial_varied(seed), 0.7, 1.1, 3, 0),
                         play(trial_varied(seed), 0.7, 1.1, 3, 23));
    }
}

TEST(so_they_do_as_the_origin_moves) {
    /* It moves before any ball has gone 2048, and always at powers of two such as these. */
    for (uint64_t seed = 1; seed <= 4; seed++) {
        assert_int_equal(play(few_balls(1, seed), 8192, 512, 9, 0),
                         play(few_balls(1, seed), 8192, 512, 9, 31));
    }
}

TEST(a_shot_after_a_long_rest_is_as_exact_as_an_early_one) {
    const double rests[] = {1e3, 1e9 + 0.1, 1e15};
    for (int i = 0; i < 3; i++) {
        assert_int_equal(play(few_balls(0, 1), rests[i], 16, 5, 0),
                         play(few_balls(0, 1), rests[i], 16, 5, 11));

        Trial trial = trial_box(10, 10, 1);
        trial_add(&trial, (BallDef){2, 5, 0, 0, 0.5, 1});
        trial_add(&trial, (BallDef){4.1, 5, 0, 0, 0.5, 1});
        trial_run(&trial, rests[i]);
        shoot(&trial, rests[i], 0, 3, 0);
        trial_run(&trial, rests[i] + 1);
        assert_near(trial.samples[0].x, 3.1, 1e-11);
        assert_near(trial.samples[1].x, 6, 1e-11);
        trial_free(&trial);
    }
}

TEST(a_stuck_world_goes_on_once_a_ball_is_lifted_out) {
    Trial trial = trial_box(6, 10, 1);
    for (int i = 0; i < 3; i++) trial_add(&trial, (BallDef){1 + 2 * i, 5, 0, 0, 1, 1});
    trial_run(&trial, 2.5);
    shoot(&trial, 2.5, 0, 1, 0);
    assert_int_equal(trial_run(&trial, 50), WORLD_STUCK);
    assert_exactly(world_time(trial.world), 2.5);

    world_launch(trial.world, 2.5, 1, (BallSample){.x = 3, .y = 1.5, .vy = 1}, (Spin){0});
    assert_int_equal(trial_run(&trial, 3), WORLD_REACHED);
    assert_exactly(trial.samples[1].y, 2);
    assert_int_equal(trial_run(&trial, 50), WORLD_REACHED);
    assert_near(trial_overlap(&trial), 0, 1e-9);
    trial_free(&trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launched_ball_leaves_from_where_it_is_put_and_the_rest_go_on),
        cmocka_unit_test(a_shot_at_the_instant_of_a_hit_hits_again),
        cmocka_unit_test(shots_give_the_same_bits_however_time_is_cut),
        cmocka_unit_test(so_they_do_as_the_origin_moves),
        cmocka_unit_test(a_shot_after_a_long_rest_is_as_exact_as_an_early_one),
        cmocka_unit_test(a_stuck_world_goes_on_once_a_ball_is_lifted_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
