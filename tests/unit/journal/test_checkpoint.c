#include <stdio.h>

#include "base/buffer.h"
#include "physics/world_internal.h"
#include "unit/journal/checkpoints.h"

enum { CHECKSUM_SIZE = 8 };

/* One table is never saved. Its twin is replaced by its own checkpoint before every command. */
static void assert_continues(Table *table) {
    static const char *const COMMANDS[] = {
        "{'cmd':'step','ticks':50}",   "{'cmd':'shoot','ball':0,'vx':33.3,'vy':-7}",
        "{'cmd':'step','ticks':300}",  "{'cmd':'set','dt':0.11,'wall_restitution':0.95}",
        "{'cmd':'step','ticks':50}",   "{'cmd':'reset'}",
        "{'cmd':'advance','until':7}", "{'cmd':'step','ticks':50}",
    };
    Table *twin = restored(table);
    assert_same(table, twin);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        Table *next = restored(twin);
        table_destroy(twin);
        twin = next;
        execute(table, COMMANDS[i]);
        execute(twin, COMMANDS[i]);
        assert_same(table, twin);
    }
    table_destroy(twin);
    table_destroy(table);
}

TEST(seeded_scenes_continue_bit_for_bit) {
    for (int seed = 1; seed <= (testing_long() ? 500 : 20); seed++) {
        char scene[128];
        snprintf(scene, sizeof scene, "{'seed':%d,'n':%d,'temperature':40,'restitution':%s}", seed,
                 1 + seed * 7 % 60, seed % 2 ? "1" : "0.6");
        Table *table = make_table(scene);
        execute(table, "{'cmd':'step','ticks':100}");
        assert_continues(table);
    }
}

TEST(listed_balls_continue) {
    assert_continues(make_table("{'n':5,'balls':[{'x':50,'y':50,'vx':3,'vy':0.1,'mass':9},"
                                "{'x':200,'y':60,'radius':40,'color':'#123456'}]}"));
}

TEST(a_table_continues_after_its_origin_has_moved) {
    Table *table = make_table("{'dt':10}");
    while (table->world->origin.high == 0) execute(table, "{'cmd':'step'}");
    assert_continues(table);
}

TEST(a_table_continues_from_a_tick_that_was_cut) {
    for (uint64_t work = 1; work < 200; work += 13) {
        Table *table = make_table("{'dt':1e6}");
        assert_false(table_tick(table, work));
        table_cut_tick(table);
        execute(table, "{'cmd':'set','dt':0.3}");
        assert_continues(table);
    }
}

/* Ends a tick at once, however much of its instant is left. */
static void cut_short(Table *table, uint64_t work) {
    assert_false(table_tick(table, work));
    table->hit_limit = world_hits(world_stats(table->world));
    table_cut_tick(table);
    table->hit_limit = WORLD_NO_LIMIT;
}

TEST(a_table_continues_after_a_shot_in_the_middle_of_an_instant) {
    Table *table = make_table("{'dt':1e6,'balls':[{'x':100,'y':200},{'x':275,'y':200},"
                              "{'x':325,'y':200},{'x':375,'y':200},{'x':50,'y':50}]}");
    execute(table, "{'cmd':'step'}");
    execute(table, "{'cmd':'shoot','ball':0,'vx':3e4,'vy':0}");
    execute(table, "{'cmd':'advance','until':1000000.001}");
    while (world_stats(table->world).collisions == 0) cut_short(table, 1);
    assert_int_equal(world_stats(table->world).collisions, 1);
    execute(table, "{'cmd':'shoot','ball':4,'vx':1,'vy':0}");
    execute(table, "{'cmd':'set','dt':1e-6}");
    execute(table, "{'cmd':'step'}");
    assert_int_equal(world_stats(table->world).collisions, 3);
    assert_continues(table);
}

TEST(a_ball_is_not_launched_from_a_state_that_is_ahead_of_its_hits) {
    Table *table = make_table("{'n':3,'temperature':0,'dt':1e12}");
    execute(table, "{'cmd':'step','ticks':3}");
    execute(table, "{'cmd':'shoot','ball':0,'vx':1e12,'vy':0}");
    assert_false(table_tick(table, 100));
    table_cut_tick(table);
    Error error;
    assert_false(try_begin(table, "{'cmd':'shoot','ball':0,'vx':1,'vy':2}", &error));
    assert_int_equal(error.code, ERROR_CONFLICT);
    assert_contains(error.message, "too fast for the last digit of t");
    table_destroy(restored(table));
    table_destroy(table);
}

TEST(a_wedged_table_stays_wedged_until_it_is_freed) {
    Table *table = make_table("{'width':6,'height':10,'radius':1,'balls':"
                              "[{'x':1,'y':5,'vx':1},{'x':3,'y':5},{'x':5,'y':5}]}");
    execute(table, "{'cmd':'step'}");
    Table *twin = restored(table);
    assert_true(twin->stuck);
    assert_same(table, twin);
    for (int i = 0; i < 2; i++) {
        execute(i ? twin : table, "{'cmd':'place','ball':1,'x':3,'y':8}");
        execute(i ? twin : table, "{'cmd':'step','ticks':100}");
    }
    assert_false(twin->stuck);
    assert_same(table, twin);
    table_destroy(twin);
    table_destroy(table);
}

static Buffer small_checkpoint(void) {
    Table *table = make_table("{'n':3,'balls':[{'x':50,'y':50,'vx':3}]}");
    execute(table, "{'cmd':'step','ticks':200}");
    Buffer bytes = saved(table);
    table_destroy(table);
    return bytes;
}

static void assert_refused(const char *bytes, size_t size, const char *cause) {
    Error error = {0};
    assert_null(checkpoint_read(bytes, size, &error));
    assert_contains(error.message, cause);
}

TEST(any_changed_bit_or_lost_end_is_refused) {
    Buffer bytes = small_checkpoint();
    unsigned char *data = (unsigned char *)bytes.data;
    for (size_t at = 0; at < bytes.size; at++) {
        assert_refused(bytes.data, at, "damaged");
        for (unsigned bit = 1; bit < 256; bit *= 2) {
            data[at] ^= bit;
            assert_refused(bytes.data, bytes.size, "damaged");
            data[at] ^= bit;
        }
    }
    buffer_free(&bytes);
}

TEST(a_newer_format_or_physics_is_refused) {
    for (size_t at = 0; at <= sizeof(uint32_t); at += sizeof(uint32_t)) {
        Buffer bytes = small_checkpoint();
        bytes.data[at] = 100;
        bytes.size -= CHECKSUM_SIZE;
        pack_u64(&bytes, pack_checksum(bytes.data, bytes.size));
        assert_refused(bytes.data, bytes.size, "from a newer release");
        buffer_free(&bytes);
    }
}

TEST(numbers_that_disagree_are_refused_though_the_checksum_fits) {
    Table *table = make_table("{'n':3}");
    execute(table, "{'cmd':'step','ticks':200}");
    World *world = table->world;
    const struct {
        double *field, value;
    } forgeries[] = {{&world->origin.range, 1e-90},
                     {&world->origin.high, 61},
                     {&world->origin.low, -1},
                     {&world->last_hit, 61},
                     {&world->balls.disks[0].t, 61},
                     {&world->balls.disks[0].t, -1e300},
                     {&world->balls.disks[0].vx, 1e99},
                     {&table->status.t, 1e300},
                     {&table->t0, 1}};
    for (size_t i = 0; i < COUNT_OF(forgeries); i++) {
        double truth = *forgeries[i].field;
        *forgeries[i].field = forgeries[i].value;
        Buffer bytes = saved(table);
        assert_refused(bytes.data, bytes.size, "damaged");
        buffer_free(&bytes);
        *forgeries[i].field = truth;
    }
    table_destroy(restored(table));
    table_destroy(table);
}

TEST(a_world_that_only_moves_its_origin_still_yields) {
    Table *table = make_table("{'n':1}");
    execute(table, "{'cmd':'step'}");
    table->world->origin.range = table->world->origin.due = 1e-90;
    assert_false(table_tick(table, 100));
    table_destroy(table);
}

/* Returns by how much the estimate of a checkpoint's size exceeds the real size. */
static uint64_t spare_bytes(const char *scene) {
    Table *table = make_table(scene);
    Buffer bytes = {0};
    checkpoint_write(&bytes, table);
    uint64_t estimate = checkpoint_max_size(&table->setup->scene);
    assert_true(estimate >= bytes.size);
    estimate -= bytes.size;
    buffer_free(&bytes);
    table_destroy(table);
    return estimate;
}

TEST(the_size_of_each_ball_is_known_exactly) {
    assert_int_equal(spare_bytes("{'n':2}"), spare_bytes("{'n':9}"));
    assert_int_equal(spare_bytes("{'gravity':1,'n':2}"), spare_bytes("{'gravity':1,'n':9}"));
    assert_int_equal(spare_bytes("{'model':'cloth','n':2}"),
                     spare_bytes("{'model':'cloth','n':9}"));
    assert_int_equal(spare_bytes("{'n':2,'balls':[{'x':50,'y':50}]}"),
                     spare_bytes("{'n':2,'balls':[{'x':50,'y':50},{'x':150,'y':50}]}"));
    assert_int_equal(
        spare_bytes("{'model':'cloth','n':2,'balls':[{'x':1,'y':0.5}]}"),
        spare_bytes("{'model':'cloth','n':2,'balls':[{'x':1,'y':0.5},{'x':0.5,'y':0.5}]}"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeded_scenes_continue_bit_for_bit),
        cmocka_unit_test(listed_balls_continue),
        cmocka_unit_test(a_table_continues_after_its_origin_has_moved),
        cmocka_unit_test(a_table_continues_from_a_tick_that_was_cut),
        cmocka_unit_test(a_table_continues_after_a_shot_in_the_middle_of_an_instant),
        cmocka_unit_test(a_ball_is_not_launched_from_a_state_that_is_ahead_of_its_hits),
        cmocka_unit_test(a_wedged_table_stays_wedged_until_it_is_freed),
        cmocka_unit_test(any_changed_bit_or_lost_end_is_refused),
        cmocka_unit_test(a_newer_format_or_physics_is_refused),
        cmocka_unit_test(numbers_that_disagree_are_refused_though_the_checksum_fits),
        cmocka_unit_test(a_world_that_only_moves_its_origin_still_yields),
        cmocka_unit_test(the_size_of_each_ball_is_known_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
