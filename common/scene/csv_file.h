/* A CSV of balls: a header that names columns as a scene names a ball's keys, then a row a ball. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "scene/scene.h"

/* `text` is UTF-8 with "\n" ending its lines. Errors name the line. On failure `scene` is left
 * empty. */
bool csv_file_read(const char *text, Scene *scene, Error *error);

/* Numbers as spreadsheets write them. Whether "1,234" is about one or about a thousand depends on
 * where the file was saved, so a file's other numbers are looked at first. */
typedef struct {
    bool point, comma; /* The file has a number in which this can only be the decimal mark. */
    bool semicolons;   /* It is separated as in the places that write a decimal comma. */
} DecimalMarks;

/* Notes what one cell shows. */
void note_decimal_mark(DecimalMarks *marks, const char *cell);

/* Fails, naming `column`, on what is no number or could be either of two. */
bool read_number(DecimalMarks marks, const char *cell, const char *column, double *value,
                 Error *error);

/* The rows of a CSV text, with their line numbers, on top of libcsv. */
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
bool visit_rows(CsvText text, CsvVisit *visit, void *user, Error *error);

/* Finding the row of a CSV that names its columns, and with it the separator. */
typedef enum {
    COLUMN_X,
    COLUMN_Y,
    COLUMN_VX,
    COLUMN_VY,
    COLUMN_RADIUS,
    COLUMN_MASS,
    COLUMN_COLOR,
    COLUMN_WX,
    COLUMN_WY,
    COLUMN_WZ,
    COLUMN_POCKETED,
    COLUMN_ID,
    COLUMN_TICK,
    COLUMN_T,
    COLUMN_UNNAMED,
} Column;

typedef struct {
    Column columns[CSV_MAX_CELLS];
    size_t count; /* Up to the last that has a name. */
    CsvText body; /* All that follows the header. */
} CsvHeader;

const char *column_name(Column column);

/* Whether one of the first lines names the columns x and y. */
bool csv_header_exists(const char *text);
/* Fails if none does, or if a column is unknown or comes twice. */
bool read_header(const char *text, CsvHeader *header, Error *error);
