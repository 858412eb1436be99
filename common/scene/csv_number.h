/* Numbers as spreadsheets write them. Whether "1,234" is about one or about a thousand depends on
 * where the file was saved, so a file's other numbers are looked at first. */
#pragma once

#include "base/error.h"

typedef struct {
    bool point, comma; /* The file has a number in which this can only be the decimal mark. */
    bool semicolons;   /* It is separated as in the places that write a decimal comma. */
} CsvMarks;

/* Notes what one cell shows. */
void csv_number_survey(CsvMarks *marks, const char *cell);

/* Fails, naming `column`, on what is no number or could be either of two. */
bool csv_number_read(CsvMarks marks, const char *cell, const char *column, double *value,
                     Error *error);
