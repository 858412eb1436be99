#include "support/check.h"

#include "physics/placement.h"
#include "trial.h"

/* Checks that no balls overlap, both by placement_check() and by comparing all pairs. */
static void check_apart(Trial *trial) {
    Error error;
    const WorldDef *def = &trial->def;
    assert_true(placement_check(space_of(def), def->balls, def->count, &error));
    trial_start(trial);
    world_sample(trial->world, 0, trial->samples);
    assert_true(trial_overlap(trial) < 1e-9);
}

static Error refusal(Trial *trial) {
    Error error;
    const WorldDef *def = &trial->def;
    assert_false(placement_check(space_of(def), def->balls, def->count, &error));
    assert_string_equal(error.field, "balls");
    trial_free(trial);
    return error;
}

static void check_items(const Error *error, uint32_t first, uint32_t second) {
    assert_true(error->has_items);
    assert_int_equal(error->items[0], first);
    assert_int_equal(error->items[1], second);
}

/* Returns the number of balls that placement says it can fit, when asked to add far too many. */
static uint32_t stated_capacity(const Trial *trial, double radius) {
    uint32_t count = 20000;
    BallDef *balls = test_calloc(count, sizeof(BallDef));
    for (uint32_t id = 0; id < count; id++) {
        balls[id] = id < trial->def.count ? trial->balls[id] : (BallDef){.radius = radius};
    }
    Random random = trial->random;
    Error error;
    assert_false(placement_fill(trial->def.box.width, trial->def.box.height, balls,
                                trial->def.count, count, &random, &error));
    test_free(balls);
    assert_string_equal(error.field, "n");
    assert_contains(error.message, "only ");
    return (uint32_t)strtoul(strstr(error.message, "only ") + strlen("only "), NULL, 10);
}

/* Counts the balls of diameter 1 that fit in close-packed rows along `length`. */
static uint32_t hexagonal_capacity(double length, double depth) {
    uint32_t rows = (uint32_t)((depth - 1) / sqrt(0.75)) + 1;
    return (rows + 1) / 2 * (uint32_t)length + rows / 2 * (uint32_t)(length - 0.5);
}

TEST(it_fits_what_a_hexagonal_lattice_would_and_what_it_says) {
    Random random = random_seeded(1);
    for (int i = 0; i < 60; i++) {
        double width = 1 + 12 * random_uniform(&random), height = 1 + 12 * random_uniform(&random);
        Trial trial = trial_box(i % 3 ? width : floor(width), height, i);
        uint32_t capacity = stated_capacity(&trial, 0.5);
        assert_true(capacity >= hexagonal_capacity(trial.def.box.width, height));
        assert_true(capacity >= hexagonal_capacity(height, trial.def.box.width));
        trial_scatter(&trial, capacity, 0.5, 1, 1);
        check_apart(&trial);
        trial_free(&trial);
    }
}

TEST(a_row_that_fits_only_to_rounding_fits) {
    Trial trial = trial_box(1, 0.1, 1);
    assert_int_equal(stated_capacity(&trial, 0.05), 10);
    assert_int_equal(stated_capacity(&trial, 0.06), 0);
}

TEST(a_dense_table_with_room_to_spare_is_not_jammed) {
    for (uint32_t count = 50; count <= 85; count += 5) {
        Trial trial = trial_box(500, 400, count);
        trial_scatter(&trial, count, 25, 1, 5);
        check_apart(&trial);
        assert_int_equal(trial_run(&trial, 1), WORLD_REACHED);
        trial_free(&trial);
    }
}

TEST(it_works_round_listed_balls_of_any_size) {
    for (uint32_t count = 200; count <= 1400; count += 600) {
        Trial trial = trial_box(50, 50, count);
        trial_add(&trial, (BallDef){25, 25, 0, 0, 17, 1});
        trial_scatter(&trial, 30, 0.001, 1, 1);
        trial_scatter(&trial, count, 0.5, 1, 1);
        assert_exactly(trial.balls[0].x, 25);
        check_apart(&trial);
        trial_free(&trial);
    }
}

TEST(sparse_balls_spread_evenly) {
    Trial trial = trial_gas(160000, 0.1, 1);
    int tiles[16] = {0};
    for (uint32_t id = 0; id < trial.def.count; id++) {
        const BallDef *ball = &trial.balls[id];
        tiles[(int)(4 * ball->x / trial.def.box.width) +
              4 * (int)(4 * ball->y / trial.def.box.height)]++;
    }
    for (int i = 0; i < 16; i++) assert_in_range(tiles[i], 9600, 10400);
    trial_free(&trial);
}

TEST(overlaps_are_named_and_counted) {
    Trial trial = trial_box(100, 100, 1);
    trial_add(&trial, (BallDef){90, 90, 0, 0, 1, 1});
    trial_add(&trial, (BallDef){50, 70, 0, 0, 0.02, 1});
    trial_add(&trial, (BallDef){50, 50, 0, 0, 20, 1});
    trial_add(&trial, (BallDef){50, 69.99, 0, 0, 0.02, 1});
    Error error = refusal(&trial);
    assert_contains(error.message, "balls 1 and 2 overlap by 0.02 (3 pairs in all)");
    check_items(&error, 1, 2);
}

TEST(overlaps_are_blamed_on_the_callers_ids) {
    const BallDef balls[] = {{1, 1, 0, 0, 1, 1}, {5, 5, 0, 0, 1, 1}, {6, 5, 0, 0, 1, 1}};
    Error error;
    assert_false(placement_check_apart(balls, (uint32_t[]){2, 4, 7}, 3, 10, &error));
    assert_contains(error.message, "balls 4 and 7 overlap");
    check_items(&error, 4, 7);
}

TEST(the_count_of_overlapping_pairs_is_capped) {
    Trial trial = trial_box(1e4, 1e4, 1);
    trial_scatter(&trial, 200000, 1, 1, 0);
    for (uint32_t id = 0; id < trial.def.count; id++) trial.balls[id].x = trial.balls[id].y = 5;
    assert_contains(refusal(&trial).message, "at least 10000 pairs");
}

TEST(a_ball_through_a_wall_is_named) {
    Trial trial = trial_box(1, 1, 1);
    trial_add(&trial, (BallDef){0.1, 0.9, 0, 0, 0.1, 1});
    trial_add(&trial, (BallDef){0.5, 0.900001, 0, 0, 0.1, 1});
    Error error = refusal(&trial);
    assert_contains(error.message, "ball 1,");
    check_items(&error, 1, 1);
}

TEST(any_sample_of_a_world_passes) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        Trial trial = trial_varied(seed);
        trial_run(&trial, 2);
        for (uint32_t id = 0; id < trial.def.count; id++) {
            trial.balls[id].x = trial.samples[id].x;
            trial.balls[id].y = trial.samples[id].y;
        }
        check_apart(&trial);
        trial_free(&trial);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_fits_what_a_hexagonal_lattice_would_and_what_it_says),
        cmocka_unit_test(a_row_that_fits_only_to_rounding_fits),
        cmocka_unit_test(a_dense_table_with_room_to_spare_is_not_jammed),
        cmocka_unit_test(it_works_round_listed_balls_of_any_size),
        cmocka_unit_test(sparse_balls_spread_evenly),
        cmocka_unit_test(overlaps_are_named_and_counted),
        cmocka_unit_test(overlaps_are_blamed_on_the_callers_ids),
        cmocka_unit_test(the_count_of_overlapping_pairs_is_capped),
        cmocka_unit_test(a_ball_through_a_wall_is_named),
        cmocka_unit_test(any_sample_of_a_world_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
