/* Command lines, read from a table that also gives the help text. Unlike getopt_long, it takes no
 * abbreviations (a later flag would break them), treats "-1" as a word, and suggests the flag that
 * was meant. */
#pragma once

#include <stdio.h>

#include "base/error.h"

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *name;  /* With its dashes: "--port". */
    const char *value; /* How the help names its value, or NULL if it takes none. */
    const char *help;
} Flag;

typedef struct {
    const Flag *flags;
    size_t count;
    char **rest;     /* The arguments yet to be read: argv + 1 at first. */
    bool only_words; /* Set after "--". */
} FlagReader;

enum { FLAG_END = -1, FLAG_WORD = -2, FLAG_ERROR = -3 };

/* Reads "--name", "--name value", "--name=value" or a plain word; "-h" is "--help". Returns the
 * flag's index or one of the three values above, and leaves the value or word in `value`. */
int flags_next(FlagReader *reader, const char **value, Error *error);

/* Lists the flags, a line each. */
void flags_print(FILE *out, const Flag *flags, size_t count);
