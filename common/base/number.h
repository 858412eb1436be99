/* Reads and writes numbers as JSON text, whatever the locale. cJSON prints some doubles inexactly
 * and printf() is slow, so the writers are our own. Each needs NUMBER_SIZE bytes at `out`, adds no
 * terminator, and returns the end of what it wrote. Minus zero is written as 0, and a value that is
 * not finite as null. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { NUMBER_SIZE = 48 };

char *number_write_count(char *out, uint64_t value);
/* Writes the fewest of 15, 16 and 17 digits that read back as the same double. */
char *number_write(char *out, double value);
/* Writes the value rounded to `decimals` places or more. */
char *number_write_fixed(char *out, double value, int decimals);
/* Writes the value rounded to `digits` significant digits, from 1 to 15. */
char *number_write_significant(char *out, double value, int digits);

/* This is for messages: number_text(value).text is valid to the end of the statement. */
typedef struct {
    char text[NUMBER_SIZE];
} NumberText;
NumberText number_text(double value);

/* Reads the whole of `text` as a finite decimal number, such as "-3", ".01" or "1.0E-4". */
bool number_parse(const char *text, double *value);
