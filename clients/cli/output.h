/* Standard output. What a server sends is shown as text, never obeyed by the terminal. */
#pragma once

#include "base/json.h"

/* One line for people. */
PRINTF_LIKE(1) void output_line(const char *format, ...);
/* One line for people, on standard error. */
PRINTF_LIKE(1) void output_warning(const char *format, ...);
void output_json(const cJSON *json);
/* A line that says where a table stands, from a reply or a state. */
void output_position(const char *before, const cJSON *status);

/* Fails if anything could not be written. */
bool output_flush(Error *error);
