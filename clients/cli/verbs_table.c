/* Making and removing a server's tables. */
#include "lib/http.h"
#include "output.h"
#include "scene_argument.h"
#include "verbs.h"

static bool change_table(Invocation *invocation, const char *method, const char *body,
                         const char *deed, Error *error) {
    Address *address = &invocation->address;
    const char *name = invocation->words[0];
    if (!address_set_table(address, name, error)) return invocation_misused(invocation);
    char route[sizeof "api/tables/" + sizeof address->table];
    snprintf(route, sizeof route, "api/tables/%s", name);
    cJSON *reply = http_request(address, method, route, NULL, body, error);
    if (!reply) return false;
    if (invocation->values[FLAG_JSON]) {
        output_json(reply);
    } else {
        output_line("table %s is %s", name, deed);
    }
    cJSON_Delete(reply);
    return true;
}

static bool run_create(Invocation *invocation, Error *error) {
    const char *scene = invocation->words[1] ? invocation->words[1] : "classic";
    cJSON *arguments = cJSON_CreateObject();
    Buffer body = {0};
    bool ok = scene_argument_add(arguments, scene, invocation->overrides, error);
    json_write(&body, arguments);
    ok = ok && change_table(invocation, "PUT", body.data, "made, and paused", error);
    buffer_free(&body);
    cJSON_Delete(arguments);
    return ok;
}

static bool run_remove(Invocation *invocation, Error *error) {
    return change_table(invocation, "DELETE", NULL, "removed", error);
}

void table_verbs(Verbs *verbs) {
    static const Verb VERBS[] = {
        {"create",
         "NAME [SCENE]",
         "Make a table, paused",
         TAKES_SERVER | TAKES(FLAG_SET) | TAKES(FLAG_JSON),
         run_create,
         {"lab gas --set n=500", "mine ./mine.json"}},
        {"remove", "NAME", "Remove a table", TAKES_SERVER | TAKES(FLAG_JSON), run_remove, {"lab"}},
    };
    verbs_add(verbs, VERBS, COUNT_OF(VERBS));
}
