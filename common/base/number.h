/* Numbers as JSON text. cJSON prints some doubles inexactly and printf is slow, so we write them
 * ourselves. Each writer needs NUMBER_SIZE bytes at `out`, adds no terminator, and returns the end.
 * Minus zero is written as 0, and what is not finite as null. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { NUMBER_SIZE = 48 };

char *number_write_count(char *out, uint64_t value);
/* Reads back as the same double, in the fewest of 15, 16 and 17 digits that do. */
char *number_write(char *out, double value);
/* Rounded to `decimals` places or finer. */
char *number_write_fixed(char *out, double value, int decimals);
/* Rounded to `digits` significant digits, at most 15. */
char *number_write_significant(char *out, double value, int digits);

/* For messages: number_text(value).text lasts to the end of the statement. */
typedef struct {
    char text[NUMBER_SIZE];
} NumberText;
NumberText number_text(double value);

/* Reads the whole of `text` as a finite decimal number, such as "-3", ".01" or "1.0E-4". */
bool number_parse(const char *text, double *value);
