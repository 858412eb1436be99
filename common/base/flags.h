/* Parses a command line from a table of flags, which also gives the help text. Unlike
 * getopt_long(), it accepts no abbreviations, which a later flag could break. It treats "-1" as a
 * word, and suggests the flag that was meant. */
#pragma once

#include <stdio.h>

#include "base/error.h"

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *name;  /* The name includes its dashes, as in "--port". */
    const char *value; /* What the help calls the flag's value, or NULL if it takes none. */
    const char *help;
} Flag;

typedef struct {
    const Flag *flags;
    size_t count;
    char **rest;     /* The arguments not yet read. Start it at argv + 1. */
    bool only_words; /* It is set once "--" has been read. */
} FlagReader;

enum { FLAG_END = -1, FLAG_WORD = -2, FLAG_ERROR = -3 };

/* Reads "--name", "--name value", "--name=value" or a plain word; "-h" is "--help". Returns the
 * flag's index or one of the three values above, and leaves the value or word in `value`. */
int flags_next(FlagReader *reader, const char **value, Error *error);

/* Prints the help for each flag on a line of its own. */
void flags_print(FILE *out, const Flag *flags, size_t count);
