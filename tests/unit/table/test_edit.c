/* The command `edit`. */
#include "unit/table/edits.h"

#define DIVIDER "{'name':'door','from':[20,0],'to':[20,20]"

static double temperature_of(const Table *table) {
    return summary_of(table).totals.energy / table->status.count;
}

static Table *gas_at_5(void) {
    Table *table = make_table("{" GAS "}");
    execute(table, "{'cmd':'advance','until':5}");
    return table;
}

/* The edit must leave each surviving ball's motion, size, mass and colour alone, and the box too.
 */
static void assert_edit_keeps_balls(Table *table, const char *edit) {
    State *before = table_state(table);
    execute(table, edit);
    State *after = table_state(table);
    for (uint32_t id = 0; id < before->status.count && id < after->status.count; id++) {
        assert_memory_equal(&before->balls[id], &after->balls[id], sizeof(BallSample));
        ListedBall old = setup_ball(before->setup, id), kept = setup_ball(after->setup, id);
        assert_exactly(kept.def.radius, old.def.radius);
        assert_exactly(kept.def.mass, old.def.mass);
        assert_int_equal(kept.color, old.color);
    }
    assert_exactly(after->piston.width, before->piston.width);
    assert_exactly(after->setup->box.height, before->setup->box.height);
    assert_exactly(after->status.t, before->status.t);
    assert_int_equal(after->status.tick, before->status.tick);
    assert_int_equal(after->status.run, before->status.run);
    assert_int_equal(after->status.seq, before->status.seq + 1);
    assert_int_equal(after->status.scene_revision, before->status.scene_revision + 1);
    assert_int_equal(after->stats.collisions, before->stats.collisions);
    assert_exactly(after->stats.wall_impulse, before->stats.wall_impulse);
    state_release(before);
    state_release(after);

    Table *twin = restored(table);
    execute(table, "{'cmd':'step','ticks':5}");
    execute(twin, "{'cmd':'step','ticks':5}");
    assert_same(table, twin);
    for (uint32_t id = 0; id < table->status.count; id++)
        assert_int_equal(setup_ball(twin->setup, id).color, setup_ball(table->setup, id).color);
    table_destroy(twin);
}

TEST(temperature_scales_every_velocity_alike) {
    Table *table = gas_at_5();
    BallSample before = ball_of(table, 7);
    double scale = sqrt(4 / temperature_of(table));
    execute(table, "{'cmd':'edit','temperature':4}");
    BallSample after = ball_of(table, 7);
    assert_near(temperature_of(table), 4, 1e-14);
    assert_exactly(after.x, before.x);
    assert_near(after.vx, before.vx * scale, 1e-14);
    assert_near(after.vy, before.vy * scale, 1e-14);
    table_destroy(table);
}

TEST(the_same_temperature_heats_a_gas_that_has_cooled_or_stopped) {
    Table *table = make_table("{" GAS ",'restitution':0.5}");
    execute(table, "{'cmd':'advance','until':20}");
    assert_true(temperature_of(table) < 0.8);
    execute(table, "{'cmd':'edit','temperature':1}");
    assert_near(temperature_of(table), 1, 1e-14);
    execute(table, "{'cmd':'edit','temperature':0}");
    assert_exactly(temperature_of(table), 0);
    execute(table, "{'cmd':'edit','temperature':3}");
    assert_near(temperature_of(table), 3, 1e-14);
    table_destroy(table);

    table = make_table("{'balls':[{'x':50,'y':50,'vx':1e-200}]}");
    execute(table, "{'cmd':'edit','temperature':2}");
    assert_exactly(ball_of(table, 0).vx, 2);
    table_destroy(table);
}

TEST(adding_and_removing_balls_leaves_the_others_as_they_are) {
    static const char *const SCENES[] = {
        "{'n':40,'left_color':'#ff0000','color':'#0000ff','radius':10}",
        "{'n':40,'radius':30}", /* Its box has grown from the default, and must not grow again. */
        "{'n':40,'radius':5,'balls':[{'x':50,'y':50,'radius':30,'mass':7},{'x':150,'y':50}]}",
        "{'radius':5,'balls':[{'x':50,'y':50}],'groups':[{'n':20,'mass':2},{'n':19,'radius':8}]}",
        "{'n':40,'radius':10,'periodic':'xy'}",
        "{'model':'cloth','n':40,'temperature':0.1,'pockets':false}",
    };
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        Table *table = make_table(SCENES[i]);
        execute(table, "{'cmd':'step','ticks':20}");
        const uint32_t counts[] = {45, 15, 43, 0, 3};
        for (size_t k = 0; k < COUNT_OF(counts); k++) {
            char edit[64];
            snprintf(edit, sizeof edit, "{'cmd':'edit','n':%u}", counts[k]);
            assert_edit_keeps_balls(table, edit);
            assert_int_equal(table->status.count, counts[k]);
            assert_all_clear(table);
        }
        table_destroy(table);
    }
}

TEST(new_balls_come_at_the_present_temperature) {
    Table *table = make_table("{" GAS ",'restitution':0.5}");
    execute(table, "{'cmd':'advance','until':20}");
    double cooled = temperature_of(table);
    execute(table, "{'cmd':'edit','n':61}");
    assert_near(temperature_of(table), cooled, 1e-14);
    execute(table, "{'cmd':'edit','n':200}");
    assert_near(temperature_of(table), cooled, 1e-14);
    execute(table, "{'cmd':'edit','n':0}");
    execute(table, "{'cmd':'edit','n':9}");
    assert_near(temperature_of(table), 1, 1e-14);
    execute(table, "{'cmd':'edit','n':20,'temperature':5}");
    assert_near(temperature_of(table), 5, 1e-14);
    table_destroy(table);
}

TEST(new_balls_refill_their_groups_and_then_join_the_last) {
    Table *table = make_table("{'width':40,'height':20,'radius':0.3,'groups':["
                              "{'n':10,'temperature':4,'region':[1,1,19,19]},"
                              "{'n':10,'temperature':1,'region':[21,1,39,19]}]}");
    assert_near(summary_of(table).temperatures[0], 4, 1e-14);
    assert_near(summary_of(table).temperatures[1], 1, 1e-14);
    execute(table, "{'cmd':'edit','n':5}");
    assert_true(isnan(summary_of(table).temperatures[1]));
    execute(table, "{'cmd':'edit','n':50}");
    assert_int_equal(table->setup->groups[0].count, 10);
    assert_int_equal(table->setup->groups[1].count, 40);
    for (uint32_t id = 0; id < 50; id++) assert_int_equal(ball_of(table, id).x > 20, id >= 10);
    table_destroy(table);
}

TEST(a_ball_in_the_way_of_an_obstacle_is_moved_with_a_warning) {
    Table *table = make_table("{'width':40,'height':20,'radius':1,'balls':"
                              "[{'x':5,'y':5,'vx':1},{'x':10.25,'y':10,'vx':1}]}");
    execute(table, "{'cmd':'advance','until':10}");
    execute_warned(table, "{'cmd':'edit','obstacles':[" DIVIDER ",'open':true}]}", NULL);
    execute_warned(table, "{'cmd':'edit','obstacles':[" DIVIDER "}]}", "ball 1 was in the way");
    assert_exactly(ball_of(table, 0).x, 15);
    assert_near(ball_of(table, 1).x, 21, 0.2);
    assert_exactly(ball_of(table, 1).vx, 1);
    assert_all_clear(table);
    execute(table, "{'cmd':'advance','until':15}");
    assert_near(ball_of(table, 0).x, 18, 1e-12);
    execute_warned(table, "{'cmd':'edit','obstacles':[{'center':[5,5],'radius':2}]}",
                   "reset will be refused");
    assert_refused(table, "{'cmd':'reset'}", "ball 0");
    table_destroy(table);
}

TEST(an_edit_changes_the_law_only_if_it_needs_to) {
    Table *table = gas_at_5();
    execute(table, "{'cmd':'edit','n':70,'temperature':2,'name':'hot','restitution':0.9}");
    uint64_t seq = table->status.seq;
    execute(table, "{'cmd':'edit','gravity':0,'obstacles':[],'wall_temperature':null,'n':70}");
    assert_int_equal(table->status.seq, seq);
    assert_int_equal(table->setup->law->version, 1);
    assert_edit_keeps_balls(table, "{'cmd':'edit','gravity':0.5}");
    assert_int_equal(table->setup->law->version, 2);
    assert_edit_keeps_balls(table, "{'cmd':'edit','gravity':null}");
    assert_int_equal(table->setup->law->version, 2);
    table_destroy(table);
}

TEST(a_new_name_or_dt_changes_no_bits) {
    Table *table = gas_at_5(), *twin = gas_at_5();
    execute(table, "{'cmd':'edit','name':'other','description':'Try it.','dt':0.07}");
    execute(table, "{'cmd':'advance','until':50}");
    execute(twin, "{'cmd':'advance','until':50}");
    assert_string_equal(table->setup->scene.name, "other");
    assert_int_equal(table_hash(table), table_hash(twin));
    table_destroy(table);
    table_destroy(twin);
}

TEST(reset_starts_from_the_edited_keys) {
    Table *table = make_table("{'n':40,'radius':30,'left_color':'#ff0000'}");
    Table *fresh = make_table("{'n':45,'radius':30,'left_color':'#ff0000','temperature':9,"
                              "'gravity':2}");
    execute(table, "{'cmd':'edit','n':45,'temperature':9,'gravity':2}");
    execute(table, "{'cmd':'reset'}");
    assert_int_equal(table_hash(table), table_hash(fresh));
    assert_exactly(table->setup->box.width, fresh->setup->box.width);
    assert_int_equal(setup_ball(table->setup, 21).color, setup_ball(fresh->setup, 21).color);
    table_destroy(table);
    table_destroy(fresh);
}

TEST(a_refusal_names_its_cause_and_changes_nothing) {
    Table *table = make_table("{" GAS ",'periodic':'y'}");
    assert_refused(table, "{'cmd':'edit','n':5,'radius':1}", "set changes it and starts a new run");
    assert_refused(table, "{'cmd':'edit','groups':null}", "set changes it");
    assert_refused(table, "{'cmd':'edit','balls':[{'x':1,'y':1}]}", "set changes it");
    assert_refused(table, "{'cmd':'edit','width':30}", "piston moves the right wall");
    assert_refused(table, "{'cmd':'edit','temprature':2}", "temperature");
    assert_refused(table, "{'cmd':'edit','temperature':null}", "set can unset it");
    assert_refused(table, "{'cmd':'edit','n':null}", "set can unset it");
    assert_refused(table, "{'cmd':'edit','n':-1}", "n must be");
    assert_refused(table, "{'cmd':'edit','temperature':2,'n':5000}", "n is 5000");
    assert_refused(table, "{'cmd':'edit','gravity':1}", "periodic");
    assert_refused(table, "{'cmd':'edit','obstacles':[{'center':[20,10],'radius':20}]}", "ball");
    assert_int_equal(assert_refused(table, "{'cmd':'edit','n':2e6}", "n must be").code,
                     ERROR_TOO_LARGE);
    table_destroy(table);
}

TEST(a_refusal_of_more_balls_names_their_group_and_promises_no_number) {
    Table *table = make_table("{'width':20,'height':10,'radius':0.5,'groups':"
                              "[{'n':5},{'n':5,'name':'cold'}]}");
    Error error = assert_refused(table, "{'cmd':'edit','n':900}", "n is 900");
    assert_string_equal(error.message,
                        "n is 900, but the 20 by 10 table has no room for so many balls of radius "
                        "0.5 beside the 10 that it has; they would join groups[1] (\"cold\")");
    assert_string_equal(error.field, "n");
    table_destroy(table);
}

TEST(an_edit_that_can_have_no_effect_draws_a_warning) {
    Table *table = make_table("{" GAS ",'periodic':'xy'}");
    execute_warned(table, "{'cmd':'edit','wall_temperature':2}", "the box has no walls");
    execute_warned(table, "{'cmd':'edit','n':61}", NULL);
    table_destroy(table);

    table = make_table("{" GAS "}");
    execute_warned(table, "{'cmd':'edit','obstacles':[{'center':[50,5],'radius':1,'name':'far'}]}",
                   "obstacles[0] (\"far\") is outside the 40 by 20 table");
    execute(table, "{'cmd':'piston','width':60,'speed':1}");
    execute_warned(table, "{'cmd':'edit','obstacles':[{'center':[51,5],'radius':1}]}", NULL);
    table_destroy(table);
}

TEST(an_edit_that_is_based_on_an_older_scene_is_a_conflict) {
    Table *table = make_table("{" GAS "}");
    execute(table, "{'cmd':'step','ticks':3}");
    execute(table, "{'cmd':'edit','n':61,'based_on':1}");
    Error error = assert_refused(table, "{'cmd':'edit','n':62,'based_on':4}", "since seq 4");
    assert_int_equal(error.code, ERROR_CONFLICT);
    assert_string_equal(error.field, "based_on");
    execute(table, "{'cmd':'edit','n':62,'based_on':5}");
    execute(table, "{'cmd':'reset'}");
    assert_refused(table, "{'cmd':'edit','n':63,'based_on':6}", "since seq 6");
    table_destroy(table);
}

TEST(on_cloth_balls_are_added_at_rest_and_the_others_keep_their_spin_and_pockets) {
    Table *table = make_table("{'model':'cloth','balls':[{'x':0.3,'y':0.3,'vx':-1,'vy':-1},"
                              "{'x':1,'y':0.6,'vx':0.5,'wz':40}]}");
    execute(table, "{'cmd':'advance','until':1}");
    State *before = table_state(table);
    execute(table, "{'cmd':'edit','n':5}");
    State *after = table_state(table);
    assert_true(state_spins(after)[0].spin.pocketed);
    assert_int_equal(state_spins(after)[0].drop.number, 1);
    assert_exactly(state_spins(after)[0].drop.t, state_spins(before)[0].drop.t);
    assert_true(state_spins(before)[1].spin.wz > 0);
    assert_exactly(state_spins(after)[1].spin.wz, state_spins(before)[1].spin.wz);
    assert_exactly(after->totals.energy, before->totals.energy);
    state_release(before);
    state_release(after);
    execute(table, "{'cmd':'advance','until':'rest'}");
    assert_refused(table, "{'cmd':'edit','temperature':1}", "no temperature to edit");
    assert_refused(table, "{'cmd':'edit','gravity':0}", "needs \"model\": \"disks\"");
    assert_refused(table, "{'cmd':'edit','obstacles':[]}", "needs \"model\": \"disks\"");
    assert_refused(table, "{'cmd':'piston','width':2,'speed':1}", "no piston");
    table_destroy(table);
}

TEST(an_edit_of_the_balls_frees_a_wedged_table) {
    Table *table = make_table("{'width':6,'height':10,'radius':1,'balls':"
                              "[{'x':1,'y':5,'vx':1},{'x':3,'y':5},{'x':5,'y':5}]}");
    execute(table, "{'cmd':'step'}");
    execute(table, "{'cmd':'edit','name':'still wedged'}");
    assert_true(table->stuck);
    execute(table, "{'cmd':'edit','n':2,'temperature':1}");
    assert_string_equal(table->status.reason, "");
    execute(table, "{'cmd':'advance','until':20}");
    assert_false(table->stuck);
    assert_exactly(table->status.t, 20);
    table_destroy(table);
}

TEST(in_the_middle_of_a_tick_a_plan_is_only_a_forecast) {
    Table *table = make_table("{" GAS ",'dt':1e6}"), *twin = make_table("{" GAS "}");
    assert_false(table_tick(table, 500));
    const char *const commands[] = {"{'cmd':'edit','n':70}",
                                    "{'cmd':'piston','width':9,'speed':1}"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Change change = planned(table, commands[i]);
        assert_true(change.is_forecast && !change_is_empty(table, &change));
        change_discard(&change);
    }
    table_cut_tick(table);
    char advance[64];
    snprintf(advance, sizeof advance, "{'cmd':'advance','until':%.17g}", table->status.t);
    execute(twin, advance);
    execute(table, commands[0]);
    execute(twin, commands[0]);
    assert_int_equal(table_hash(table), table_hash(twin));
    table_destroy(table);
    table_destroy(twin);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(temperature_scales_every_velocity_alike),
        cmocka_unit_test(the_same_temperature_heats_a_gas_that_has_cooled_or_stopped),
        cmocka_unit_test(adding_and_removing_balls_leaves_the_others_as_they_are),
        cmocka_unit_test(new_balls_come_at_the_present_temperature),
        cmocka_unit_test(new_balls_refill_their_groups_and_then_join_the_last),
        cmocka_unit_test(a_ball_in_the_way_of_an_obstacle_is_moved_with_a_warning),
        cmocka_unit_test(an_edit_changes_the_law_only_if_it_needs_to),
        cmocka_unit_test(a_new_name_or_dt_changes_no_bits),
        cmocka_unit_test(reset_starts_from_the_edited_keys),
        cmocka_unit_test(a_refusal_names_its_cause_and_changes_nothing),
        cmocka_unit_test(a_refusal_of_more_balls_names_their_group_and_promises_no_number),
        cmocka_unit_test(an_edit_that_can_have_no_effect_draws_a_warning),
        cmocka_unit_test(an_edit_that_is_based_on_an_older_scene_is_a_conflict),
        cmocka_unit_test(
            on_cloth_balls_are_added_at_rest_and_the_others_keep_their_spin_and_pockets),
        cmocka_unit_test(an_edit_of_the_balls_frees_a_wedged_table),
        cmocka_unit_test(in_the_middle_of_a_tick_a_plan_is_only_a_forecast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
