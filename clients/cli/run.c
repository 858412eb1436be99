/* `carom run`, which runs a scene through libcarom, with no server. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/number.h"
#include "library/internal.h"
#include "output.h"
#include "scene/ranges.h"
#include "verbs.h"
#include "wire/csv.h"
#include "wire/wire.h"

typedef struct {
    cJSON *command; /* The step or advance that says where to stop. */
    uint64_t every; /* Each tick that this divides is printed. If it is 0, only the last is. */
    uint32_t max_balls;
    bool csv;    /* Print rows in place of JSON lines. */
    bool events; /* Print each collision and wall hit. In a CSV they replace the states. */
} RunOptions;

typedef struct {
    const RunOptions *options;
    const Table *table;
    Progress progress;
    FILE *file;
    Buffer text; /* What has yet to be written. */
    int failure; /* The errno of a write that failed, or 0. */
} Output;

static void write_text(Output *output, bool flush) {
    Buffer *text = &output->text;
    if (output->failure) return;
    bool ok = text->size == 0 || fwrite(text->data, 1, text->size, output->file) == text->size;
    if (!ok || (flush && fflush(output->file) != 0)) output->failure = errno;
    buffer_clear(text);
}

static void add_heading(Output *output) {
    if (!output->options->csv) {
        State *state = table_state(output->table);
        wire_scene(&output->text, state, (WireStyle){.exact = true});
        state_release(state);
    } else if (output->options->events) {
        csv_add_event_header(&output->text);
    } else {
        csv_add_state_header(&output->text, law_has_spin(output->table->setup->law));
    }
}

static void add_state(Output *output) {
    if (output->options->csv && output->options->events) return;
    State *state = table_state(output->table);
    if (output->options->csv) {
        csv_add_state(&output->text, state);
    } else {
        wire_state(&output->text, state, (WireStyle){.exact = true});
    }
    state_release(state);
}

static void on_event(void *user, const CaromEvent *event) {
    static const EventKind KINDS[] = {[CAROM_COLLISION] = EVENT_COLLISION,
                                      [CAROM_WALL_HIT] = EVENT_WALL_HIT,
                                      [CAROM_POCKET] = EVENT_DROP};
    Output *output = user;
    Outcome outcome = {KINDS[event->kind], false, event->impulse, event->wall, event->other};
    WorldEvent line = {event->t, event->ball, event->other, outcome};
    if (output->options->csv) {
        csv_add_event(&output->text, &line);
    } else {
        wire_event(&output->text, output->table->status.run, &line);
    }
}

static bool on_progress(void *user, bool tick_ended) {
    Output *output = user;
    const TableStatus *status = &output->table->status;
    uint64_t every = output->options->every;
    bool is_last = !output->table->fast_forward.active;
    progress_show(&output->progress, (double)status->tick, status->t);
    if (is_last) progress_wipe(&output->progress);
    bool is_due = tick_ended && (is_last || (every && status->tick % every == 0));
    if (is_due) add_state(output);
    write_text(output, is_due || status->tick <= 1);
    return !output->failure;
}

/* Lines that stream to a terminal, or through a pipe to one, would run into the progress line. */
static bool may_show_progress(const Output *output) {
    struct stat file;
    if (!output->options->every && !output->options->events) return true;
    return fstat(fileno(output->file), &file) == 0 && S_ISREG(file.st_mode);
}

static bool run_world(CaromWorld *world, const RunOptions *options, FILE *out, Error *error) {
    Output output = {.options = options, .table = library_table(world), .file = out};
    if (may_show_progress(&output)) output.progress = progress_begin(options->command, 0, 0);
    /* These lines are only written once the command has been accepted. */
    add_heading(&output);
    if (options->every) add_state(&output);

    carom_on_progress(world, on_progress, &output, NULL);
    if (options->events) carom_on_event(world, on_event, &output, NULL);
    Buffer command = {0};
    json_write(&command, options->command);
    CaromError refusal;
    bool ok = carom_command(world, command.data, &refusal);
    progress_wipe(&output.progress);
    if (ok && output.table->status.tick == 0) { /* The world was where it should stop already. */
        if (!options->every) add_state(&output);
        write_text(&output, true);
    }
    buffer_free(&command);
    buffer_free(&output.text);

    /* The reader has all that it wants. A socket reports that with either of these errors. */
    if (output.failure == EPIPE || output.failure == ECONNRESET) return true;
    if (output.failure) {
        return error_set(error, ERROR_UNAVAILABLE, "cannot write the output: %s",
                         strerror(output.failure));
    }
    if (ok) return true;
    error_invalid(error, refusal.field, "%s", refusal.message);
    if (output.table->stuck) error->code = ERROR_CONFLICT;
    return false;
}

static bool run_scene(const CommandLine *args, const RunOptions *options, FILE *out, Error *error) {
    Scene scene;
    if (!command_line_scene(args, args->words[0], &scene, error)) return false;
    CaromWorld *world = library_create(&scene, options->max_balls, error);
    scene_clear(&scene);
    if (!world) return error_prefix(error, "%s: ", args->words[0]);
    bool ok = run_world(world, options, out, error);
    carom_destroy(world);
    return ok;
}

#define COUNT_FROM(first, last) ((Range){.min = (first), .max = (last), .whole = true})

/* Turns --until or --ticks into the `advance` or `step` command that ends `carom run`. */
static bool read_stop(const CommandLine *args, cJSON *command, Error *error) {
    const char *until = args->values[FLAG_UNTIL];
    if (!until == !args->values[FLAG_TICKS])
        return error_invalid(error, "", "run needs either --until T or --ticks K");
    bool rest = until && strcmp(until, "rest") == 0;
    double value = 0;
    if (until && !rest && !number_parse(until, &value))
        return error_invalid(error, "--until", "--until must be a number or rest, got \"%s\"",
                             until);
    if (!command_line_number(args, FLAG_TICKS, COUNT_FROM(0, 1e15), &value, error) ||
        (!rest && !command_line_number(args, FLAG_UNTIL, (Range){.max = 1e15}, &value, error))) {
        return false;
    }
    bool step = !until && value > 0;
    cJSON_AddStringToObject(command, "cmd", step ? "step" : "advance");
    cJSON_AddItemToObject(command, step ? "ticks" : "until",
                          rest ? cJSON_CreateString(until) : cJSON_CreateNumber(value));
    return true;
}

static bool read_options(const CommandLine *args, RunOptions *options, Error *error) {
    double every = 0, max_balls = DEFAULT_MAX_BALLS;
    if (!read_stop(args, options->command, error) ||
        !command_line_number(args, FLAG_EVERY, COUNT_FROM(1, 1e15), &every, error) ||
        !command_line_number(args, FLAG_MAX_BALLS, COUNT_FROM(1, MAX_BALLS), &max_balls, error) ||
        !command_line_wants_csv(args, &options->csv, error)) {
        return false;
    }
    options->every = (uint64_t)every;
    options->max_balls = (uint32_t)max_balls;
    options->events = args->values[FLAG_EVENTS] != NULL;
    return !(options->csv && options->events && every > 0) ||
           error_invalid(error, "", "a CSV holds either states (--every) or --events, not both");
}

bool verb_run(CommandLine *args, Error *error) {
    signal(SIGPIPE, SIG_IGN);
    RunOptions options = {.command = cJSON_CreateObject()};
    bool ok = read_options(args, &options, error) ? run_scene(args, &options, stdout, error)
                                                  : command_line_misused(args);
    clearerr(stdout); /* run_scene() has already dealt with any failure to write. */
    cJSON_Delete(options.command);
    return ok;
}
