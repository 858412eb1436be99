/* Compares a recorded line with the one that was expected. */
#pragma once

#include "base/error.h"

/* Compares two lines of JSON, such as two states or two scenes, by value, whatever their layout.
 * The error names the first field that differs. It ignores `at`, and any field from a later format
 * that only one line has. Any code other than ERROR_INVALID means that they could not be compared.
 */
bool compare_lines(const char *recorded, const char *expected, Error *error);

/* The last digits of a long number can be altered without changing the double that it is read as.
 * This fails if a number in the JSON text is not a correctly rounded form of its double. */
bool compare_last_digits(const char *text, Error *error);
