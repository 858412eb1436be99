/* The verbs that change a table: one for each of its commands, and `create` and `remove`. */
#include <assert.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "lib/http.h"
#include "output.h"
#include "scene/scene_file.h"
#include "server_moment.h"
#include "verbs.h"

enum { PAUSE_AGAIN_MS = 500 };

/* A `step` or an `advance` whose reply has not arrived yet. */
typedef struct {
    Http *http;
    HttpCall *command, *feed, *pause;
    uint64_t next_pause_ns;
    Progress progress;
    int signals; /* A signalfd for SIGINT and SIGTERM, or -1 once a signal has arrived. */
    sigset_t old_mask;
} PendingCommand;

static void catch_signals(PendingCommand *pending) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, &pending->old_mask);
    pending->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void release_signals(PendingCommand *pending) {
    if (pending->signals < 0) return;
    struct signalfd_siginfo taken;
    while (read(pending->signals, &taken, sizeof taken) > 0) continue;
    close(pending->signals);
    pending->signals = -1;
    pthread_sigmask(SIG_SETMASK, &pending->old_mask, NULL);
}

static void show_progress(PendingCommand *pending) {
    for (const char *line; pending->feed && (line = http_next_line(pending->feed));) {
        Error unused;
        cJSON *state = json_parse(line, strlen(line), &unused);
        if (json_get(state, "tick"))
            progress_show(&pending->progress, json_get_number(state, "tick", 0),
                          json_get_number(state, "t", 0));
        cJSON_Delete(state);
    }
}

/* Cancels the command by sending `pause`. A pause can reach the server before the command does, so
 * it is repeated until the command ends. */
static bool cancel(PendingCommand *pending, Error *error) {
    if (!http_is_sent(pending->command))
        return error_set(error, ERROR_CANCELLED, "interrupted before anything was sent");
    if (pending->pause && !http_is_done(pending->pause)) return true;
    if (pending->pause && !http_is_accepted(pending->pause)) {
        cJSON_Delete(http_result(pending->pause, error));
        return error_prefix(error, "could not cancel, so the table may go on: ");
    }
    if (clock_now_ns() < pending->next_pause_ns) return true;
    pending->next_pause_ns = clock_now_ns() + PAUSE_AGAIN_MS * NS_PER_MS;
    cJSON *pause = cJSON_Parse("{\"cmd\":\"pause\"}");
    pending->pause = http_begin(pending->http, "POST", "api/command", NULL, pause);
    cJSON_Delete(pause);
    return true;
}

static cJSON *await_reply(PendingCommand *pending, Error *error) {
    bool interrupted = false;
    while (!http_is_done(pending->command)) {
        if (interrupted && !cancel(pending, error)) return NULL;
        if (http_wait(pending->http, PAUSE_AGAIN_MS, pending->signals, POLLIN)) {
            interrupted = true;
            release_signals(pending);
        }
        show_progress(pending);
    }
    cJSON *reply = http_result(pending->command, error);
    if (!reply || !interrupted) return reply;
    cJSON_Delete(reply);
    error_set(error, ERROR_CANCELLED, "interrupted, but the table had already got there");
    return NULL;
}

/* Sends a `step` or an `advance`, and shows its progress until the reply arrives. The first SIGINT
 * or SIGTERM cancels the command on the server, and a second one ends the program. Returns the
 * reply, which the caller deletes, or NULL. */
static cJSON *fast_forward_request(const Address *address, const cJSON *command, Error *error) {
    PendingCommand pending = {0};
    if (progress_is_wanted()) {
        cJSON *state = http_request(address, "GET", "api/state", "balls=none", NULL, error);
        if (!state) return NULL;
        pending.progress = progress_begin(command, json_get_number(state, "tick", 0),
                                          json_get_number(state, "t", 0));
        cJSON_Delete(state);
    }
    catch_signals(&pending);
    pending.http = http_create(address);
    pending.command = http_begin(pending.http, "POST", "api/command", NULL, command);
    if (pending.progress.wanted)
        pending.feed =
            http_begin(pending.http, "GET", "api/feed", "types=state&balls=none&hz=10", NULL);

    cJSON *reply = await_reply(&pending, error);
    progress_wipe(&pending.progress);
    release_signals(&pending);
    http_destroy(pending.http);
    return reply;
}

/* A value that the ball takes from the scene is left out, so that a later `set` can change it. */
static void write_ball(Buffer *out, const ListedBall *ball) {
    buffer_add_number(out, "{\"x\":", ball->def.x);
    buffer_add_number(out, ",\"y\":", ball->def.y);
    buffer_add_number(out, ",\"vx\":", ball->def.vx);
    buffer_add_number(out, ",\"vy\":", ball->def.vy);
    if (ball->def.radius > 0) buffer_add_number(out, ",\"radius\":", ball->def.radius);
    if (ball->def.mass > 0) buffer_add_number(out, ",\"mass\":", ball->def.mass);
    if (ball->color != NO_COLOR) color_write(out, ",\"color\":", ball->color);
    if (ball->spin.wx != 0) buffer_add_number(out, ",\"wx\":", ball->spin.wx);
    if (ball->spin.wy != 0) buffer_add_number(out, ",\"wy\":", ball->spin.wy);
    if (ball->spin.wz != 0) buffer_add_number(out, ",\"wz\":", ball->spin.wz);
    if (ball->spin.pocketed) buffer_add_bool(out, ",\"pocketed\":", true);
    buffer_add_text(out, "}");
}

static void write_scene(Buffer *out, const Scene *scene) {
    buffer_add_text(out, "{");
    scene_write_settings(out, scene);
    if (scene_has(scene, KEY_BALLS)) {
        buffer_add_text(out, out->size > 1 ? ",\"balls\":[" : "\"balls\":[");
        for (uint32_t i = 0; i < scene->balls->count; i++) {
            if (i > 0) buffer_add_text(out, ",");
            write_ball(out, &scene->balls->balls[i]);
        }
        buffer_add_text(out, "]");
    }
    buffer_add_text(out, "}");
}

/* Whether `source` can only be the name of a scene in the server's own folder. A name with a dot is
 * more often that of a file that is missing here, so it counts only if the server lists it. */
static bool is_on_server(const char *source, const Address *address) {
    if (builtin_exists(source) || strchr(source, '/') || access(source, F_OK) == 0) return false;
    if (!strchr(source, '.')) return true;
    Error unused;
    cJSON *list = http_request(address, "GET", "api/scenes", NULL, NULL, &unused);
    const cJSON *scene, *scenes = json_get(list, "scenes");
    bool found = false;
    cJSON_ArrayForEach(scene, scenes) {
        found |= strcmp(json_get_string(scene, "name", ""), source) == 0 ||
                 strcmp(json_get_string(scene, "file", ""), source) == 0;
    }
    cJSON_Delete(list);
    return found;
}

/* Adds "scene" to `arguments`. A built-in scene without --set is sent by name, and so is one that
 * only the server has. Any other is read here and its contents are sent, because a server never
 * opens a client's files. */
static bool add_scene(cJSON *arguments, const char *source, const CommandLine *args, Error *error) {
    bool has_keys = args->overrides->child != NULL;
    if ((builtin_exists(source) && !has_keys) || is_on_server(source, &args->address)) {
        cJSON_AddStringToObject(arguments, "scene", source);
        if (has_keys)
            cJSON_AddItemToObject(arguments, "set", cJSON_Duplicate(args->overrides, true));
        return true;
    }
    Scene scene;
    if (!command_line_scene(args, source, &scene, error)) return false;
    Buffer text = {0};
    write_scene(&text, &scene);
    scene_clear(&scene);
    bool added = cJSON_AddRawToObject(arguments, "scene", text.data) != NULL;
    buffer_free(&text);
    return added || error_set(error, ERROR_UNAVAILABLE, "out of memory while reading %s", source);
}

static bool add_word(cJSON *command, const char *key, const char *word, CommandLine *args,
                     Error *error) {
    if (strcmp(key, "scene") == 0) return add_scene(command, word, args, error);
    Buffer assignment = {0};
    buffer_printf(&assignment, "%s=%s", key, word);
    bool ok = json_assign(command, assignment.data, error);
    buffer_free(&assignment);
    return ok;
}

bool verb_is_shot(CommandKind kind) { return kind == COMMAND_SHOOT || kind == COMMAND_PREVIEW; }

/* BALL, VX and VY can be given by position, and any key can be given as KEY=VALUE. */
static bool add_shot(const CommandSpec *spec, CommandLine *args, cJSON *command, Error *error) {
    enum { MAX_POSITIONAL = 3 };
    size_t position = 0;
    for (const char **word = args->words; *word; word++) {
        bool named = strchr(*word, '=') != NULL;
        if (!named && position == MAX_POSITIONAL)
            return error_invalid(error, "", "unexpected \"%s\"", *word);
        bool ok = named ? json_assign(command, *word, error)
                        : add_word(command, spec->keys[position++], *word, args, error);
        if (!ok) return false;
    }
    size_t key_count = 0;
    while (key_count < MAX_ARGUMENTS && spec->keys[key_count]) key_count++;
    Names keys = {spec->keys, key_count, sizeof *spec->keys};
    for (const cJSON *item = command->child; item; item = item->next) {
        if (names_find(keys, item->string) < 0)
            return names_unknown(keys, "key", item->string, "", error);
    }
    if (json_get(command, "vy") || json_get(command, "aim") || json_get(command, "speed"))
        return true;
    return error_invalid(error, "",
                         "%s is missing: carom %s BALL VX VY, or BALL aim=DEGREES speed=SPEED",
                         json_get(command, "vx") ? "VY" : "VX", spec->name);
}

static bool add_words(const CommandSpec *spec, CommandLine *args, cJSON *command, Error *error) {
    for (size_t i = 0; i < args->word_count; i++) {
        const char *word = args->words[i];
        bool ok = spec->scene_keys ? json_assign(command, word, error) || command_line_misused(args)
                                   : add_word(command, spec->keys[i], word, args, error);
        if (!ok) return false;
    }
    return true;
}

static bool add_moment(cJSON *object, const char *text, const char *name, CommandLine *args,
                       Error *error) {
    Moment moment;
    if (!server_moment_read(args, text, name, &moment, error)) return false;
    server_moment_add_member(object, moment);
    return true;
}

static bool add_arguments(CommandKind kind, CommandLine *args, cJSON *command, Error *error) {
    const CommandSpec *spec = command_spec(kind);
    if (kind == COMMAND_REWIND) return add_moment(command, args->words[0], "MOMENT", args, error);
    if (verb_is_shot(kind))
        return add_shot(spec, args, command, error) || command_line_misused(args);
    return add_words(spec, args, command, error);
}

static bool build_command(CommandKind kind, CommandLine *args, cJSON *command, Error *error) {
    const CommandSpec *spec = command_spec(kind);
    if (!add_arguments(kind, args, command, error)) return false;
    /* "cmd" and "id" are not scene keys, but the server would read them as the command's own fields
     * instead of refusing them. scene_read() gives the error for an unknown key. */
    Scene none;
    if (json_get(command, "cmd") || json_get(command, "id"))
        return scene_read(command, &none, error);
    cJSON_AddStringToObject(command, "cmd", spec->name);
    return true;
}

bool verb_command(CommandLine *args, Error *error) {
    CommandKind kind = (CommandKind)names_find(command_names(), args->verb);
    assert((unsigned)kind < COMMAND_KINDS);
    cJSON *command = cJSON_CreateObject(), *reply = NULL;
    if (build_command(kind, args, command, error))
        reply = kind == COMMAND_STEP || kind == COMMAND_ADVANCE
                    ? fast_forward_request(&args->address, command, error)
                    : http_request(&args->address, "POST", "api/command", NULL, command, error);
    cJSON_Delete(command);
    if (!reply) return false;
    command_line_warn(reply);
    if (args->values[FLAG_JSON] || kind == COMMAND_PREVIEW)
        output_json(reply);
    else
        output_position("", reply);
    cJSON_Delete(reply);
    return true;
}

static bool change_table(CommandLine *args, const char *method, const cJSON *body,
                         const char *outcome, Error *error) {
    Address *address = &args->address;
    const char *name = args->words[0];
    if (!address_set_table(address, name, error)) return command_line_misused(args);
    char route[sizeof "api/tables/" + sizeof address->table];
    snprintf(route, sizeof route, "api/tables/%s", name);
    cJSON *reply = http_request(address, method, route, NULL, body, error);
    if (!reply) return false;
    command_line_warn(reply);
    if (args->values[FLAG_JSON])
        output_json(reply);
    else
        output_line("table %s is %s", name, outcome);
    cJSON_Delete(reply);
    return true;
}

/* Adds what a new table is made from: a scene, or a moment of the table that --table names. */
static bool add_origin(cJSON *body, CommandLine *args, Error *error) {
    const char *scene = args->words[1], *moment = args->values[FLAG_FROM];
    if (!moment && args->values[ADDRESS_TABLE]) {
        error_invalid(error, "", "create does not take --table without --from");
        return command_line_misused(args);
    }
    if (!moment) return add_scene(body, scene ? scene : "classic", args, error);
    if (scene || args->values[FLAG_SET]) {
        error_invalid(error, "", "--from continues a table as it was, so it takes no %s",
                      scene ? "SCENE" : "--set");
        return command_line_misused(args);
    }
    cJSON *from = cJSON_AddObjectToObject(body, "from");
    cJSON_AddStringToObject(from, "table", address_table(&args->address));
    if (!add_moment(from, moment, "--from", args, error)) return false;
    /* In a cluster, the new name may lead to a server that has another table of the parent's name.
     */
    cJSON *history = http_request(&args->address, "GET", "api/history", NULL, NULL, error);
    if (!history) return false;
    cJSON_AddStringToObject(from, "history", json_get_string(history, "history", ""));
    cJSON_Delete(history);
    return true;
}

bool verb_create(CommandLine *args, Error *error) {
    cJSON *body = cJSON_CreateObject();
    bool ok =
        add_origin(body, args, error) && change_table(args, "PUT", body, "made, and paused", error);
    cJSON_Delete(body);
    return ok;
}

bool verb_remove(CommandLine *args, Error *error) {
    return change_table(args, "DELETE", NULL, "removed", error);
}
