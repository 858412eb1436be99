/* carom: the command line. */
#include <string.h>

#include "base/flags.h"
#include "base/number.h"
#include "run.h"
#include "scene/ranges.h"

enum { SET, UNTIL, TICKS, EVERY, MAX_BALLS, HELP, VERSION };

static const Flag FLAGS[] = {
    [SET] = {"--set", "KEY=VALUE", "Change a scene key; may be repeated"},
    [UNTIL] = {"--until", "T", "Stop at this simulated time"},
    [TICKS] = {"--ticks", "K", "Stop after this many ticks"},
    [EVERY] = {"--every", "K", "Print every Kth state, not only the last"},
    [MAX_BALLS] = {"--max-balls", "N", "Allow this many balls (default 1000000)"},
    [HELP] = {"--help", NULL, "Show this help"},
    [VERSION] = {"--version", NULL, "Show the version"},
};

typedef struct {
    RunOptions run;
    const char *verb;
    bool help, version;
} Options;

static bool read_count(int flag, const char *text, double least, double most, double *value,
                       Error *error) {
    if (!number_parse(text, value)) {
        return error_invalid(error, "", "%s must be a number, got \"%s\"", FLAGS[flag].name, text);
    }
    return range_check((Range){.least = least, .most = most, .whole = flag != UNTIL}, *value,
                       FLAGS[flag].name, error);
}

static bool read_stop(Options *options, int flag, const char *text, Error *error) {
    if (options->run.command) return error_invalid(error, "", "give one --until or one --ticks");
    cJSON *command = options->run.command = cJSON_CreateObject();
    bool rest = flag == UNTIL && strcmp(text, "rest") == 0;
    double value = 0;
    if (!rest && !read_count(flag, text, 0, 1e15, &value, error)) return false;
    bool step = flag == TICKS && value > 0;
    cJSON_AddStringToObject(command, "cmd", step ? "step" : "advance");
    cJSON_AddItemToObject(command, step ? "ticks" : "until",
                          rest ? cJSON_CreateString(text) : cJSON_CreateNumber(value));
    return true;
}

static bool read_word(Options *options, const char *word, Error *error) {
    static const char *const VERBS[] = {"run"};
    if (options->run.scene) return error_invalid(error, "", "unexpected \"%s\"", word);
    if (options->verb) options->run.scene = word;
    if (!options->verb) options->verb = word;
    return names_find(NAMES(VERBS), options->verb) >= 0 ||
           names_unknown(NAMES(VERBS), "command", word, "", error);
}

static bool read_flag(Options *options, int flag, const char *text, Error *error) {
    double value = 0;
    switch (flag) {
    case FLAG_WORD: return read_word(options, text, error);
    case SET: return json_assign(options->run.overrides, text, error);
    case UNTIL:
    case TICKS: return read_stop(options, flag, text, error);
    case EVERY:
        if (!read_count(flag, text, 1, 1e15, &value, error)) return false;
        options->run.every = (uint64_t)value;
        return true;
    case MAX_BALLS:
        if (!read_count(flag, text, 1, MOST_BALLS, &value, error)) return false;
        options->run.max_balls = (uint32_t)value;
        return true;
    case HELP: options->help = true; return true;
    case VERSION: options->version = true; return true;
    default: return false;
    }
}

static bool read_options(char **arguments, Options *options, Error *error) {
    FlagReader reader = {.flags = FLAGS, .count = COUNT_OF(FLAGS), .rest = arguments};
    const char *value;
    for (int flag; (flag = flags_next(&reader, &value, error)) != FLAG_END;) {
        if (!read_flag(options, flag, value, error)) return false;
    }
    if (options->help || options->version) return true;
    if (!options->run.scene) return error_invalid(error, "", "expected: carom run SCENE");
    return options->run.command || error_invalid(error, "", "run needs --until T or --ticks K");
}

int main(int argc, char **argv) {
    Options options = {.run = {.overrides = cJSON_CreateObject(), .max_balls = DEFAULT_MAX_BALLS}};
    Error error;
    int status = EXIT_SUCCESS;
    if (!read_options(argv + (argc > 0), &options, &error)) {
        fprintf(stderr, "carom: %s\nTry carom --help.\n", error.message);
        status = EXIT_USAGE;
    } else if (options.help) {
        puts("Usage: carom run SCENE [--set KEY=VALUE]... (--until T | --ticks K) [--every K]\n\n"
             "Runs a built-in scene or a file, and prints the scene and exact states as JSON.\n");
        flags_print(stdout, FLAGS, COUNT_OF(FLAGS));
    } else if (options.version) {
        puts("carom " CAROM_VERSION);
    } else if (!run_scene(&options.run, stdout, &error)) {
        fprintf(stderr, "carom: %s\n", error.message);
        status = EXIT_FAILURE;
    }
    cJSON_Delete(options.run.overrides);
    cJSON_Delete(options.run.command);
    return status;
}
