#include "run.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/entropy.h"
#include "progress.h"
#include "scene_argument.h"
#include "table/command.h"
#include "wire/impacts.h"
#include "wire/rows.h"
#include "wire/wire.h"

/* Events between two looks at the output, which bounds what a long tick can pile up. */
enum { WORK_PER_SLICE = 20000 };

typedef struct {
    const RunOptions *options;
    FILE *file;
    Buffer text; /* Yet to be written. */
    int failure; /* The errno of a write that failed, or 0. */
} Output;

static void write_text(Output *output, bool flush) {
    Buffer *text = &output->text;
    if (output->failure) return;
    bool ok = text->size == 0 || fwrite(text->data, 1, text->size, output->file) == text->size;
    if (!ok || (flush && fflush(output->file) != 0)) output->failure = errno;
    buffer_clear(text);
}

static void print_heading(Output *output, const Table *table) {
    if (!output->options->csv) {
        State *state = table_state(table);
        wire_scene(&output->text, state, (WireStyle){.exact = true});
        state_release(state);
    } else if (output->options->events) {
        impacts_add_header(&output->text);
    } else {
        rows_add_header(&output->text, law_has_spin(table->setup->law));
    }
    write_text(output, true);
}

static void print_state_if_due(Output *output, const Table *table) {
    const RunOptions *options = output->options;
    bool due =
        !table->fast_forward.active || (options->every && table->status.tick % options->every == 0);
    if (!due || (options->csv && options->events)) return;
    State *state = table_state(table);
    if (options->csv) {
        rows_add_state(&output->text, state);
    } else {
        wire_state(&output->text, state, (WireStyle){.exact = true});
    }
    state_release(state);
    write_text(output, true);
}

static void add_impact(void *user, const WorldEvent *impact) {
    Output *output = user;
    (output->options->csv ? impacts_add_row : impacts_add_json)(&output->text, impact);
}

static bool begin_fast_forward(Table *table, const cJSON *json, Error *error) {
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

/* Lines that stream to a terminal, or through a pipe to one, would run into the progress line. */
static bool may_show_progress(const Output *output) {
    struct stat file;
    if (!output->options->every && !output->options->events) return true;
    return fstat(fileno(output->file), &file) == 0 && S_ISREG(file.st_mode);
}

static void print_run(Output *output, Table *table) {
    if (output->options->events) world_observe(table->world, add_impact, output);
    print_heading(output, table);
    print_state_if_due(output, table);
    Progress progress = {0};
    if (may_show_progress(output)) progress = progress_begin(output->options->command, 0, 0);
    while (table->fast_forward.active && !output->failure) {
        bool ended = table_tick(table, WORK_PER_SLICE);
        progress_show(&progress, (double)table->status.tick, table->status.t);
        if (!table->fast_forward.active) progress_wipe(&progress);
        if (ended) print_state_if_due(output, table);
        write_text(output, !table->fast_forward.active);
    }
    progress_wipe(&progress);
    world_observe(table->world, NULL, NULL);
}

static bool run_table(Table *table, const RunOptions *options, FILE *out, Error *error) {
    if (!begin_fast_forward(table, options->command, error)) return false;
    Output output = {.options = options, .file = out};
    print_run(&output, table);
    buffer_free(&output.text);
    /* The reader has all that it wants. A socket says so in either way. */
    if (output.failure == EPIPE || output.failure == ECONNRESET) return true;
    if (output.failure) {
        return error_set(error, ERROR_UNAVAILABLE, "cannot write the output: %s",
                         strerror(output.failure));
    }
    return !table->stuck || error_set(error, ERROR_CONFLICT, "stopped at t = %g: %s",
                                      table->status.t, table->status.reason);
}

bool run_scene(const RunOptions *options, FILE *out, Error *error) {
    if (options->csv && options->events && options->every) {
        return error_invalid(error, "", "a CSV holds events or states: drop --events or --every");
    }
    Scene scene;
    if (!scene_argument_open(options->scene, options->overrides, &scene, error)) return false;
    Table *table = table_create(&scene, entropy_u32(), options->max_balls, false, error);
    scene_clear(&scene);
    if (!table) return error_prefix(error, "%s: ", options->scene);
    bool ok = run_table(table, options, out, error);
    table_destroy(table);
    return ok;
}
