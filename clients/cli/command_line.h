/* What a command line asks for. */
#pragma once

#include "base/flags.h"
#include "base/json.h"
#include "lib/address_flags.h"

enum {
    FLAG_JSON = ADDRESS_FLAG_COUNT,
    FLAG_SET,
    FLAG_HZ,
    FLAG_BALLS,
    FLAG_UNTIL,
    FLAG_TICKS,
    FLAG_AFTER,
    FLAG_FROM,
    FLAG_TO,
    FLAG_EVERY,
    FLAG_ROTATE_BYTES,
    FLAG_ROTATE_SECONDS,
    FLAG_FORMAT,
    FLAG_EVENTS,
    FLAG_MAX_BALLS,
    FLAG_HELP,
    FLAG_VERSION,
    FLAG_COUNT
};
extern const Flag FLAGS[FLAG_COUNT];

/* Sets of flags. */
#define TAKES(flag) (1U << (flag))
#define TAKES_ADDRESS (TAKES(ADDRESS_FLAG_COUNT) - 1)
#define TAKES_SERVER (TAKES_ADDRESS & ~TAKES(ADDRESS_TABLE))

typedef struct {
    const char *verb;   /* The first word, or NULL. */
    const char **words; /* The others, then NULL. */
    size_t word_count;
    const char *values[FLAG_COUNT]; /* NULL for a flag that is not given. */
    cJSON *overrides;               /* Every --set. */
    Address address;                /* Filled in for a verb that takes one. */
    bool misused;                   /* The failure is the command line's, so exit with 2. */
} CommandLine;

/* Borrows `arguments`, which ends with NULL. Call invocation_clear() whether or not it fails. */
bool command_line_parse(char **arguments, CommandLine *args, Error *error);
void command_line_clear(CommandLine *args);

/* Marks the failure at hand as wrong usage, and returns false. */
bool command_line_misused(CommandLine *args);

/* Each reads a flag's value, and leaves the result as it was if the flag is not given. */
bool command_line_number(const CommandLine *args, int flag, Range range, double *value,
                         Error *error);
bool command_line_count(const CommandLine *args, int flag, double least, uint64_t *count,
                        Error *error);
bool command_line_choice(const CommandLine *args, int flag, Names choices, int *index,
                         Error *error);

/* Reads --format. */
bool command_line_wants_csv(const CommandLine *args, bool *csv, Error *error);
