/* A shot on cloth has the same bits however it is scheduled, cut up or stored. */
#include "support/check.h"

#include "laws/cloth_dynamics.h"
#include "physics/time_origin.h"
#include "pool.h"

#define END 20.0

static uint64_t seed_count(void) { return testing_long() ? 1000 : 40; }

static Pool varied(uint64_t seed) {
    Pool pool = seed % 5 == 0 ? pool_mixed(seed) : pool_any_break(seed);
    if (seed % 5 == 1) pool.restitution = 0.6;
    if (seed % 5 == 2) { /* Lively, so that balls are in motion when the origin moves. */
        pool.cloth.pockets = false;
        pool.cloth.roll_friction = 0.001;
        pool.restitution = pool.wall_restitution = 1;
    }
    return pool;
}

static Event first_of_all_pairs(const Balls *balls) {
    Event first = {INFINITY, NO_CONTACT, NO_CONTACT};
    for (uint32_t a = 0; a < balls->count; a++) {
        Event own = cloth_own_event(balls->law_state, &balls->disks[a], a, INFINITY);
        if (event_before(own, first)) first = own;
        for (uint32_t b = a + 1; b < balls->count; b++) {
            Event pair = {cloth_pair_time(balls->law_state, balls->disks, a, b, INFINITY), a, b};
            if (event_before(pair, first)) first = pair;
        }
    }
    return first;
}

/* Runs the law without a world or a schedule. */
static uint64_t hash_by_all_pairs(const Pool *pool, int *moves_in_motion) {
    WorldDef def = pool_def(pool);
    Disk disks[POOL_MAX_BALLS] = {0};
    for (uint32_t id = 0; id < def.count; id++) disks[id] = disk_from_def(&def.balls[id]);
    Balls balls = {.box = def.box, .disks = disks, .count = def.count};
    balls.law_state = def.law->create(&def, disks);
    Origin origin = origin_start(disks, def.count, &def.box);
    for (;;) {
        Event event = first_of_all_pairs(&balls);
        if (min_d(event.t, origin.due) > origin_local(&origin, END)) break;
        if (origin.due <= event.t) {
            origin_move(&origin, disks, def.count);
            *moves_in_motion += event.t < INFINITY;
        } else {
            def.law->resolve(&balls, event);
            origin_limit_for(&origin, &disks[event_partner(event)]);
            origin_limit_for(&origin, &disks[event.ball]);
        }
    }
    BallSample samples[POOL_MAX_BALLS];
    SpinSample spins[POOL_MAX_BALLS];
    def.law->sample(&balls, origin_local(&origin, END), samples);
    for (uint32_t id = 0; id < def.count; id++)
        spins[id] = def.law->sample_spin(&balls, id, origin_local(&origin, END));
    def.law->destroy(balls.law_state);
    return sample_hash(samples, spins, def.count);
}

static uint64_t finish(World *world, const Pool *pool) {
    uint64_t hash = pool_hash_at(world, pool->count, END);
    world_destroy(world);
    return hash;
}

TEST(an_all_pairs_engine_gives_the_same_bits) {
    int moves_in_motion = 0;
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        Pool pool = varied(seed);
        assert_int_equal(finish(pool_start(&pool), &pool),
                         hash_by_all_pairs(&pool, &moves_in_motion));
    }
    assert_true(moves_in_motion > 0);
}

/* Takes a world that has come to `t`, and gives the one to go on with. */
typedef World *Interruption(World *world, const Pool *pool, double t);

static World *rebuilt(World *world, const Pool *pool, double t) {
    (void)pool;
    (void)t;
    world_rebuild(world);
    return world;
}

static World *restored(World *world, const Pool *pool, double t) {
    Buffer bytes = {0};
    world_save(world, &bytes);
    world_destroy(world);
    WorldDef def = pool_def(pool);
    Unpacker in = {bytes.data, bytes.size, false};
    world = world_restore(&def, t, &in);
    assert_non_null(world);
    buffer_free(&bytes);
    return world;
}

static void check_in_steps(Interruption *interrupt) {
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        Pool pool = varied(seed);
        World *world = pool_start(&pool);
        int steps = 1 + (int)random_below(&pool.random, 300);
        for (int step = 0; step < steps; step++) {
            WorldGoal goal = {END * square((double)step / steps), WORLD_NO_LIMIT, 1 + seed % 7 * 9};
            while (world_advance(world, goal) == WORLD_YIELDED) continue;
            if (interrupt) world = interrupt(world, &pool, goal.t);
        }
        assert_int_equal(finish(world, &pool), finish(pool_start(&pool), &pool));
    }
}

TEST(steps_and_work_budgets_change_no_bit) { check_in_steps(NULL); }

TEST(rebuilding_changes_no_bit) { check_in_steps(rebuilt); }

TEST(saving_and_restoring_changes_no_bit) { check_in_steps(restored); }

TEST(rebuilding_between_the_hits_of_one_instant_changes_no_bit) {
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        Pool pool = varied(seed);
        World *world = pool_start(&pool);
        for (uint64_t hits = 0; hits < 60; hits++) {
            world_advance(world, (WorldGoal){END, hits, WORLD_NO_LIMIT});
            world_rebuild(world);
        }
        assert_int_equal(finish(world, &pool), finish(pool_start(&pool), &pool));
    }
}

/* Whether a ball of radius 1 that is sent from (x, y), by a side pocket of the least table,
 * hits a speck at rest within 0.04 s. A crowd of specks far off makes their cells small. */
static bool hits_the_speck(double x, double y, double vx, double vy, Vec2 speck) {
    enum { CROWD = 16000, ROW = 400 };
    static BallDef balls[2 + CROWD];
    balls[0] = (BallDef){x, y, vx, vy, 1, 1};
    balls[1] = (BallDef){speck.x, speck.y, 0, 0, 0.01, 1};
    for (int i = 0; i < CROWD; i++) {
        int row = i / ROW;
        balls[2 + i] = (BallDef){1 + 0.03 * (i % ROW), 4 + 0.03 * row, 0, 0, 0.01, 1};
    }
    Pool pool = pool_table(0);
    pool.width = OUTLINE_MIN_WIDTH;
    pool.height = OUTLINE_MIN_HEIGHT;
    pool.cloth.radius = 1;
    WorldDef def = pool_def(&pool);
    def.balls = balls;
    def.count = 2 + CROWD;
    def.spins = NULL;
    World *world = world_create(&def);
    world_advance(world, (WorldGoal){0.04, 1, WORLD_NO_LIMIT});
    bool hit = world_stats(world).collisions == 1;
    world_destroy(world);
    return hit;
}

TEST(a_large_ball_meets_a_small_one_when_either_is_in_the_jaws) {
    assert_true(hits_the_speck(7.9, 0.6, 0, -5, (Vec2){8.2, -0.5}));
    assert_true(hits_the_speck(7.8, -0.34, 0, 5, (Vec2){7.8, 0.68}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_all_pairs_engine_gives_the_same_bits),
        cmocka_unit_test(a_large_ball_meets_a_small_one_when_either_is_in_the_jaws),
        cmocka_unit_test(steps_and_work_budgets_change_no_bit),
        cmocka_unit_test(rebuilding_changes_no_bit),
        cmocka_unit_test(saving_and_restoring_changes_no_bit),
        cmocka_unit_test(rebuilding_between_the_hits_of_one_instant_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
