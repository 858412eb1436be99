/* The output of `carom`. Control characters in a server's text never reach the terminal. */
#pragma once

#include "base/json.h"

/* Prints one line of text on standard output. */
PRINTF_LIKE(1) void output_line(const char *format, ...);
/* Prints one line of text on standard error, after "carom: ". */
PRINTF_LIKE(1) void output_warning(const char *format, ...);
void output_json(const cJSON *json);
/* Prints whether a table is running, and its tick, time and run, from a reply or a state. */
void output_position(const char *before, const cJSON *status);

/* Fails if anything could not be written. */
bool output_flush(Error *error);
