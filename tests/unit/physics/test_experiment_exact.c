/* Random experiments give the bits of the all-pairs engine, however their runs are cut up. */
#include "support/check.h"

#include <stdio.h>

#include "oracle.h"
#include "random_experiment.h"

/* All that a run has come to. */
typedef struct {
    uint64_t hash;
    WorldStats stats;
    bool has_stalled;
} Ending;

static Ending ending_of(Trial *trial, double t) {
    world_sample(trial->world, t, trial->samples);
    return (Ending){trial_hash(trial), world_stats(trial->world),
                    world_piston(trial->world, t).mode == PISTON_STALLED};
}

/* Returns 1, and prints the scene, if the endings differ in any bit. */
static int count_difference(const Trial *trial, uint64_t seed, const char *how, Ending actual,
                            Ending expected) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits themselves must agree.
    bool same_totals = memcmp(&actual.stats, &expected.stats, sizeof actual.stats) == 0;
    if (actual.hash == expected.hash && same_totals && actual.has_stalled == expected.has_stalled)
        return 0;
    printf("Seed %ju differs %s, with %ju hits against %ju\n", (uintmax_t)seed, how,
           (uintmax_t)world_hits(actual.stats), (uintmax_t)world_hits(expected.stats));
    random_experiment_print(trial);
    return 1;
}

/* A goal that a world reaches within `max_hits`, and at which it can be sampled. */
static WorldGoal run_within(Trial *trial, double t, uint64_t max_hits) {
    trial_start(trial);
    WorldGoal goal = {t, max_hits, WORLD_NO_LIMIT};
    assert_int_equal(world_advance(trial->world, goal), WORLD_REACHED);
    goal.t = world_time(trial->world);
    return goal;
}

static void save_and_restore(Trial *trial, double t) {
    Buffer bytes = {0};
    world_save(trial->world, &bytes);
    world_destroy(trial->world);
    Unpacker in = {.at = bytes.data, .left = bytes.size};
    trial->world = world_restore(&trial->def, t, &in);
    assert_non_null(trial->world);
    assert_int_equal(in.left, 0);
    buffer_free(&bytes);
}

/* Runs to `end` in ticks of random length and slices of random work. Between them the world is now
 * and then rebuilt, or saved and restored. */
static void run_in_pieces(Trial *trial, WorldGoal end) {
    Random *random = &trial->random;
    double longest_tick = end.t * (random_below(random, 4) ? 0.1 : 0.005), t = 0;
    trial_start(trial);
    do {
        t = fmin(t + random_uniform(random) * longest_tick, end.t);
        WorldGoal goal = {t, end.hits, random_below(random, 200)};
        while (world_advance(trial->world, goal) == WORLD_YIELDED) {
            /* After a rebuild the first predictions take some work, so the slices must grow. */
            goal.work += 20;
            if (random_below(random, 8) == 0) world_rebuild(trial->world);
        }
        if (random_below(random, 8) == 0) world_rebuild(trial->world);
        if (random_below(random, 8) == 0) save_and_restore(trial, t);
    } while (t < end.t);
}

TEST(random_experiments_agree_with_all_pairs) {
    uint64_t hits = 0, crossings = 0, safeguards = 0, moves = 0, stalls = 0;
    int differences = 0;
    SeedRange seeds = random_experiment_seeds(testing_long() ? 6000 : 90);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        Trial trial = random_experiment(seed);
        WorldGoal goal = run_within(&trial, 200, layout_of(seed) == LAYOUT_CROWDED ? 150 : 500);
        Ending engine = ending_of(&trial, goal.t);
        OracleResult oracle = oracle_run(&trial.def, goal.t, goal.hits, trial.samples);
        Ending expected = {trial_hash(&trial), oracle.stats, oracle.has_stalled};
        differences += count_difference(&trial, seed, "from all pairs", engine, expected);
        hits += world_hits(oracle.stats);
        crossings += oracle.stats.crossings;
        safeguards += oracle.stats.safeguards;
        moves += oracle.origin_moves;
        stalls += oracle.has_stalled;
        trial_free(&trial);
    }
    print_message("%ju hits, %ju crossings, %ju safeguards, %ju moves of the origin, %ju stalls\n",
                  (uintmax_t)hits, (uintmax_t)crossings, (uintmax_t)safeguards, (uintmax_t)moves,
                  (uintmax_t)stalls);
    assert_int_equal(differences, 0);
    if (seeds.first == 0)
        assert_true(crossings > 100 && safeguards > 100 && moves > 100 && stalls > 0);
}

/* These runs are longer than the all-pairs engine could afford. */
TEST(any_dt_rebuilding_or_restoring_gives_one_hash) {
    int differences = 0;
    SeedRange seeds = random_experiment_seeds(testing_long() ? 6000 : 60);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        Trial trial = random_experiment(seed);
        WorldGoal goal = run_within(&trial, 200, testing_long() ? 5000 : 1500);
        Ending whole = ending_of(&trial, goal.t);
        run_in_pieces(&trial, goal);
        differences +=
            count_difference(&trial, seed, "in pieces", ending_of(&trial, goal.t), whole);
        trial_free(&trial);
    }
    assert_int_equal(differences, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_experiments_agree_with_all_pairs),
        cmocka_unit_test(any_dt_rebuilding_or_restoring_gives_one_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
