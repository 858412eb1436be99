/* Splits delimited text into rows of cells. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { MAX_CELLS = 64 };

typedef struct {
    size_t line;                  /* The line on which the row begins. */
    size_t count;                 /* Cells beyond MAX_CELLS must be empty, and are not counted. */
    const char *cells[MAX_CELLS]; /* They have no quotes or surrounding spaces. */
    size_t quotes;                /* The number of quote characters on its lines. */
} CsvRow;

/* Part of a text whose lines end in "\n". */
typedef struct {
    const char *start, *end;
    size_t line;    /* The number of its first line. */
    char separator; /* A space stands for any run of spaces. */
} CsvText;

/* `row` is valid only during the call. */
typedef bool CsvVisit(void *user, const CsvRow *row, Error *error);

/* Calls `visit` for each row that is not blank. It stops at broken quoting or when `visit` fails,
 * and puts the line number before the message. */
bool csv_visit_rows(CsvText text, CsvVisit *visit, void *user, Error *error);
