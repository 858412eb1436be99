/* Compares a recorded message with the expected one, whatever the layout of their JSON. */
#pragma once

#include "base/json.h"

/* Compares two lines of JSON, such as two states or two scenes, by value. The error names the first
 * field that differs. It ignores `at`, and any field from a later format that only one line has. */
bool compare_lines(const char *recorded, const char *expected, Error *error);

/* The last digits of a long number can be altered without changing the double that it is read as.
 * This fails if a number in the JSON text is not a correctly rounded form of its double. */
bool compare_last_digits(const char *text, Error *error);
