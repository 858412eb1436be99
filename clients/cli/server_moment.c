#include "server_moment.h"

#include <inttypes.h>

#include "lib/http.h"

static bool fetch_time(const Address *address, int64_t *now_ms, Error *error) {
    cJSON *command = cJSON_Parse("{\"cmd\":\"time\"}");
    cJSON *reply = http_request(address, "POST", "api/command", NULL, command, error);
    double now = 0;
    bool ok = reply && json_number(json_get(reply, "now"), "now", (Range){.max = JSON_MAX_COUNT},
                                   &now, error);
    *now_ms = (int64_t)now;
    cJSON_Delete(reply);
    cJSON_Delete(command);
    return ok;
}

bool server_moment_read(CommandLine *args, const char *text, const char *name, Moment *moment,
                        Error *error) {
    if (!text) return true;
    if (!moment_parse(text, name, moment, error)) return command_line_misused(args);
    int64_t now_ms;
    Error unused;
    if (!moment->is_relative || !fetch_time(&args->address, &now_ms, &unused)) return true;
    return moment_parse_at(text, name, now_ms, moment, error);
}

bool server_moment_resolve(const Address *address, Moment *moment, Error *error) {
    if (!moment->is_time) return true;
    char query[64];
    snprintf(query, sizeof query, "balls=none&at=%" PRId64, moment->at_ms);
    cJSON *state = http_request(address, "GET", "api/state", query, NULL, error);
    uint64_t seq = 0;
    bool ok = state && json_count(json_get(state, "seq"), "seq", 1, JSON_MAX_COUNT, &seq, error);
    if (ok) *moment = (Moment){.seq = seq};
    cJSON_Delete(state);
    return ok;
}

bool server_moment_resolve_if_past(const Address *address, Moment *moment, Error *error) {
    if (!moment->is_time) return true;
    int64_t now_ms;
    return fetch_time(address, &now_ms, error) &&
           (now_ms <= moment->at_ms || server_moment_resolve(address, moment, error));
}

static uint64_t number_of(Moment moment) {
    return moment.is_time ? (uint64_t)moment.at_ms : moment.seq;
}

void server_moment_add_member(cJSON *object, Moment moment) {
    cJSON_AddNumberToObject(object, moment.is_time ? "at" : "seq", (double)number_of(moment));
}

void server_moment_add_parameter(Buffer *query, const char *seq_prefix, const char *time_prefix,
                                 Moment moment) {
    buffer_add_count(query, moment.is_time ? time_prefix : seq_prefix, number_of(moment));
}
