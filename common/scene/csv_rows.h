/* The rows of a CSV text, with their line numbers, on top of libcsv. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { CSV_MAX_CELLS = 64 };

typedef struct {
    size_t line;  /* Where it begins. */
    size_t count; /* Cells beyond CSV_MAX_CELLS must be empty, and are left out. */
    const char *cells[CSV_MAX_CELLS]; /* Without quotes or surrounding spaces. */
} CsvRow;

/* Part of a text whose lines end in "\n". */
typedef struct {
    const char *start, *end;
    size_t line; /* The number of its first line. */
    char separator;
} CsvText;

/* `row` lasts only for the call. */
typedef bool CsvVisit(void *user, const CsvRow *row, Error *error);

/* Visits each row that has something in it. Stops at broken quoting or when `visit` fails, with
 * the line before the message. */
bool csv_rows_visit(CsvText text, CsvVisit *visit, void *user, Error *error);
