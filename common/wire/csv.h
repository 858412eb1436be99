/* States and events as tidy CSV, with exact numbers. No cell holds a user's text, so none needs
 * quotes and none can be a formula. A cell that has no value is empty. */
#pragma once

#include "wire/frame.h"

/* What each row describes. */
typedef enum { CSV_BALLS, CSV_STATISTICS, CSV_EVENTS } CsvRows;

enum { CSV_MAX_COLUMNS = 32 };

typedef struct {
    CsvRows rows;
    bool from_history; /* The states come from a served table, so they have a clock time. */
    bool chosen;       /* The user chose the columns. */
    size_t count;      /* The number of columns, which is 0 until they are known. */
    uint8_t columns[CSV_MAX_COLUMNS];

    /* The row from which the next row's pressure is measured. */
    struct {
        uint64_t run;
        double t, wall_impulse;
    } previous;
} Csv;

/* Takes the columns from a list such as "t,x,y". Fails if the rows cannot have one of them. */
bool csv_choose_columns(Csv *csv, const char *list, Error *error);
/* Adds the header, after taking the default columns if none were chosen. */
void csv_add_header(Csv *csv, Buffer *out, bool on_cloth);
/* Whether the default columns were taken for disks, and so would leave out a pool ball's spin. */
bool csv_lacks_spin(const Csv *csv);

/* Adds a row for each ball, or one row of statistics. */
void csv_add_frame(Csv *csv, Buffer *out, const Frame *frame);
void csv_add_event(const Csv *csv, Buffer *out, FramePosition position, const WorldEvent *event);
