/* The command `piston`, alone and among edits. */
#include "table/checkpoint.h"
#include "unit/table/edits.h"

static void assert_piston(const Table *table, double width, PistonMode mode) {
    PistonSample piston = summary_of(table).piston;
    assert_near(piston.width, width, 1e-12);
    assert_int_equal(piston.mode, mode);
}

TEST(the_wall_moves_from_where_it_is_through_edits_and_further_strokes) {
    Table *table = make_table("{" GAS "}");
    execute(table, "{'cmd':'piston','width':40,'speed':1}");
    assert_int_equal(table->status.seq, 1);
    assert_int_equal(table->setup->law->version, 1);
    execute_warned(table, "{'cmd':'piston','width':20,'speed':1}", NULL);
    assert_int_equal(table->setup->law->version, 2);
    execute(table, "{'cmd':'advance','until':5}");
    execute(table, "{'cmd':'edit','n':150}");
    assert_all_clear(table);
    execute(table, "{'cmd':'set','dt':0.2}");
    execute(table, "{'cmd':'advance','until':10}");
    assert_piston(table, 30, PISTON_MOVING);
    execute(table, "{'cmd':'piston','width':50,'speed':2}");
    execute(table, "{'cmd':'advance','until':12}");
    assert_piston(table, 34, PISTON_MOVING);
    execute(table, "{'cmd':'piston','width':34,'speed':2}");
    execute(table, "{'cmd':'advance','until':13}");
    assert_piston(table, 34, PISTON_STILL);
    execute(table, "{'cmd':'piston','width':45,'speed':11}");
    execute(table, "{'cmd':'advance','until':30}");
    execute(table, "{'cmd':'edit','n':160}");
    assert_piston(table, 45, PISTON_STILL);
    assert_all_clear(table);
    assert_int_equal(table->status.run, 1);
    table_destroy(table);
}

TEST(a_piston_that_cannot_get_there_warns_and_stalls_until_it_is_moved_again) {
    Table *table = make_table("{'width':10,'height':7.3,'n':20,'radius':0.5,'dt':0.01}");
    execute_warned(table, "{'cmd':'piston','width':0.5,'speed':1}", "will probably stall");
    while (summary_of(table).piston.mode == PISTON_MOVING) execute(table, "{'cmd':'step'}");
    PistonSample piston = summary_of(table).piston;
    assert_int_equal(piston.mode, PISTON_STALLED);
    assert_near(piston.width, 2.9, 0.3);
    assert_all_clear(table);
    Table *twin = restored(table);
    assert_piston(twin, piston.width, PISTON_STALLED);
    execute(twin, "{'cmd':'edit','n':10,'temperature':1}");
    execute(twin, "{'cmd':'step'}");
    assert_piston(twin, piston.width, PISTON_STILL);
    execute(table, "{'cmd':'piston','width':40,'speed':1e6}");
    execute(table, "{'cmd':'step'}");
    assert_piston(table, 40, PISTON_STILL);
    table_destroy(table);
    table_destroy(twin);
}

TEST(a_piston_passes_an_open_obstacle_and_stalls_on_balls_that_a_closed_one_holds) {
    Table *table = make_table("{'width':40,'height':20,'radius':1,"
                              "'balls':[{'x':30,'y':10,'vx':0.5,'vy':0.3}],"
                              "'obstacles':[{'name':'door','from':[20,0],'to':[20,20]}]}");
    Table *opened = restored(table);
    execute_warned(table, "{'cmd':'piston','width':10,'speed':1}", "obstacles[0] (\"door\")");
    execute(table, "{'cmd':'advance','until':18.1}");
    assert_int_equal(summary_of(table).piston.mode, PISTON_STALLED);
    assert_true(summary_of(table).piston.width > 22);
    assert_all_clear(table);
    execute(opened, "{'cmd':'edit','obstacles':[{'from':[20,0],'to':[20,20],'open':true}]}");
    execute_warned(opened, "{'cmd':'piston','width':10,'speed':1}", NULL);
    execute(opened, "{'cmd':'advance','until':31}");
    execute(opened, "{'cmd':'edit','n':3}");
    assert_piston(opened, 10, PISTON_STILL);
    table_destroy(restored(opened));
    table_destroy(table);
    table_destroy(opened);
}

TEST(a_stroke_that_cannot_work_is_refused) {
    Table *table = make_table("{" GAS ",'periodic':'x'}");
    assert_refused(table, "{'cmd':'piston','width':30,'speed':1}", "periodic");
    execute(table, "{'cmd':'set','periodic':null}");
    assert_refused(table, "{'cmd':'piston','width':30}", "speed");
    assert_refused(table, "{'cmd':'piston','width':30,'speed':0}", "speed");
    assert_refused(table, "{'cmd':'piston','width':0,'speed':1}", "width");
    assert_refused(table, "{'cmd':'piston','width':1e12,'speed':1}", "width must be at most 5e+08");
    table_destroy(table);
}

TEST(reset_and_set_go_back_to_the_width_of_the_scene) {
    const char *const commands[] = {"{'cmd':'reset'}", "{'cmd':'set','width':40}"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Table *table = make_table("{" GAS "}");
        uint64_t first = table_hash(table);
        execute(table, "{'cmd':'piston','width':20,'speed':1}");
        execute(table, "{'cmd':'advance','until':5}");
        execute(table, commands[i]);
        assert_int_equal(table_hash(table), first);
        assert_int_equal(table->setup->law->version, 1);
        assert_piston(table, 40, PISTON_STILL);
        table_destroy(table);
    }
}

TEST(place_shoot_and_preview_know_where_the_wall_is) {
    Table *table = make_table("{'width':10,'height':10,'radius':1,'balls':[{'x':2,'y':5}]}");
    execute(table, "{'cmd':'piston','width':30,'speed':1}");
    execute(table, "{'cmd':'advance','until':10}");
    assert_refused(table, "{'cmd':'place','ball':0,'x':19.5,'y':5}", "outside");
    execute(table, "{'cmd':'place','ball':0,'x':17,'y':5}");
    Preview preview;
    Error error;
    assert_true(preview_shot(table, 0, (Shot){.vx = 3}, &preview, &error));
    assert_near(preview.log.motions[1].t, 11, 1e-12);
    assert_near(preview.log.motions[1].start.vx, -1, 1e-12);
    free(preview.log.motions);
    execute(table, "{'cmd':'shoot','ball':0,'vx':3,'vy':0}");
    execute(table, "{'cmd':'advance','until':12}");
    assert_near(ball_of(table, 0).x, 19, 1e-12);
    assert_near(summary_of(table).stats.piston_work, -4, 1e-12);
    table_destroy(table);
}

TEST(place_and_preview_look_across_a_seam) {
    Table *table = make_table("{'width':10,'height':10,'radius':1,'periodic':'x','balls':"
                              "[{'x':0.5,'y':5},{'x':5,'y':2}]}");
    assert_refused(table, "{'cmd':'place','ball':1,'x':9.5,'y':5}", "overlap ball 0");
    execute(table, "{'cmd':'place','ball':1,'x':9.5,'y':2}");
    Preview preview;
    Error error;
    assert_true(preview_shot(table, 1, (Shot){.vx = 1}, &preview, &error));
    assert_true(preview.log.count > 100 && motion_log_is_whole(&preview.log) && !preview.at_rest);
    assert_near(preview.log.motions[1].start.x, 0, 1e-9);
    free(preview.log.motions);
    table_destroy(table);
}

/* It begins under version 1, and has every kind of edit, most of them in the middle of a stroke. */
static const char *const EXPERIMENT[] = {
    "{'cmd':'advance','until':3}",
    "{'cmd':'edit','n':70,'temperature':2}",
    "{'cmd':'advance','until':5}",
    "{'cmd':'piston','width':20,'speed':0.7}",
    "{'cmd':'advance','until':9}",
    "{'cmd':'edit','gravity':0.3,'wall_temperature':3,'restitution':0.9}",
    "{'cmd':'advance','until':13.1}",
    "{'cmd':'edit','obstacles':[{'center':[9,5],'radius':4},{'from':[0,15],'to':[15,12]}]}",
    "{'cmd':'advance','until':15}",
    "{'cmd':'edit','n':50}",
    "{'cmd':'shoot','ball':3,'vx':4,'vy':1}",
    "{'cmd':'advance','until':17}",
    "{'cmd':'piston','width':55,'speed':3}",
    "{'cmd':'edit','temperature':0}",
    "{'cmd':'edit','n':90,'temperature':1,'wall_temperature':null,'wall_restitution':0.8}",
    "{'cmd':'advance','until':22}",
};

static void assert_agree(const Table *one, const Table *other) {
    assert_int_equal(table_hash(one), table_hash(other));
    State ours = summary_of(one), theirs = summary_of(other);
    assert_memory_equal(&ours.stats, &theirs.stats, sizeof ours.stats);
    assert_exactly(ours.piston.width, theirs.piston.width);
    assert_int_equal(ours.piston.mode, theirs.piston.mode);
}

TEST(an_experiment_has_one_hash_for_any_dt_and_through_checkpoints) {
    Table *table = make_table("{" GAS ",'dt':0.3}"), *fine = make_table("{" GAS ",'dt':0.0137}");
    Table *twin = make_table("{" GAS ",'dt':1e6}");
    for (size_t i = 0; i < COUNT_OF(EXPERIMENT); i++) {
        execute(table, EXPERIMENT[i]);
        execute(fine, EXPERIMENT[i]);
        execute(twin, EXPERIMENT[i]);
        Buffer bytes = saved(twin);
        assert_true(bytes.size <= checkpoint_max_size(&twin->setup->scene));
        buffer_free(&bytes);
        Table *next = restored(twin);
        table_destroy(twin);
        twin = next;
        assert_agree(table, fine);
        assert_agree(table, twin);
    }
    assert_int_equal(summary_of(table).piston.mode, PISTON_MOVING);
    table_destroy(table);
    table_destroy(fine);
    table_destroy(twin);
}

/* The energy that the totals do not explain. It must stay as it was. */
static double unexplained_energy(const Table *table) {
    State state = summary_of(table);
    return state.totals.energy + state.totals.potential -
           (state.stats.wall_heat + state.stats.piston_work + state.stats.command_energy -
            state.stats.dissipated);
}

TEST(the_first_law_closes_across_edits_and_strokes) {
    Table *table = make_table("{" GAS ",'gravity':0}");
    double first = unexplained_energy(table);
    for (size_t i = 0; i < COUNT_OF(EXPERIMENT); i++) {
        execute(table, EXPERIMENT[i]);
        assert_near(unexplained_energy(table), first, 1e-10);
    }
    WorldStats stats = summary_of(table).stats;
    assert_true(fabs(stats.wall_heat) > 1 && fabs(stats.piston_work) > 1);
    assert_true(fabs(stats.command_energy) > 1 && stats.dissipated > 1);
    table_destroy(table);
}

static double between(Random *random, double low, double high) {
    return low + (high - low) * random_uniform(random);
}

static void write_random_command(Buffer *out, Random *random) {
    double x = between(random, 0, 12), y = between(random, 0, 8), size = between(random, 0.1, 3);
    double other_x = between(random, 0, 12), other_y = between(random, 0, 8);
    switch (random_below(random, 12)) {
    case 0: buffer_printf(out, "{'cmd':'edit','n':%d}", (int)(2 * x)); break;
    case 1: buffer_printf(out, "{'cmd':'edit','temperature':%d}", (int)size); break;
    case 2: buffer_printf(out, "{'cmd':'edit','gravity':%d}", (int)size); break;
    case 3: buffer_printf(out, "{'cmd':'edit','wall_temperature':%g}", size); break;
    case 4:
        buffer_printf(out,
                      "{'cmd':'edit','wall_temperature':null,'restitution':%g,"
                      "'wall_restitution':%g}",
                      (int)size / 2.0, (int)(y / 3) / 2.0);
        break;
    case 5:
        buffer_printf(out, "{'cmd':'edit','obstacles':[{'from':[%g,%g],'to':[%g,%g]}]}", x, y,
                      other_x, other_y);
        break;
    case 6:
        buffer_printf(out,
                      "{'cmd':'edit','obstacles':[{'center':[%g,%g],'radius':%g},"
                      "{'center':[%g,%g],'radius':2,'angles':[100,300]}]}",
                      x, y, size / 2, other_x, other_y);
        break;
    case 7: buffer_printf(out, "{'cmd':'place','ball':0,'x':%g,'y':%g}", x, y); break;
    case 8: buffer_printf(out, "{'cmd':'shoot','ball':1,'vx':%g,'vy':%g}", x - 6, y - 4); break;
    default: buffer_printf(out, "{'cmd':'piston','width':%g,'speed':%g}", 1.5 * x + 0.1, 2 * size);
    }
}

/* A tick is cut if it takes long, as one does that crushes the gas. */
static void tick_briefly(Table *table) {
    if (table->stuck || table_tick(table, testing_long() ? 20000 : 2000)) return;
    table_cut_tick(table);
}

TEST(random_edits_and_strokes_leave_a_sound_table) {
    static const char *const SIDES[] = {"null", "null", "'x'", "'y'"};
    int accepted = 0, seeds = testing_long() ? 400 : 8;
    for (int seed = 1; seed <= seeds; seed++) {
        Buffer text = {0};
        buffer_printf(&text,
                      "{'width':12,'height':8,'dt':1,'temperature':1,'seed':%d,'periodic':%s,"
                      "'groups':[{'n':4,'radius':0.7,'mass':3},{'n':8,'radius':0.31}]}",
                      seed, SIDES[seed % 4]);
        Table *table = make_table(text.data);
        Random random = random_seeded((uint64_t)seed);
        double first = unexplained_energy(table), largest = 1;
        for (int i = 0; i < 25; i++) {
            buffer_clear(&text);
            write_random_command(&text, &random);
            accepted += try_begin(table, text.data, &(Error){0});
            Table *twin = restored(table);
            tick_briefly(table);
            while (twin->status.seq < table->status.seq)
                table_repeat_cut(twin, table_last_cut(table), WORLD_NO_LIMIT);
            assert_agree(table, twin);
            table_destroy(twin);
            assert_all_clear(table);
            State now = summary_of(table);
            largest = fmax(largest, now.totals.energy + fabs(now.stats.piston_work));
            assert_near(unexplained_energy(table), first, 1e-9 * largest);
        }
        buffer_free(&text);
        table_destroy(table);
    }
    assert_true(accepted > 15 * seeds);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_wall_moves_from_where_it_is_through_edits_and_further_strokes),
        cmocka_unit_test(a_piston_that_cannot_get_there_warns_and_stalls_until_it_is_moved_again),
        cmocka_unit_test(
            a_piston_passes_an_open_obstacle_and_stalls_on_balls_that_a_closed_one_holds),
        cmocka_unit_test(a_stroke_that_cannot_work_is_refused),
        cmocka_unit_test(reset_and_set_go_back_to_the_width_of_the_scene),
        cmocka_unit_test(place_shoot_and_preview_know_where_the_wall_is),
        cmocka_unit_test(place_and_preview_look_across_a_seam),
        cmocka_unit_test(an_experiment_has_one_hash_for_any_dt_and_through_checkpoints),
        cmocka_unit_test(the_first_law_closes_across_edits_and_strokes),
        cmocka_unit_test(random_edits_and_strokes_leave_a_sound_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
