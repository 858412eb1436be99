/* Laws that exist only in this file run beside the released ones, and checkpoints choose them. */
#include "laws/laws.h"
#include "physics/schedule.h"
#include "unit/journal/checkpoints.h"

/* Under the toy law, balls pass through each other and move along x through a row of gates, one at
 * each whole number. A gate changes a ball's speed according to how many gates the ball has
 * crossed, which the law must therefore store. The outermost gates turn it round. */
enum { GATES = 400 };

static void *toy_create(const WorldDef *def, const Disk *disks) {
    (void)disks;
    return memory_zeroed(def->count, sizeof(uint32_t));
}

static uint32_t *crossings(const Balls *balls, uint32_t id) {
    return (uint32_t *)balls->law_state + id;
}

static void toy_predict(Schedule *schedule, uint32_t id, double now) {
    (void)now;
    const Disk *disk = &schedule->disks[id];
    double check = disk->vx > 0 ? floor(disk->x) + 1 : ceil(disk->x) - 1;
    double t = max_d(disk->t + (check - disk->x) / disk->vx, 0);
    schedule_add(schedule, (Event){t, id, FIRST_FIXTURE + (uint32_t)check});
}

static Predictor toy_choose_predictor(const Schedule *schedule) {
    (void)schedule;
    return (Predictor){.one = toy_predict};
}

static Outcome toy_resolve(Balls *balls, Event event) {
    static const double FACTORS[] = {2, 2, 0.25};
    Disk *disk = &balls->disks[event.ball];
    uint32_t check = event.other - FIRST_FIXTURE;
    disk->x = check;
    disk->t = event.t;
    disk->generation++;
    disk->vx *= FACTORS[(*crossings(balls, event.ball))++ % 3];
    if (check == 0 || check == GATES) disk->vx = -disk->vx;
    return (Outcome){.kind = EVENT_WALL_HIT, .impulse = 1, .wall = "left"};
}

static void toy_sample(const Balls *balls, double t, BallSample *samples) {
    for (uint32_t id = 0; id < balls->count; id++) samples[id] = disk_sample(&balls->disks[id], t);
}

static bool toy_is_still(const Balls *balls, uint32_t id) { return balls->disks[id].vx == 0; }

static void toy_save(const Balls *balls, uint32_t id, Buffer *out) {
    pack_u32(out, *crossings(balls, id));
}

static void toy_restore(Balls *balls, uint32_t id, Unpacker *in) {
    *crossings(balls, id) = unpack_u32(in);
}

static bool toy_check_balls(const WorldDef *def, Error *error) {
    (void)def, (void)error;
    return true;
}

static void toy_grow_box(Box *box, double ball_area) { (void)box, (void)ball_area; }

static const Law TOY_LAW = {
    .model = "toy",
    .version = 7,
    .keys = (const LawKey[]){{"width", GATES},
                             {"height", 9},
                             {"radius", 1},
                             {"mass", 1},
                             {"dt", 0.5},
                             {"tick_hz", 60},
                             {0}},
    .grow_box = toy_grow_box,
    .check_balls = toy_check_balls,
    .create = toy_create,
    .destroy = free,
    .choose_predictor = toy_choose_predictor,
    .resolve = toy_resolve,
    .sample = toy_sample,
    .is_still = toy_is_still,
    .save = toy_save,
    .restore = toy_restore,
};

/* main() makes this a second version of the disks, with one more key and other frozen defaults. */
static Law disks_2;
static const LawKey DISKS_2_KEYS[] = {{"width", 77},
                                      {"height", 400},
                                      {"n", 10},
                                      {"radius", 3},
                                      {"mass", 5},
                                      {"temperature", -1},
                                      {"restitution", 1},
                                      {"wall_restitution", 1},
                                      {"seed", 1},
                                      {"dt", 0.3},
                                      {"tick_hz", 60},
                                      {"spin_decay", 0},
                                      {0}};

/* The linker takes this list in place of the one in laws.c. */
const Law *const LAWS[] = {&DISKS_LAW_1, &disks_2, &CLOTH_LAW_1, &TOY_LAW, NULL};

#define TOY_SCENE "{'model':'toy','balls':[{'x':0.5,'y':2,'vx':1},{'x':300,'y':2,'vx':-3}]}"

TEST(the_toy_law_moves_the_balls) {
    Table *table = make_table(TOY_SCENE);
    assert_ptr_equal(table->setup->law, &TOY_LAW);
    /* Ball 0 reaches its first three gates at 0.5, 1 and 1.25, and is then at speed 1 again. */
    execute(table, "{'cmd':'advance','until':1.5}");
    State *sample = table_state(table);
    assert_exactly(sample->balls[0].x, 3.25);
    assert_exactly(sample->balls[0].vx, 1);
    assert_int_equal(sample->status.tick, 3);
    state_release(sample);
    table_destroy(table);
}

TEST(each_run_is_restored_under_its_own_law) {
    const struct {
        const char *scene;
        const Law *law;
    } runs[] = {{TOY_SCENE, &TOY_LAW}, {"{}", &DISKS_LAW_1}, {"{'spin_decay':1}", &disks_2}};
    Table *whole[COUNT_OF(runs)], *resumed[COUNT_OF(runs)];
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        whole[i] = make_table(runs[i].scene);
        resumed[i] = make_table(runs[i].scene);
    }
    for (int round = 0; round < 20; round++) {
        for (size_t i = 0; i < COUNT_OF(runs); i++) {
            Table *copy = restored(resumed[i]);
            table_destroy(resumed[i]);
            resumed[i] = copy;
            assert_ptr_equal(copy->setup->law, runs[i].law);
            execute(whole[i], "{'cmd':'step','ticks':61}");
            execute(copy, "{'cmd':'step','ticks':61}");
            assert_same(whole[i], copy);
        }
    }
    assert_true(world_stats(whole[0]->world).wall_hits > 2 * GATES);
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        table_destroy(whole[i]);
        table_destroy(resumed[i]);
    }
}

TEST(a_run_keeps_defaults_that_differ_from_those_of_its_law) {
    Table *table = make_table("{'spin_decay':1}"), *copy = restored(table);
    for (int resets = 0; resets < 2; resets++) {
        /* A new run has today's width and radius. The mass has no default but the law's. */
        assert_exactly(copy->setup->box.width, 500);
        assert_exactly(setup_ball(copy->setup, 0).def.radius, 25);
        assert_exactly(setup_ball(copy->setup, 0).def.mass, 5);
        execute(copy, "{'cmd':'reset'}");
    }
    table_destroy(table);
    table_destroy(copy);
}

TEST(a_stored_scene_has_the_frozen_defaults_and_not_those_of_today) {
    Scene scene;
    Error error;
    assert_true(scene_read_stored("{}", 2, 2, &scene, &error));
    assert_exactly(scene_number(&scene, KEY_WIDTH), 77);
    assert_exactly(scene_number(&scene, KEY_RADIUS), 3);
}

TEST(a_new_run_takes_the_oldest_law_that_has_its_keys) {
    Table *table = make_table("{}");
    execute(table, "{'cmd':'set','spin_decay':0}");
    assert_ptr_equal(table->setup->law, &disks_2);
    execute(table, "{'cmd':'set','spin_decay':null,'n':11}");
    assert_ptr_equal(table->setup->law, &DISKS_LAW_1);
    table_destroy(table);
}

/* Overwrites the first `old` in the table's checkpoint, and returns the error from reading it. */
static Error refusal_after(const Table *table, const char *old, const char *new, size_t size) {
    Buffer bytes = saved(table);
    char *at = memmem(bytes.data + 4, bytes.size - 4, old, size);
    assert_non_null(at);
    memcpy(at, new, size);
    bytes.size -= sizeof(uint64_t);
    pack_u64(&bytes, pack_checksum(bytes.data, bytes.size));
    Error error;
    assert_null(checkpoint_read(bytes.data, bytes.size, &error));
    buffer_free(&bytes);
    return error;
}

TEST(an_unknown_law_is_refused_by_name) {
    Table *table = make_table(TOY_SCENE);
    Error error = refusal_after(table, "\7", "\1", 1);
    assert_contains(error.message, "physics 1 of the model \"toy\"");
    error = refusal_after(table, "toy", "joy", 3);
    assert_contains(error.message, "physics 7 of the model \"joy\"");
    table_destroy(table);
}

int main(void) {
    disks_2 = DISKS_LAW_1;
    disks_2.version = 2;
    disks_2.keys = DISKS_2_KEYS;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_toy_law_moves_the_balls),
        cmocka_unit_test(each_run_is_restored_under_its_own_law),
        cmocka_unit_test(a_run_keeps_defaults_that_differ_from_those_of_its_law),
        cmocka_unit_test(a_stored_scene_has_the_frozen_defaults_and_not_those_of_today),
        cmocka_unit_test(a_new_run_takes_the_oldest_law_that_has_its_keys),
        cmocka_unit_test(an_unknown_law_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
