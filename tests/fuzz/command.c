/* Commands, one a line: each is parsed, answered, and planned and applied to a small table. */
#include "table/command.h"
#include "laws.h"
#include "table/change.h"
#include "wire/wire.h"

enum { FUZZ_MAX_BALLS = 16, MAX_COMMANDS = 12, MAX_TICKS = 3, WORK_PER_TICK = 50 };

static bool preview(const Table *table, const Command *command, Error *error) {
    Preview path;
    if (!preview_shot(table, command->ball, command->shot, &path, error)) return false;
    free(path.log.motions);
    return true;
}

/* Whether a launch or an edit in this run has started from a state that a cut may have misplaced.
 */
static bool tainted;

static bool execute(Table *table, const Command *command, Error *error) {
    if (command->kind == COMMAND_PREVIEW) return preview(table, command, error);
    Change change;
    if (!command_plan(table, command, &change, error)) return false;
    EnergyBalance before = laws_energy_balance(table);
    tainted =
        !change.run && (tainted || ((change.launches || change.world) && laws_is_blurred(table)));
    change_apply(table, &change);
    for (int i = 0; i < MAX_TICKS && (table->fast_forward.active || table->status.running); i++)
        laws_tick(table, WORK_PER_TICK);
    table_end_fast_forward(table);
    if (!tainted) laws_require_sound(table);
    laws_require_first_law(table, before);
    return true;
}

static void take(Table *table, const char *text, size_t size) {
    Command command;
    Error error = {0};
    Buffer lines = {0};
    char id[COMMAND_ID_SIZE];
    bool ok = command_parse(text, size, &command, id, &error) && execute(table, &command, &error);
    if (fuzz_accepted(ok, &error)) {
        wire_reply(&lines, id, &table->status, NULL);
        command_write(&lines, &command);
    } else {
        wire_refusal(&lines, id, &error);
    }
    fuzz_require_json(&lines);
    command_clear(&command);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Scene scene = {0};
    Error error;
    scene_set_number(&scene, KEY_N, 3);
    Table *table = table_create(&scene, 1, FUZZ_MAX_BALLS, false, &error);
    tainted = false;
    Input input = {data, size};
    for (int i = 0; i < MAX_COMMANDS && input.left > 0; i++) {
        size_t length;
        char *line = input_line(&input, &length);
        take(table, line, length);
        free(line);
    }
    if (table->status.seq > 1) {
        laws_require_messages(table);
        table_destroy(laws_restored(table));
    }
    table_destroy(table);
    return 0;
}
