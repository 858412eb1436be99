#include "support/tables.h"

#define WEDGED "{'width':100,'height':100,'balls':[{'x':25,'y':50,'vx':1},{'x':75,'y':50}]}"

TEST(time_is_a_product_and_not_a_running_sum) {
    Table *table = make_table("{'dt':0.1}");
    execute(table, "{'cmd':'step','ticks':1000}");
    assert_exactly(table->status.t, 100);
    execute(table, "{'cmd':'set','dt':0.7}");
    execute(table, "{'cmd':'step','ticks':3}");
    assert_exactly(table->status.t, 100 + 3 * 0.7);
    assert_int_equal(table->status.tick, 1003);
    assert_int_equal(table->status.seq, 1005);
    table_destroy(table);
}

TEST(advance_lands_exactly_without_a_tick_for_a_rounding_error) {
    Table *table = make_table("{'dt':0.3}");
    execute(table, "{'cmd':'advance','until':0.9}");
    assert_exactly(table->status.t, 0.9);
    assert_int_equal(table->status.tick, 3);
    execute(table, "{'cmd':'advance','until':1}");
    execute(table, "{'cmd':'step'}");
    assert_exactly(table->status.t, 1.3);
    assert_int_equal(table->status.tick, 5);
    table_destroy(table);
}

TEST(commands_that_change_nothing_make_no_state) {
    Table *table = make_table("{}");
    execute(table, "{'cmd':'pause'}");
    execute(table, "{'cmd':'set'}");
    execute(table, "{'cmd':'set','n':10,'dt':0.3,'temperature':null}");
    execute(table, "{'cmd':'advance','until':0}");
    assert_int_equal(table->status.seq, 1);
    table_destroy(table);
}

TEST(only_live_keys_keep_the_run) {
    Table *table = make_table("{'seed':'random'}");
    execute(table, "{'cmd':'step'}");
    execute(table, "{'cmd':'set','dt':1,'tick_hz':30,'restitution':0.5,'wall_restitution':0.9}");
    assert_int_equal(table->status.run, 1);
    assert_int_equal(table->status.tick, 1);
    assert_int_equal(table->setup->seed, 99);
    execute(table, "{'cmd':'set','radius':10}");
    assert_int_equal(table->status.run, 2);
    assert_int_equal(table->status.tick, 0);
    assert_exactly(table->status.dt, 1);
    table_destroy(table);
}

TEST(a_refused_command_changes_nothing) {
    static const char *const COMMANDS[] = {
        "{'cmd':'set','dt':1,'n':-1}",       "{'cmd':'set','dt':1,'width':500,'n':500}",
        "{'cmd':'load','scene':'/etc/gas'}", "{'cmd':'advance','until':0.1}",
        "{'cmd':'advance','until':'rest'}",  "{'cmd':'reset','n':3}",
        "{'cmd':'step','ticks':0}",          "{'cmd':'pause','cmd':'start'}",
    };
    Table *table = make_table("{}");
    execute(table, "{'cmd':'step'}");
    execute(table, "{'cmd':'start'}");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        Error error;
        assert_false(try_begin(table, COMMANDS[i], &error));
        assert_int_equal(table->status.seq, 3);
        assert_exactly(table->status.dt, 0.3);
        assert_true(table->status.running);
    }
    table_destroy(table);
}

TEST(a_cut_tick_counts_as_one_and_leaves_the_run_as_it_would_have_been) {
    Table *cut = make_table("{'n':30,'dt':1e9}"), *whole = make_table("{'n':30}");
    assert_false(table_tick(cut, 500));
    table_cut_tick(cut);
    assert_int_equal(cut->status.tick, 1);
    assert_true(cut->status.t > 0 && cut->status.t < 1000);
    execute(cut, "{'cmd':'advance','until':1000}");
    execute(whole, "{'cmd':'advance','until':1000}");
    assert_int_equal(table_hash(cut), table_hash(whole));
    table_destroy(cut);
    table_destroy(whole);
}

TEST(a_cut_fits_only_within_the_next_tick) {
    Table *table = make_table("{'dt':0.3}");
    execute(table, "{'cmd':'step','ticks':2}");
    uint64_t hits = table_last_cut(table).hits;
    assert_true(table_cut_fits(table, (Cut){0.6, hits}));
    assert_true(table_cut_fits(table, (Cut){0.9, hits})); /* Just after 3 * 0.3. */
    assert_false(table_cut_fits(table, (Cut){0.59, hits}));
    assert_false(table_cut_fits(table, (Cut){0.91, hits}));
    execute(table, "{'cmd':'advance','until':100}");
    assert_false(table_cut_fits(table, (Cut){100.1, table_last_cut(table).hits - 1}));
    table_destroy(table);
}

TEST(cutting_the_first_tick_of_a_large_run_leaves_its_set_up_for_later) {
    const char *scene = "{'n':60000,'radius':1,'width':1000,'height':1000}";
    Table *cut = make_table(scene), *whole = make_table(scene);
    assert_false(table_tick(cut, 1));
    table_cut_tick(cut);
    assert_exactly(cut->status.t, 0);
    WorldGoal rest = {.t = 0, .hits = WORLD_NO_LIMIT, .work = 1000};
    assert_int_equal(world_advance(cut->world, rest), WORLD_YIELDED);
    execute(cut, "{'cmd':'advance','until':0.01}");
    execute(whole, "{'cmd':'advance','until':0.01}");
    assert_int_equal(table_hash(cut), table_hash(whole));
    table_destroy(cut);
    table_destroy(whole);
}

TEST(a_wedged_table_pauses_until_it_has_a_new_run) {
    Table *table = make_table(WEDGED);
    execute(table, "{'cmd':'start'}");
    table_tick(table, WORLD_NO_LIMIT);
    assert_false(table->status.running);
    assert_contains(table->status.reason, "ball ");
    Error error;
    assert_false(try_begin(table, "{'cmd':'start'}", &error));
    assert_int_equal(error.code, ERROR_CONFLICT);
    execute(table, "{'cmd':'set','width':200}");
    assert_string_equal(table->status.reason, "");
    execute(table, "{'cmd':'advance','until':5}");
    assert_exactly(table->status.t, 5);
    table_destroy(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_is_a_product_and_not_a_running_sum),
        cmocka_unit_test(advance_lands_exactly_without_a_tick_for_a_rounding_error),
        cmocka_unit_test(commands_that_change_nothing_make_no_state),
        cmocka_unit_test(only_live_keys_keep_the_run),
        cmocka_unit_test(a_refused_command_changes_nothing),
        cmocka_unit_test(a_cut_tick_counts_as_one_and_leaves_the_run_as_it_would_have_been),
        cmocka_unit_test(a_cut_fits_only_within_the_next_tick),
        cmocka_unit_test(cutting_the_first_tick_of_a_large_run_leaves_its_set_up_for_later),
        cmocka_unit_test(a_wedged_table_pauses_until_it_has_a_new_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
