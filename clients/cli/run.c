#include "run.h"

#include <errno.h>
#include <string.h>

#include "base/entropy.h"
#include "scene/scene_file.h"
#include "table/change.h"
#include "wire/wire.h"

static bool print_state(const Table *table, bool with_scene, bool with_state, FILE *out,
                        Error *error) {
    WireStyle style = {.exact = true};
    State *state = table_state(table);
    Buffer text = {0};
    if (with_scene) wire_scene(&text, state, style);
    if (with_state) wire_state(&text, state, style);
    bool ok = fwrite(text.data, 1, text.size, out) == text.size && fflush(out) == 0;
    if (!ok) error_set(error, ERROR_UNAVAILABLE, "cannot write the output: %s", strerror(errno));
    buffer_free(&text);
    state_release(state);
    return ok;
}

static bool begin_sprint(Table *table, const cJSON *json, Error *error) {
    Buffer text = {0};
    json_write(&text, json);
    Command command;
    Change change;
    char id[COMMAND_ID_SIZE];
    bool ok = command_parse(text.data, text.size, &command, id, error) &&
              change_plan(table, &command, &change, error);
    if (ok) change_apply(table, &change);
    command_clear(&command);
    buffer_free(&text);
    return ok;
}

static bool run_table(Table *table, const RunOptions *options, FILE *out, Error *error) {
    if (!begin_sprint(table, options->command, error)) return false;
    if (!print_state(table, true, options->every || !table->sprint.active, out, error))
        return false;
    while (table->sprint.active) {
        table_tick(table, WORLD_NO_LIMIT);
        bool wanted = options->every && table->status.tick % options->every == 0;
        if ((wanted || !table->sprint.active) && !print_state(table, false, true, out, error)) {
            return false;
        }
    }
    return !table->stuck || error_set(error, ERROR_CONFLICT, "stopped at t = %g: %s",
                                      table->status.t, table->status.reason);
}

bool run_scene(const RunOptions *options, FILE *out, Error *error) {
    Scene scene;
    if (!scene_open(options->scene, options->overrides, &scene, error)) return false;
    Table *table = table_create(&scene, entropy_u32(), options->max_balls, false, error);
    scene_clear(&scene);
    if (!table) return error_prefix(error, "%s: ", options->scene);
    bool ok = run_table(table, options, out, error);
    table_destroy(table);
    return ok;
}
