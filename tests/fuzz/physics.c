/* Runs a scene of either model for a while, and holds the engine to its promises. The input is the
 * scene if it starts with "{", and else a recipe. One command may follow the scene, to start the
 * piston. With CAROM_SHOW_SCENE set, both are printed. */
#include <stdio.h>
#include <string.h>

#include "laws.h"
#include "recipe.h"
#include "table/command.h"
#include "unit/physics/oracle.h"

enum { FUZZ_MAX_BALLS = 48, TICKS = 8, WORK_PER_TICK = 150, SLICE_OF_WORK = 7 };
static const double ENERGY_ROUNDING = 1e-12;

static void require_as_oracle(const State *first, const Table *table) {
    BallDef *balls;
    WorldDef def = setup_world_def(table->setup, &balls);
    for (uint32_t id = 0; id < def.count; id++) {
        BallSample at = first->balls[id];
        balls[id] = (BallDef){at.x, at.y, at.vx, at.vy, balls[id].radius, balls[id].mass};
    }
    BallSample samples[FUZZ_MAX_BALLS];
    Cut end = table_last_cut(table);
    OracleResult oracle =
        oracle_run(&def, end.t, table->was_cut ? end.hits : end.hits + 1, samples);
    State *last = table_state(table);
    REQUIRE(sample_hash(samples, NULL, def.count) == state_hash(last) &&
                world_hits(oracle.stats) == end.hits,
            "all pairs give %g hits by t = %.17g, and the engine %g",
            (double)world_hits(oracle.stats), end.t, (double)end.hits);
    state_release(last);
    free(balls);
}

/* Takes `twin` to where `table` is in one tick, but in small slices of work. */
static void require_repeated(Table *twin, const Table *table, const char *what) {
    while (!table_repeat_cut(twin, table_last_cut(table), SLICE_OF_WORK)) continue;
    laws_require_same(table, twin, what);
    table_destroy(twin);
}

static bool can_gain_energy(const Table *table) {
    ExperimentDef experiment = setup_world_def(table->setup, NULL).experiment;
    return experiment.gravity != 0 || experiment.has_thermal_walls || experiment.stroke.speed > 0;
}

static void start_piston(Table *table, const char *text) {
    Command command;
    Change change;
    Error error;
    char id[COMMAND_ID_SIZE];
    if (command_parse(text, strlen(text), &command, id, &error) && command.kind == COMMAND_PISTON &&
        command_plan(table, &command, &change, &error))
        change_apply(table, &change);
    command_clear(&command);
}

static void run(Table *table) {
    State *first = table_state(table);
    Table *from_start = laws_restored(table), *from_middle = NULL;
    double first_energy = laws_require_sound(table), energy = first_energy;
    bool whole = true;
    for (int tick = 0; tick < TICKS && whole; tick++) {
        if (tick == TICKS / 2) from_middle = laws_restored(table);
        EnergyBalance balance = laws_energy_balance(table);
        whole = laws_tick(table, WORK_PER_TICK);
        double before = energy;
        energy = laws_require_sound(table);
        laws_require_first_law(table, balance);
        REQUIRE(can_gain_energy(table) || energy <= before + ENERGY_ROUNDING * first_energy,
                "energy rose from %.17g to %.17g by t = %.17g", before, energy, table->status.t);
    }
    require_repeated(from_start, table, "a run in one tick");
    if (from_middle) require_repeated(from_middle, table, "a run from a checkpoint");
    if (!law_has_spin(table->setup->law) && !table->stuck) require_as_oracle(first, table);
    state_release(first);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buffer text = {0};
    if (size > 0 && data[0] == '{')
        buffer_add(&text, data, size);
    else
        recipe_write((Input){data, size}, &text);
    if (getenv("CAROM_SHOW_SCENE")) fprintf(stderr, "%s\n", text.data);
    Error error;
    Scene scene = {0};
    char *command = strstr(text.data, "{\"cmd\"");
    char *scene_text = memory_copy(text.data, command ? (size_t)(command - text.data) : text.size);
    cJSON *json = json_parse(scene_text, strlen(scene_text), &error);
    bool read = json && scene_read(json, &scene, &error);
    Table *table = read ? table_create(&scene, 1, FUZZ_MAX_BALLS, false, &error) : NULL;
    if (table && command) start_piston(table, command);
    if (table) run(table);
    table_destroy(table);
    scene_clear(&scene);
    cJSON_Delete(json);
    free(scene_text);
    buffer_free(&text);
    return 0;
}
