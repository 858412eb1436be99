#include "viewer/options.h"

#include <string.h>

#include "base/flags.h"
#include "base/json.h"
#include "base/number.h"
#include "lib/address_flags.h"

enum { SIZE = ADDRESS_FLAG_COUNT, SCALE, VERSION, HELP };

static const Flag FLAGS[] = {
    ADDRESS_FLAGS,
    [SIZE] = {"--size", "WxH", "The window's size, such as 1280x720"},
    [SCALE] = {"--scale", "FACTOR", "The size of text and controls, from 0.5 to 4 (the screen's)"},
    [VERSION] = {"--version", NULL, "Print the version"},
    [HELP] = {"--help", NULL, "Print this help"},
};

static bool read_number(const char *text, const char *name, Range range, double *value,
                        Error *error) {
    if (number_parse(text, value)) return range_check(range, *value, name, error);
    return error_invalid(error, name, "%s must be a number, got \"%s\"", name, text);
}

static bool read_size(const char *text, WindowDef *window, Error *error) {
    const Range side = {.least = 100, .most = 16384, .whole = true};
    const char *cross = strchr(text, 'x');
    if (!cross)
        return error_invalid(error, "--size", "--size must be like 1280x720, got \"%s\"", text);
    char *first = memory_copy(text, (size_t)(cross - text));
    double width, height;
    bool valid = read_number(first, "the width in --size", side, &width, error) &&
                 read_number(cross + 1, "the height in --size", side, &height, error);
    free(first);
    if (!valid) return false;
    window->width = (int)width;
    window->height = (int)height;
    return true;
}

static bool read_scale(const char *text, WindowDef *window, Error *error) {
    double scale;
    if (!read_number(text, "--scale", (Range){.least = 0.5, .most = 4}, &scale, error))
        return false;
    window->scale = (float)scale;
    return true;
}

static bool read_flag(int flag, const char *value, Options *options, Error *error) {
    switch (flag) {
    case SIZE: return read_size(value, &options->window, error);
    case SCALE: return read_scale(value, &options->window, error);
    case VERSION: options->version = true; return true;
    case HELP: options->help = true; return true;
    case FLAG_WORD:
        return error_invalid(error, "", "unexpected \"%s\": an address goes after --url", value);
    default: return false;
    }
}

bool options_read(char **arguments, Options *options, Error *error) {
    *options = (Options){0};
    FlagReader reader = {.flags = FLAGS, .count = COUNT_OF(FLAGS), .rest = arguments};
    const char *value, *where[ADDRESS_FLAG_COUNT] = {0};
    for (int flag; (flag = flags_next(&reader, &value, error)) != FLAG_END;) {
        if (flag >= 0 && flag < ADDRESS_FLAG_COUNT)
            where[flag] = value;
        else if (!read_flag(flag, value, options, error))
            return false;
    }
    return options->help || options->version ||
           address_resolve(where, arguments, &options->address, error);
}

void options_print_help(FILE *out) {
    fputs("Usage: carom-view [FLAG]...\n\n"
          "Watch and control a Carom table. Press ? in the window for the keys.\n\n",
          out);
    flags_print(out, FLAGS, COUNT_OF(FLAGS));
}
