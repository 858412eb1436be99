/* Tables with cloth, from their scenes and through checkpoints. */
#include <stdio.h>

#include "unit/journal/checkpoints.h"

/* Destroys `table`. */
static Table *reborn(Table *table) {
    Table *copy = restored(table);
    table_destroy(table);
    return copy;
}

/* Ball 0 is on its way into a corner pocket. */
static Table *scattered(int seed, const char *more) {
    char scene[256];
    snprintf(scene, sizeof scene,
             "{'model':'cloth','seed':%d,'n':%d,'temperature':0.3,%s"
             "'balls':[{'x':0.03,'y':0.03,'vx':-2,'vy':-2,'wz':9}]}",
             seed, 2 + seed * 7 % 30, more);
    return make_table(scene);
}

static const char IN_THE_JAWS[] = "{'cmd':'place','ball':0,'x':0.015,'y':0.015}";

/* Gives the command obeyed: in a few games, another ball has stopped in the jaws. */
static const char *obey_where_there_is_room(Table *table, const char *command) {
    Error error = {0};
    if (command == IN_THE_JAWS) {
        if (try_begin(table, command, &error)) return command;
        assert_non_null(strstr(error.message, "would overlap"));
        command = "{'cmd':'place','ball':0,'x':0.5,'y':0.5}";
    }
    execute(table, command);
    return command;
}

TEST(a_game_continues_bit_for_bit_from_its_checkpoints) {
    static const char *const COMMANDS[] = {
        "{'cmd':'step','ticks':20}",
        "{'cmd':'set','dt':0.11,'wall_restitution':0.7}",
        "{'cmd':'advance','until':'rest'}",
        "{'cmd':'advance','until':5000}",
        IN_THE_JAWS,
        "{'cmd':'shoot','ball':0,'vx':5,'vy':4,'follow':-0.4,'side':0.2}",
        "{'cmd':'step','ticks':3}",
        "{'cmd':'step','ticks':30}",
        "{'cmd':'reset'}",
        "{'cmd':'step','ticks':9}",
    };
    for (int seed = 1; seed <= (testing_long() ? 200 : 10); seed++) {
        Table *table = scattered(seed, ""), *twin = scattered(seed, "");
        for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
            twin = reborn(twin);
            execute(twin, obey_where_there_is_room(table, COMMANDS[i]));
            assert_same(table, twin);
        }
        table_destroy(table);
        table_destroy(twin);
    }
}

static uint64_t hash_at_rest(Table *table) {
    execute(table, "{'cmd':'advance','until':'rest'}");
    uint64_t hash = table_hash(table);
    table_destroy(table);
    return hash;
}

TEST(balls_come_to_rest_in_the_same_places_for_any_dt) {
    for (int seed = 1; seed <= 10; seed++) {
        uint64_t hash = hash_at_rest(scattered(seed, ""));
        assert_int_equal(hash_at_rest(scattered(seed, "'dt':0.0037,")), hash);
        assert_int_equal(hash_at_rest(scattered(seed, "'dt':100,")), hash);
    }
}

/* How far off the line of centres a cut sends the object ball, as a slope. */
static double throw_with(const char *key) {
    char scene[256];
    snprintf(scene, sizeof scene,
             "{'model':'cloth',%s'balls':[{'x':1,'y':0.6,'vx':1,'vy':0.5},{'x':1.05715,'y':0.6}]}",
             key);
    Table *table = make_table(scene);
    execute(table, "{'cmd':'step'}");
    State *now = table_state(table);
    double slope = now->balls[1].vy / now->balls[1].vx;
    state_release(now);
    table_destroy(table);
    return slope;
}

TEST(a_ball_friction_of_0_turns_throw_off) {
    assert_true(throw_with("") > 0.05);
    assert_near(throw_with("'ball_friction':0,"), 0, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_game_continues_bit_for_bit_from_its_checkpoints),
        cmocka_unit_test(balls_come_to_rest_in_the_same_places_for_any_dt),
        cmocka_unit_test(a_ball_friction_of_0_turns_throw_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
