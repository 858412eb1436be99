/* The verbs that read from a server and print its answer. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "lib/http.h"
#include "output.h"
#include "verbs.h"

enum { STATUS_ATTEMPTS = 5 };

/* Fetches the state without its balls, and adds the table's name, `n` and the scene to it. */
static cJSON *fetch_status(const Address *address, Error *error) {
    cJSON *state = http_request(address, "GET", "api/state", "balls=none", NULL, error);
    cJSON *scene =
        state ? http_request(address, "GET", "api/scene", "balls=none", NULL, error) : NULL;
    if (!scene) {
        cJSON_Delete(state);
        return NULL;
    }
    cJSON_AddStringToObject(state, "table", address_table(address));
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

static int widen_for_names(int width, const cJSON *tables) {
    const cJSON *table;
    cJSON_ArrayForEach(table, tables) {
        int length = (int)strlen(json_get_string(table, "name", ""));
        if (length > width) width = length;
    }
    return width;
}

static void print_tables(const cJSON *list) {
    const cJSON *table, *tables = json_get(list, "tables");
    const cJSON *unavailable = json_get(list, "unavailable");
    int width = widen_for_names(widen_for_names((int)strlen("NAME"), tables), unavailable);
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
    cJSON_ArrayForEach(table, unavailable) {
        const char *message = json_get_string(table, "message", "");
        output_line("%-*s  %s%s%s", width, json_get_string(table, "name", ""),
                    json_get_string(table, "cause", ""), message[0] ? "  " : "", message);
    }
}

/* Prints `json` and deletes it. A NULL `json` means that the request failed. */
static bool print_reply(const CommandLine *args, cJSON *json, void (*print_text)(const cJSON *)) {
    if (!json) return false;
    if (args->values[FLAG_JSON])
        output_json(json);
    else
        print_text(json);
    cJSON_Delete(json);
    return true;
}

static cJSON *get(const CommandLine *args, const char *route, Error *error) {
    return http_request(&args->address, "GET", route, NULL, NULL, error);
}

bool verb_status(CommandLine *args, Error *error) {
    /* A new run may begin between the two requests. */
    for (int i = 0; i < STATUS_ATTEMPTS; i++) {
        cJSON *status = fetch_status(&args->address, error);
        if (!status || is_of_one_run(status)) return print_reply(args, status, print_status);
        cJSON_Delete(status);
    }
    return error_set(error, ERROR_BUSY, "the table keeps starting new runs; try again");
}

bool verb_snapshot(CommandLine *args, Error *error) {
    return print_reply(args, get(args, "api/snapshot", error), output_json);
}

bool verb_scenes(CommandLine *args, Error *error) {
    return print_reply(args, get(args, "api/scenes", error), print_scenes);
}

bool verb_tables(CommandLine *args, Error *error) {
    return print_reply(args, get(args, "api/tables", error), print_tables);
}

static bool write_watch_query(const CommandLine *args, Buffer *query, Error *error) {
    static const char *const BALLS[] = {"all", "none"};
    double hz = 0;
    int balls = -1;
    if (!command_line_number(args, FLAG_HZ, (Range){.min = 1e-6, .max = 10000}, &hz, error) ||
        !command_line_choice(args, FLAG_BALLS, NAMES(BALLS), &balls, error)) {
        return false;
    }
    buffer_add_text(query, "types=state,heartbeat");
    if (hz > 0) buffer_printf(query, "&hz=%s", number_text(hz).text);
    if (balls >= 0) buffer_printf(query, "&balls=%s", BALLS[balls]);
    return true;
}

/* Prints states until the reader of standard output goes away, which counts as success. */
static bool print_states(Http *http, HttpCall *feed, const Address *address, Error *error) {
    uint64_t last_received_ns = clock_now_ns();
    while (!http_is_done(feed)) {
        if (http_wait(http, 1000, STDOUT_FILENO, 0)) return true;
        for (const char *line; (line = http_next_line(feed));) {
            if (text_starts_with(line, "{\"type\":\"state\"")) puts(line);
            if (!output_flush(error)) return errno == EPIPE || errno == ECONNRESET;
            /* The time is taken after writing, so that a slow reader does not look like a silent
             * server. */
            last_received_ns = clock_now_ns();
        }
        if (clock_now_ns() - last_received_ns > HTTP_SILENCE_SECONDS * NS_PER_S)
            return error_set(error, ERROR_UNAVAILABLE, "%s: the server has gone silent",
                             address->authority);
    }
    if (http_is_accepted(feed))
        return error_set(
            error, ERROR_UNAVAILABLE,
            "%s: the feed ended: the server stopped, or the table or the token is gone",
            address->authority);
    cJSON_Delete(http_result(feed, error));
    return false;
}

bool verb_watch(CommandLine *args, Error *error) {
    Buffer query = {0};
    if (!write_watch_query(args, &query, error)) return command_line_misused(args);
    signal(SIGPIPE, SIG_IGN);
    Http *http = http_create(&args->address);
    HttpCall *feed = http_begin(http, "GET", "api/feed", query.data, NULL);
    bool ok = print_states(http, feed, &args->address, error);
    clearerr(stdout); /* print_states() has already dealt with any failure to write. */
    http_destroy(http);
    buffer_free(&query);
    return ok;
}
