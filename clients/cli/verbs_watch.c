/* Following a table's states. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "lib/http.h"
#include "output.h"
#include "verbs.h"

static bool write_query(const Invocation *invocation, Buffer *query, Error *error) {
    static const char *const BALLS[] = {"all", "none"};
    double hz = 0;
    int balls = -1;
    if (!invocation_number(invocation, FLAG_HZ, (Range){.least = 1e-6, .most = 10000}, &hz,
                           error) ||
        !invocation_choice(invocation, FLAG_BALLS, NAMES(BALLS), &balls, error)) {
        return false;
    }
    buffer_add_text(query, "types=state,heartbeat");
    if (hz > 0) buffer_printf(query, "&hz=%s", number_text(hz).text);
    if (balls >= 0) buffer_printf(query, "&balls=%s", BALLS[balls]);
    return true;
}

static bool explain_end(const HttpCall *feed, const Address *address, Error *error) {
    if (!http_is_accepted(feed)) {
        cJSON_Delete(http_result(feed, error));
        return false;
    }
    return error_set(error, ERROR_UNAVAILABLE,
                     "%s: the feed ended: the server stopped, or the table or the token is gone",
                     address->authority);
}

/* Succeeds when the reader has gone. */
static bool follow(Http *http, HttpCall *feed, const Address *address, Error *error) {
    uint64_t heard_ns = clock_now_ns();
    while (!http_is_done(feed)) {
        if (http_wait(http, 1000, STDOUT_FILENO, 0)) return true;
        for (const char *line; (line = http_next_line(feed));) {
            if (text_starts_with(line, "{\"type\":\"state\"")) puts(line);
            if (!output_flush(error)) return errno == EPIPE || errno == ECONNRESET;
            heard_ns = clock_now_ns(); /* After writing: a slow reader is not a silent server. */
        }
        if (clock_now_ns() - heard_ns > HTTP_SILENCE_SECONDS * NS_PER_S)
            return error_set(error, ERROR_UNAVAILABLE, "%s: the server has gone silent",
                             address->authority);
    }
    return explain_end(feed, address, error);
}

static bool run_watch(Invocation *invocation, Error *error) {
    Buffer query = {0};
    if (!write_query(invocation, &query, error)) return invocation_misused(invocation);
    signal(SIGPIPE, SIG_IGN);
    Http *http = http_create(&invocation->address);
    HttpCall *feed = http_begin(http, "GET", "api/feed", query.data, NULL);
    bool ok = follow(http, feed, &invocation->address, error);
    clearerr(stdout); /* follow() has judged any failure to write. */
    http_destroy(http);
    buffer_free(&query);
    return ok;
}

void watch_verbs(Verbs *verbs) {
    static const Verb VERBS[] = {
        {"watch",
         "",
         "Print states as they come, a line of JSON each",
         TAKES_ADDRESS | TAKES(FLAG_HZ) | TAKES(FLAG_BALLS),
         run_watch,
         {"--hz 2 --balls none | jq .stats.energy", "| head -n 100 > states.ndjson"}},
    };
    verbs_add(verbs, VERBS, COUNT_OF(VERBS));
}
