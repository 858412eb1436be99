/* Verbs that ask a server one thing and print it. */
#include <string.h>

#include "lib/http.h"
#include "output.h"
#include "verbs.h"

enum { STATUS_ATTEMPTS = 5 };

/* The state without its balls, joined with the table's name, `n` and the scene. */
static cJSON *fetch_status(const Address *address, Error *error) {
    cJSON *state = http_request(address, "GET", "api/state", "balls=none", NULL, error);
    cJSON *scene =
        state ? http_request(address, "GET", "api/scene", "balls=none", NULL, error) : NULL;
    if (!scene) {
        cJSON_Delete(state);
        return NULL;
    }
    cJSON_AddStringToObject(state, "table", *address->table ? address->table : "main");
    cJSON_AddNumberToObject(state, "n", json_get_number(scene, "n", 0));
    cJSON_AddItemToObject(state, "scene", scene);
    return state;
}

static bool is_of_one_run(const cJSON *status) {
    return json_get_number(status, "run", 0) ==
           json_get_number(json_get(status, "scene"), "run", 0);
}

static void print_status(const cJSON *status) {
    const cJSON *scene = json_get(status, "scene"), *stats = json_get(status, "stats");
    output_line("table    %s", json_get_string(status, "table", ""));
    output_position("state    ", status);
    output_line("scene    %s (%s), seed %.0f", json_get_string(scene, "name", ""),
                json_get_string(scene, "model", ""), json_get_number(scene, "seed", 0));
    output_line("balls    %.0f on %g x %g", json_get_number(scene, "n", 0),
                json_get_number(scene, "width", 0), json_get_number(scene, "height", 0));
    output_line("pace     dt = %g, %g ticks a second", json_get_number(status, "dt", 0),
                json_get_number(scene, "tick_hz", 0));
    output_line("events   %.0f collisions, %.0f wall hits, %.0f safeguards",
                json_get_number(stats, "collisions", 0), json_get_number(stats, "wall_hits", 0),
                json_get_number(stats, "safeguards", 0));
    if (json_get(stats, "pocketed"))
        output_line("drops    %.0f into pockets", json_get_number(stats, "pocketed", 0));
    output_line("energy   %.10g", json_get_number(stats, "energy", 0));
    output_line("hash     %s", json_get_string(status, "hash", ""));
}

static void print_scenes(const cJSON *list) {
    const cJSON *scene, *scenes = json_get(list, "scenes");
    cJSON_ArrayForEach(scene, scenes) {
        output_line("%-12s %s", json_get_string(scene, "name", ""),
                    json_get_string(scene, "description", ""));
    }
}

static int column_width(const cJSON *rows, const char *key) {
    size_t width = strlen(key);
    const cJSON *row;
    cJSON_ArrayForEach(row, rows) {
        size_t length = strlen(json_get_string(row, key, ""));
        if (length > width) width = length;
    }
    return (int)width;
}

static void print_tables(const cJSON *list) {
    const cJSON *table, *tables = json_get(list, "tables");
    int width = column_width(tables, "name");
    output_line("%-*s  %-7s %7s %10s %12s %7s  %s", width, "NAME", "STATE", "BALLS", "TICK", "T",
                "CLIENTS", "SCENE");
    cJSON_ArrayForEach(table, tables) {
        output_line("%-*s  %-7s %7.0f %10.0f %12.6g %7.0f  %s", width,
                    json_get_string(table, "name", ""),
                    cJSON_IsTrue(json_get(table, "running")) ? "running" : "paused",
                    json_get_number(table, "n", 0), json_get_number(table, "tick", 0),
                    json_get_number(table, "t", 0), json_get_number(table, "subscribers", 0),
                    json_get_string(table, "scene", ""));
    }
}

/* Takes `json`, which is NULL after a failure. */
static bool show(const Invocation *invocation, cJSON *json, void (*for_people)(const cJSON *)) {
    if (!json) return false;
    (invocation->values[FLAG_JSON] ? output_json : for_people)(json);
    cJSON_Delete(json);
    return true;
}

static cJSON *get(const Invocation *invocation, const char *route, Error *error) {
    return http_request(&invocation->address, "GET", route, NULL, NULL, error);
}

static bool run_status(Invocation *invocation, Error *error) {
    /* A new run may begin between the two requests. */
    for (int i = 0; i < STATUS_ATTEMPTS; i++) {
        cJSON *status = fetch_status(&invocation->address, error);
        if (!status || is_of_one_run(status)) return show(invocation, status, print_status);
        cJSON_Delete(status);
    }
    return error_set(error, ERROR_BUSY, "the table keeps starting new runs; try again");
}

static bool run_snapshot(Invocation *invocation, Error *error) {
    return show(invocation, get(invocation, "api/snapshot", error), output_json);
}

static bool run_scenes(Invocation *invocation, Error *error) {
    return show(invocation, get(invocation, "api/scenes", error), print_scenes);
}

static bool run_tables(Invocation *invocation, Error *error) {
    return show(invocation, get(invocation, "api/tables", error), print_tables);
}

void reading_verbs(Verbs *verbs) {
    static const Verb VERBS[] = {
        {"status",
         "",
         "Say where the table stands",
         TAKES_ADDRESS | TAKES(FLAG_JSON),
         run_status,
         {"--table lab", "--json | jq .stats.energy"}},
        {"snapshot",
         "",
         "Print the present moment as a scene",
         TAKES_ADDRESS,
         run_snapshot,
         {"> moment.json"}},
        {"scenes",
         "",
         "List the built-in scenes",
         TAKES_SERVER | TAKES(FLAG_JSON),
         run_scenes,
         {"--json | jq -r '.scenes[].name'"}},
        {"tables",
         "",
         "List the server's tables",
         TAKES_SERVER | TAKES(FLAG_JSON),
         run_tables,
         {"--json | jq -r '.tables[].name'"}},
    };
    verbs_add(verbs, VERBS, COUNT_OF(VERBS));
}
