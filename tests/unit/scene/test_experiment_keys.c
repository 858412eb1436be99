/* The scene keys of an experiment: reading and writing them, groups, and what is refused. */
#include "support/tables.h"
#include "table/checkpoint.h"

#define MIXTURE                                                                                    \
    "'width':60,'height':30,'radius':0.5,'groups':["                                               \
    "{'n':30,'name':'hot','temperature':4,'region':[0,0,20,30]},"                                  \
    "{'n':10,'radius':1,'mass':7,'color':'blue','temperature':0.25}]"

static void check_group_sizes(const Setup *setup, uint32_t first, uint32_t second) {
    assert_int_equal(setup->groups[0].first, setup->listed);
    assert_int_equal(setup->groups[0].count, first);
    assert_int_equal(setup->groups[1].first, setup->listed + first);
    assert_int_equal(setup->groups[1].count, second);
}

/* Checks a group's mean kinetic energy, and returns the size of its momentum. */
static double check_temperature(const Table *table, uint32_t index, double temperature) {
    const Group *group = &table->setup->groups[index];
    State *sample = table_state(table);
    double energy = 0, px = 0, py = 0;
    for (uint32_t id = group->first; id < group->first + group->count; id++) {
        BallSample ball = sample->balls[id];
        energy += group->mass * (ball.vx * ball.vx + ball.vy * ball.vy) / 2;
        px += group->mass * ball.vx;
        py += group->mass * ball.vy;
    }
    state_release(sample);
    assert_near(energy / group->count, temperature, 1e-14 * temperature);
    return hypot(px, py);
}

static Setup *edited(const Setup *setup, const char *text) {
    Scene keys;
    Error error;
    assert_true(try_scene(text, &keys, &error));
    Setup *next = setup_edit(setup, &keys, DEFAULT_MAX_BALLS, &error);
    assert_non_null(next);
    scene_clear(&keys);
    return next;
}

TEST(each_key_brings_in_version_2_and_null_takes_it_away) {
    static const char *const CHANGES[][2] = {
        {"{'cmd':'set','gravity':0}", "{'cmd':'set','gravity':null,'seed':2}"},
        {"{'cmd':'set','periodic':'x'}", "{'cmd':'set','periodic':null}"},
        {"{'cmd':'set','wall_temperature':2}", "{'cmd':'set','wall_temperature':null}"},
        {"{'cmd':'set','groups':[{'n':3}]}", "{'cmd':'set','groups':null}"},
        {"{'cmd':'set','obstacles':[{'center':[9,9],'radius':1}]}",
         "{'cmd':'set','obstacles':null}"}};
    Table *table = make_table("{}");
    for (size_t i = 0; i < COUNT_OF(CHANGES); i++) {
        execute(table, CHANGES[i][0]);
        assert_int_equal(table->setup->law->version, 2);
        uint64_t seq = table->status.seq;
        execute(table, CHANGES[i][0]);
        assert_int_equal(table->status.seq, seq);
        execute(table, CHANGES[i][1]);
        assert_int_equal(table->setup->law->version, 1);
        assert_int_equal(table->status.count, 10);
    }
    table_destroy(table);
}

TEST(gravity_alone_leaves_the_start_as_it_was) {
    static const char *const SCENES[] = {"{'n':50}", "{'n':70,'width':500}"};
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        Table *table = make_table(SCENES[i]);
        uint64_t hash = table_hash(table);
        execute(table, "{'cmd':'set','gravity':3}");
        assert_int_equal(table_hash(table), hash);
        table_destroy(table);
    }
}

TEST(the_keys_are_written_as_they_were_read) {
    char *text = double_quoted(
        "{'groups':[{'n':2},{'n':1,'name':'a \\'b\\'','radius':0.30000000000000004,'mass':2,"
        "'color':'#0000ff','temperature':0,'region':[0,1,2,3.5]}],"
        "'obstacles':[{'from':[0,0.1],'to':[-3,4],'name':'door','open':true},"
        "{'center':[1,2],'radius':0.7},{'center':[1,2],'radius':3,'angles':[300,60]}],"
        "'gravity':9.81,'periodic':'x','wall_temperature':0.1}");
    Scene scene;
    Error error;
    assert_true(try_scene(text, &scene, &error));
    scene_bind(&scene);
    Buffer written = {0};
    scene_write_stored(&written, &scene);
    assert_string_equal(written.data, text);
    assert_true(written.size < scene_lists_text_size(&scene));
    buffer_free(&written);
    scene_clear(&scene);
    free(text);
}

TEST(a_group_starts_at_exactly_its_temperature_without_momentum) {
    Table *table = make_table("{" MIXTURE ",'balls':[{'x':5,'y':5,'vx':9}]}");
    assert_int_equal(table->status.count, 41);
    check_group_sizes(table->setup, 30, 10);
    assert_near(check_temperature(table, 0, 4), 0, 1e-13);
    assert_near(check_temperature(table, 1, 0.25), 0, 1e-13);
    assert_exactly(setup_ball(table->setup, 30).def.radius, 0.5);
    assert_exactly(setup_ball(table->setup, 31).def.mass, 7);
    assert_int_equal(setup_ball(table->setup, 40).color, 0x0000ff);

    /* One ball cannot have both a temperature and no momentum, so it has the temperature. */
    execute(table, "{'cmd':'set','temperature':3,"
                   "'groups':[{'n':1,'mass':6},{'n':0},{'n':2},{'n':5,'temperature':0}]}");
    assert_near(check_temperature(table, 0, 3), 6, 1e-13);
    assert_near(check_temperature(table, 2, 3), 0, 1e-13);
    assert_exactly(check_temperature(table, 3, 0), 0);
    assert_int_not_equal(setup_ball(table->setup, 1).color, setup_ball(table->setup, 2).color);
    assert_int_equal(setup_ball(table->setup, 2).color, setup_ball(table->setup, 3).color);
    table_destroy(table);
}

TEST(n_scales_the_groups_and_new_groups_replace_n) {
    Table *table = make_table("{" MIXTURE ",'n':101}");
    check_group_sizes(table->setup, 76, 25);
    execute(table, "{'cmd':'set','n':3}");
    check_group_sizes(table->setup, 2, 1);
    execute(table, "{'cmd':'set','n':0}");
    check_group_sizes(table->setup, 0, 0);
    execute(table, "{'cmd':'set','groups':[{'n':1},{'n':1},{'n':1}]}");
    assert_int_equal(table->status.count, 3);
    execute(table, "{'cmd':'set','n':8}");
    check_group_sizes(table->setup, 3, 3);
    assert_int_equal(table->setup->groups[2].count, 2);
    table_destroy(table);
}

#define THREE_BALLS                                                                                \
    "'radius':1,'balls':[{'x':5,'y':5},{'x':10,'y':5,'vx':2},{'x':15,'y':5,'vx':4,'mass':3}]"

TEST(listed_groups_share_out_the_last_listed_balls) {
    Table *table = make_table("{" THREE_BALLS ",'n':5,'groups':[{'n':1,'listed':true},"
                              "{'n':1,'mass':3,'listed':true}]}");
    const Group *groups = table->setup->groups;
    assert_true(groups[0].first == 1 && groups[0].count == 1);
    assert_true(groups[1].first == 2 && groups[1].count == 3);
    State *sample = table_state(table);
    assert_true(sample->temperatures[0] == 2 && sample->balls[2].vx == 4);
    assert_true(setup_ball(table->setup, 4).def.mass == 3);
    state_release(sample);
    table_destroy(table);

    static const char *const REFUSED[][2] = {
        {"{" THREE_BALLS ",'groups':[{'n':4,'listed':true}]}", "but balls has only 3"},
        {"{'groups':[{'n':4,'listed':true}]}", "but balls has only 0"},
        {"{" THREE_BALLS ",'groups':[{'n':2,'listed':true}]}", "ball 2 must have the group's"},
        {"{" THREE_BALLS ",'groups':[{'n':1,'listed':true},{'n':1}]}", "all groups or for none"}};
    for (size_t i = 0; i < COUNT_OF(REFUSED); i++) {
        Error error;
        assert_null(try_table(REFUSED[i][0], &error));
        assert_contains(error.message, REFUSED[i][1]);
    }
}

TEST(an_edit_of_n_keeps_the_box_and_every_ball_that_stays) {
    static const char *const SCENES[] = {"{'groups':[{'n':60},{'n':40,'radius':9,'mass':2}]}",
                                         "{'n':100,'left_color':'red','color':'blue'}"};
    static const char *const EDITS[] = {"{'n':20}", "{'n':75}", "{'n':0}", "{'n':130}"};
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        Table *table = make_table(SCENES[i]);
        Setup *setup = setup_retain(table->setup);
        for (size_t k = 0; k < COUNT_OF(EDITS); k++) {
            Setup *next = edited(setup, EDITS[k]);
            setup_release(setup);
            setup = next;
            assert_exactly(setup->box.width, table->setup->box.width);
            for (uint32_t id = 0; id < setup->count; id++) {
                ListedBall now = setup_ball(setup, id);
                ListedBall before = setup_ball(table->setup, id < 100 ? id : 99);
                assert_int_equal(now.color, before.color);
                assert_exactly(now.def.radius, before.def.radius);
            }
        }
        setup_release(setup);
        table_destroy(table);
    }
}

TEST(edits_are_stored_with_their_run_and_left_out_of_a_new_one) {
    Table *table = make_table("{" MIXTURE "}");
    Error error;
    Setup *fewer = edited(table->setup, "{'n':32}");
    Setup *squeezed = setup_with_stroke(fewer, 70, (Stroke){0.1, 40, 0.3}, &error);
    Buffer text = {0};
    scene_write_stored(&text, &squeezed->scene);
    Scene scene;
    assert_true(scene_read_stored(text.data, text.size, 2, &scene, &error));

    Setup *restored = setup_create(&scene, 0, DEFAULT_MAX_BALLS, &error);
    check_group_sizes(restored, 30, 2);
    assert_exactly(restored->box.width, 70);
    assert_exactly(restored->widest, 70);
    assert_memory_equal(&restored->stroke, &squeezed->stroke, sizeof(Stroke));
    Setup *fresh = setup_create_for_new_run(&scene, 0, DEFAULT_MAX_BALLS, &error);
    check_group_sizes(fresh, 24, 8);
    assert_exactly(fresh->widest, 60);
    assert_exactly(fresh->stroke.speed, 0);

    Setup *joined = edited(fewer, "{'periodic':'x'}");
    assert_null(setup_with_stroke(joined, 60, (Stroke){0, 40, 1}, &error));
    assert_contains(error.message, "no right wall");

    Setup *setups[] = {fewer, squeezed, restored, fresh, joined};
    for (size_t i = 0; i < COUNT_OF(setups); i++) setup_release(setups[i]);
    scene_clear(&scene);
    buffer_free(&text);
    table_destroy(table);
}

TEST(a_scene_that_cannot_work_is_refused_with_its_cause) {
    static const struct {
        const char *scene, *field, *message;
    } CASES[] = {
        {"{'gravity':-9.81}", "gravity", "a positive gravity pulls downwards"},
        {"{'gravity':1,'periodic':'xy'}", "gravity", "no floor"},
        {"{'gravity':1e12,'height':1e11,'radius':1e3,'n':0}", "gravity", "at most 1e+11"},
        {"{'periodic':true}", "periodic", "\"x\", \"y\" or \"xy\""},
        {"{'periodic':''}", "periodic", "\"x\", \"y\" or \"xy\""},
        {"{'periodic':'y','height':50,'n':1}", "radius", "height must be above the diameter, 50"},
        {"{'periodic':'x','width':60,'balls':[{'x':1,'y':99,'radius':30}]}", "balls[0].radius",
         "width must be above the diameter"},
        {"{'periodic':'x','width':60,'groups':[{'n':1},{'n':1,'name':'big','radius':31}]}",
         "groups[1].radius", "groups[1] (\"big\"): the sides are joined"},
        {"{'periodic':'x','balls':[{'x':5,'y':99},{'x':490,'y':99}]}", "balls",
         "balls 0 and 1 overlap by 35 across the joined sides"},
        {"{'periodic':'x','width':500,'balls':[{'x':530,'y':99}]}", "balls", "outside"},
        {"{'periodic':'x','obstacles':[{'from':[0,1],'to':[751,1]}]}", "obstacles[0]",
         "from -250 to 750"},
        {"{'wall_temperature':0}", "wall_temperature", "above 0"},
        {"{'wall_temperature':1e20,'mass':1e-9}", "wall_temperature", "at most 1e+13"},
        {"{'model':'cloth','gravity':0}", "gravity", "gravity needs \"model\": \"disks\""},
        {"{'model':'cloth','groups':[{'n':1}]}", "groups", "needs \"model\": \"disks\""},
        {"{'model':'cloth','obstacles':[]}", "obstacles", "needs \"model\": \"disks\""},
        {"{'restart_after':1}", "restart_after", "\"cloth\" or gravity"},
        {"{'obstacles':{}}", "obstacles", "a list"},
        {"{'obstacles':[7]}", "obstacles[0]", "a JSON object"},
        {"{'obstacles':[{'name':'a'}]}", "obstacles[0]", "(\"a\"): an obstacle needs from and to"},
        {"{'obstacles':[{'centre':[1,1],'name':'p'}]}", "obstacles[0].centre",
         "obstacles[0] (\"p\"): unknown key \"centre\"; did you mean \"center\"?"},
        {"{'obstacles':[{'from':[1,1]}]}", "obstacles[0].to", "to is missing"},
        {"{'obstacles':[{'from':[1,1],'to':[1,1]}]}", "obstacles[0].to", "the same point"},
        {"{'obstacles':[{'from':[1,1,1],'to':[1,2]}]}", "obstacles[0].from", "a list of 3"},
        {"{'obstacles':[{'from':[1,'a'],'to':[1,2]}]}", "obstacles[0].from", "must be a number"},
        {"{'obstacles':[{'from':[1,1],'to':[1,2],'radius':1}]}", "obstacles[0].radius", "segment"},
        {"{'obstacles':[{'center':[1,1],'radius':0}]}", "obstacles[0].radius", "from 1e-09"},
        {"{'obstacles':[{'center':[1,1],'radius':1,'angles':[9,9]}]}", "obstacles[0].angles",
         "no length"},
        {"{'obstacles':[{'center':[1,1],'radius':1,'angles':[360,0]}]}", "obstacles[0].angles",
         "a ring is [0, 360]"},
        {"{'obstacles':[{'center':[1,1],'radius':1,'angles':[0,361]}]}", "obstacles[0].angles",
         "at most 360"},
        {"{'obstacles':[{'from':[1,1],'to':[1,1e12]}]}", "obstacles[0]", "at most 2.5e+10"},
        {"{'balls':[{'x':99,'y':99}],'obstacles':[{'center':[99,99],'radius':80,'name':'sun'}]}",
         "balls", "ball 0, of radius 25 at (99, 99), overlaps obstacles[0] (\"sun\") by 105"},
        {"{'periodic':'y','balls':[{'x':99,'y':390}],'obstacles':[{'from':[0,5],'to':[200,5]}]}",
         "balls", "overlaps obstacles[0] by 10"},
        {"{'obstacles':[{'center':[250,200],'radius':400,'name':'rim'}]}", "obstacles",
         "obstacles[0] (\"rim\") is a solid peg, and leaves no place"},
        {"{'obstacles':[{'center':[250,200],'radius':250}]}", "n", "balls can be placed"},
        {"{'obstacles':[{'center':[250,200],'radius':190}],"
         "'groups':[{'n':2,'name':'a','region':[200,150,300,250]}]}",
         "obstacles", "groups[0] (\"a\"): obstacles[0] is a solid peg"},
        {"{'groups':[{'n':1,'radius':201}],'width':500}", "groups[0].n",
         "its 1 ball of radius 201 cannot be placed"},
        {"{'groups':[{'name':'a'}]}", "groups[0].n", "groups[0] (\"a\"): n is missing"},
        {"{'groups':[{'n':1,'temp':1}]}", "groups[0].temp", "did you mean \"temperature\"?"},
        {"{'groups':[{'n':1,'region':[5,0,1,1]}]}", "groups[0].region", "lower left corner first"},
        {"{'groups':[{'n':1,'region':[0,0,20,400]}]}", "groups[0].region", "holds no centre"},
        {"{'groups':[{'n':1,'radius':1e-8}]}", "groups[0].radius", "at least 5e-07"},
        {"{'groups':[{'n':1,'mass':1e-20,'temperature':1e3}]}", "groups[0].temperature", "100"},
        {"{'groups':[{'n':2},{'n':3,'name':'b','region':[99,99,99,99]}]}", "groups[1].n",
         "groups[1] (\"b\"): its 3 balls of radius 25 cannot all be placed in its region"},
        {"{'width':100,'height':100,'groups':[{'n':5}]}", "groups[0].n", "there is room for 4"},
        {"{'groups':[{'n':1}],'left_color':'red'}", "left_color", "cannot go with groups"},
        {"{'groups':[{'n':600000},{'n':600000}]}", "n", "got 1200000"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Error error = {0};
        Table *table = try_table(CASES[i].scene, &error);
        assert_contains(error.message, CASES[i].message);
        assert_string_equal(error.field, CASES[i].field);
        assert_null(table);
    }
}

/* Returns a scene whose list `key` holds `item` that many times. */
static Buffer repeated(const char *key, const char *item, int count) {
    Buffer text = {0};
    buffer_printf(&text, "{'n':1,'%s':[", key);
    for (int i = 0; i < count; i++) buffer_printf(&text, "%s%s", item, i + 1 < count ? "," : "]}");
    return text;
}

TEST(the_lists_have_stated_limits_and_fit_in_a_checkpoint) {
    static const struct {
        const char *key, *item, *refusal;
        int limit;
    } LISTS[] = {{"groups", "{'n':1,'name':'a group','region':[0.1234567890123456,0,500,400]}",
                  "at most 64 groups, got 65", MAX_GROUPS},
                 {"obstacles", "{'from':[0,0.1234567890123456],'to':[1,2],'open':true}",
                  "at most 10000 obstacles, got 10001", MAX_OBSTACLES}};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        Buffer full = repeated(LISTS[i].key, LISTS[i].item, LISTS[i].limit), bytes = {0};
        Buffer over = repeated(LISTS[i].key, LISTS[i].item, LISTS[i].limit + 1);
        Error error;
        assert_null(try_table(over.data, &error));
        assert_contains(error.message, LISTS[i].refusal);
        Table *table = make_table(full.data);
        checkpoint_write(&bytes, table);
        assert_true(bytes.size <= checkpoint_max_size(&table->setup->scene));
        Table *copy = checkpoint_read(bytes.data, bytes.size, &error);
        assert_non_null(copy);
        assert_int_equal(scene_difference(&copy->setup->scene, &table->setup->scene), 0);
        table_destroy(copy);
        table_destroy(table);
        buffer_free(&full);
        buffer_free(&over);
        buffer_free(&bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_key_brings_in_version_2_and_null_takes_it_away),
        cmocka_unit_test(gravity_alone_leaves_the_start_as_it_was),
        cmocka_unit_test(the_keys_are_written_as_they_were_read),
        cmocka_unit_test(a_group_starts_at_exactly_its_temperature_without_momentum),
        cmocka_unit_test(n_scales_the_groups_and_new_groups_replace_n),
        cmocka_unit_test(listed_groups_share_out_the_last_listed_balls),
        cmocka_unit_test(an_edit_of_n_keeps_the_box_and_every_ball_that_stays),
        cmocka_unit_test(edits_are_stored_with_their_run_and_left_out_of_a_new_one),
        cmocka_unit_test(a_scene_that_cannot_work_is_refused_with_its_cause),
        cmocka_unit_test(the_lists_have_stated_limits_and_fit_in_a_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
