/* Whether a recorded message says what it should, however it is laid out. */
#pragma once

#include "base/json.h"

/* Compares two states, or two scenes, by value, and names the first field that differs. It passes
 * over `at`, and over a field from a later format that only one of them has. Each must hold a line
 * of JSON. */
bool compare_lines(const char *recorded, const char *expected, Error *error);

/* A long number's last digits can change without changing the double that it is read as. This fails
 * on a number in the JSON text that no program would have written so. */
bool compare_last_digits(const char *text, Error *error);
