/* A verb for each command that a table takes, made from the table of commands. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "http.h"
#include "output.h"
#include "scene_argument.h"
#include "sprint.h"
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
    [COMMAND_ADVANCE] = {"250"},
    [COMMAND_SHOOT] = {"0 12 -3.5"},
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

static bool build(const CommandSpec *spec, Invocation *invocation, cJSON *command, Error *error) {
    for (size_t i = 0; i < invocation->word_count; i++) {
        const char *word = invocation->words[i];
        bool ok = spec->scene_keys
                      ? json_assign(command, word, error) || invocation_misused(invocation)
                      : add_word(command, spec->keys[i], word, invocation, error);
        if (!ok) return false;
    }
    /* The server would take these two for the command's own, and not refuse them. */
    Scene none;
    if (json_get(command, "cmd") || json_get(command, "id"))
        return scene_read(command, &none, error);
    cJSON_AddStringToObject(command, "cmd", spec->name);
    return true;
}

static cJSON *submit(const Address *address, CommandKind kind, const cJSON *command, Error *error) {
    if (kind == COMMAND_STEP || kind == COMMAND_ADVANCE)
        return sprint_request(address, command, error);
    Buffer text = {0};
    json_write(&text, command);
    cJSON *reply = http_request(address, "POST", "api/command", NULL, text.data, error);
    buffer_free(&text);
    return reply;
}

static bool run_command(Invocation *invocation, Error *error) {
    CommandKind kind = (CommandKind)names_find(command_names(), invocation->verb);
    cJSON *command = cJSON_CreateObject(), *reply = NULL;
    if (build(command_spec(kind), invocation, command, error))
        reply = submit(&invocation->address, kind, command, error);
    cJSON_Delete(command);
    if (!reply) return false;
    if (invocation->values[FLAG_JSON]) {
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
    if (spec->scene_keys) text_copy(verb.arguments, sizeof verb.arguments, "KEY=VALUE...");
    bool optional = stands_alone(kind);
    for (size_t i = 0; i < MOST_ARGUMENTS && spec->keys[i]; i++) {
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
