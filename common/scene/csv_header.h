/* Finding the row of a CSV that names its columns, and with it the separator. */
#pragma once

#include "scene/csv_rows.h"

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

const char *csv_column_name(Column column);

/* Whether one of the first lines names the columns x and y. */
bool csv_header_exists(const char *text);
/* Fails if none does, or if a column is unknown or comes twice. */
bool csv_header_read(const char *text, CsvHeader *header, Error *error);
