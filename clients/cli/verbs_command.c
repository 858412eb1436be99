/* A verb for each command that a table takes, made from the table of commands. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "fast_forward.h"
#include "lib/http.h"
#include "output.h"
#include "scene_argument.h"
#include "table/command.h"
#include "verbs.h"

/* A command needs no row here to work. */
static const char *const EXAMPLES[COMMAND_KINDS][2] = {
    [COMMAND_START] = {"--table lab"},
    [COMMAND_PAUSE] = {"--json | jq .t"},
    [COMMAND_SET] = {"n=20 dt=0.1", "temperature=null"},
    [COMMAND_RESET] = {"7", "random"},
    [COMMAND_LOAD] = {"gas --set n=500", "./mine.json"},
    [COMMAND_STEP] = {"1000"},
    [COMMAND_ADVANCE] = {"250", "rest"},
    [COMMAND_SHOOT] = {"0 12 -3.5", "0 aim=12 speed=3 follow=0.4 side=-0.2"},
    [COMMAND_PREVIEW] = {"0 aim=12 speed=3 | jq .at_rest"},
    [COMMAND_REWIND] = {"1200"},
    [COMMAND_PLACE] = {"0 100 200"},
};

static bool add_word(cJSON *command, const char *key, const char *word, Invocation *invocation,
                     Error *error) {
    if (strcmp(key, "scene") == 0)
        return scene_argument_add(command, word, invocation->overrides, error);
    Buffer assignment = {0};
    buffer_printf(&assignment, "%s=%s", key, word);
    bool ok = json_assign(command, assignment.data, error);
    buffer_free(&assignment);
    return ok;
}

static bool is_shot(CommandKind kind) { return kind == COMMAND_SHOOT || kind == COMMAND_PREVIEW; }

/* BALL, VX and VY go by their places, and any key by its name. */
static bool add_shot(const CommandSpec *spec, Invocation *invocation, cJSON *command,
                     Error *error) {
    enum { PLACES = 3 };
    size_t place = 0;
    for (const char **word = invocation->words; *word; word++) {
        bool named = strchr(*word, '=') != NULL;
        if (!named && place == PLACES) return error_invalid(error, "", "unexpected \"%s\"", *word);
        if (!(named ? json_assign(command, *word, error)
                    : add_word(command, spec->keys[place++], *word, invocation, error)))
            return false;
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

static bool add_words(const CommandSpec *spec, Invocation *invocation, cJSON *command,
                      Error *error) {
    for (size_t i = 0; i < invocation->word_count; i++) {
        const char *word = invocation->words[i];
        bool ok = spec->scene_keys
                      ? json_assign(command, word, error) || invocation_misused(invocation)
                      : add_word(command, spec->keys[i], word, invocation, error);
        if (!ok) return false;
    }
    return true;
}

static bool build(CommandKind kind, Invocation *invocation, cJSON *command, Error *error) {
    const CommandSpec *spec = command_spec(kind);
    bool ok = is_shot(kind)
                  ? add_shot(spec, invocation, command, error) || invocation_misused(invocation)
                  : add_words(spec, invocation, command, error);
    if (!ok) return false;
    /* The server would take these two for the command's own, and not refuse them. */
    Scene none;
    if (json_get(command, "cmd") || json_get(command, "id"))
        return scene_read(command, &none, error);
    cJSON_AddStringToObject(command, "cmd", spec->name);
    return true;
}

static cJSON *submit(const Address *address, CommandKind kind, const cJSON *command, Error *error) {
    if (kind == COMMAND_STEP || kind == COMMAND_ADVANCE)
        return fast_forward_request(address, command, error);
    Buffer text = {0};
    json_write(&text, command);
    cJSON *reply = http_request(address, "POST", "api/command", NULL, text.data, error);
    buffer_free(&text);
    return reply;
}

static bool run_command(Invocation *invocation, Error *error) {
    CommandKind kind = (CommandKind)names_find(command_names(), invocation->verb);
    cJSON *command = cJSON_CreateObject(), *reply = NULL;
    if (build(kind, invocation, command, error))
        reply = submit(&invocation->address, kind, command, error);
    cJSON_Delete(command);
    if (!reply) return false;
    if (invocation->values[FLAG_JSON] || kind == COMMAND_PREVIEW) {
        output_json(reply);
    } else {
        output_position("", reply);
    }
    cJSON_Delete(reply);
    return true;
}

static bool stands_alone(CommandKind kind) {
    cJSON nothing = {.type = cJSON_Object};
    Command command;
    Error unused;
    bool ok = command_read(kind, &nothing, &command, &unused);
    command_clear(&command);
    return ok;
}

static Verb make_verb(CommandKind kind) {
    const CommandSpec *spec = command_spec(kind);
    Verb verb = {.name = spec->name,
                 .summary = spec->summary,
                 .flags = TAKES_ADDRESS | TAKES(FLAG_JSON),
                 .run = run_command,
                 .examples = {EXAMPLES[kind][0], EXAMPLES[kind][1]}};
    if (is_shot(kind)) {
        text_copy(verb.arguments, sizeof verb.arguments, "BALL [VX] [VY] [KEY=VALUE...]");
        return verb;
    }
    if (spec->scene_keys) text_copy(verb.arguments, sizeof verb.arguments, "KEY=VALUE...");
    bool optional = stands_alone(kind);
    for (size_t i = 0; i < MAX_ARGUMENTS && spec->keys[i]; i++) {
        size_t used = strlen(verb.arguments);
        snprintf(verb.arguments + used, sizeof verb.arguments - used, optional ? "%s[%s]" : "%s%s",
                 used ? " " : "", spec->keys[i]);
        if (strcmp(spec->keys[i], "scene") == 0) {
            verb.flags |= TAKES(FLAG_SET);
            break; /* The keys after it are for clients that cannot read a file themselves. */
        }
    }
    for (char *c = verb.arguments; *c; c++) *c = (char)toupper((unsigned char)*c);
    return verb;
}

void command_verbs(Verbs *verbs) {
    for (CommandKind kind = 0; kind < COMMAND_KINDS; kind++) {
        if (command_spec(kind)->for_server) continue;
        Verb verb = make_verb(kind);
        verbs_add(verbs, &verb, 1);
    }
}
