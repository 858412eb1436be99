/* Verbs that need no server. */
#include <signal.h>
#include <string.h>

#include "base/number.h"
#include "run.h"
#include "scene/ranges.h"
#include "verbs.h"

#define COUNT_FROM(first, last) ((Range){.least = (first), .most = (last), .whole = true})

static bool read_stop(const Invocation *invocation, cJSON *command, Error *error) {
    const char *until = invocation->values[FLAG_UNTIL];
    if (!until == !invocation->values[FLAG_TICKS])
        return error_invalid(error, "", "run needs either --until T or --ticks K");
    bool rest = until && strcmp(until, "rest") == 0;
    double value = 0;
    if (until && !rest && !number_parse(until, &value))
        return error_invalid(error, "--until", "--until must be a number or rest, got \"%s\"",
                             until);
    if (!invocation_number(invocation, FLAG_TICKS, COUNT_FROM(0, 1e15), &value, error) ||
        (!rest &&
         !invocation_number(invocation, FLAG_UNTIL, (Range){.most = 1e15}, &value, error))) {
        return false;
    }
    bool step = !until && value > 0;
    cJSON_AddStringToObject(command, "cmd", step ? "step" : "advance");
    cJSON_AddItemToObject(command, step ? "ticks" : "until",
                          rest ? cJSON_CreateString(until) : cJSON_CreateNumber(value));
    return true;
}

static bool read_options(const Invocation *invocation, RunOptions *options, Error *error) {
    double every = 0, max_balls = DEFAULT_MAX_BALLS;
    if (!read_stop(invocation, options->command, error) ||
        !invocation_number(invocation, FLAG_EVERY, COUNT_FROM(1, 1e15), &every, error) ||
        !invocation_number(invocation, FLAG_MAX_BALLS, COUNT_FROM(1, MAX_BALLS), &max_balls,
                           error) ||
        !invocation_wants_csv(invocation, &options->csv, error)) {
        return false;
    }
    options->every = (uint64_t)every;
    options->max_balls = (uint32_t)max_balls;
    options->events = invocation->values[FLAG_EVENTS] != NULL;
    return !(options->csv && options->events && every > 0) ||
           error_invalid(error, "", "a CSV holds either states (--every) or --events, not both");
}

static bool run_run(Invocation *invocation, Error *error) {
    signal(SIGPIPE, SIG_IGN);
    RunOptions options = {.scene = invocation->words[0],
                          .overrides = invocation->overrides,
                          .command = cJSON_CreateObject()};
    bool ok = read_options(invocation, &options, error) ? run_scene(&options, stdout, error)
                                                        : invocation_misused(invocation);
    clearerr(stdout); /* run_scene() has judged any failure to write. */
    cJSON_Delete(options.command);
    return ok;
}

void local_verbs(Verbs *verbs) {
    static const Verb VERBS[] = {
        {"run",
         "SCENE",
         "Run a scene here, to --until or --ticks, and print exact results",
         TAKES(FLAG_SET) | TAKES(FLAG_UNTIL) | TAKES(FLAG_TICKS) | TAKES(FLAG_EVERY) |
             TAKES(FLAG_FORMAT) | TAKES(FLAG_EVENTS) | TAKES(FLAG_MAX_BALLS),
         run_run,
         {"classic --ticks 1000", "gas --set n=500 --until 100 --every 10 --format csv > gas.csv",
          "eight-ball --until rest --events"}},
    };
    verbs_add(verbs, VERBS, COUNT_OF(VERBS));
}
