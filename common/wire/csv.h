/* States and events as tidy CSV, with exact numbers. The only text of a user's is a group's name in
 * the header, which follows a prefix and loses its separators. So no cell needs quotes and none can
 * be a formula. A cell that has no value is empty. */
#pragma once

#include "wire/frame.h"

/* What each row describes. */
typedef enum { CSV_BALLS, CSV_STATISTICS, CSV_EVENTS } CsvRows;

enum { CSV_MAX_COLUMNS = 48 + MAX_GROUPS };

/* What a column calls a group. It is the group's name, or else its place in the list. */
typedef struct {
    char text[GROUP_NAME_SIZE];
} GroupLabel;

typedef struct {
    CsvRows rows;
    bool from_history; /* The states come from a served table, so they have a clock time. */
    bool chosen;       /* The user chose the columns. */
    size_t count;      /* The number of columns, which is 0 until they are known. */
    uint8_t columns[CSV_MAX_COLUMNS];
    GroupLabel groups[CSV_MAX_COLUMNS]; /* The group of each column of a group's temperature. */
    bool has_all_groups;                /* The user asked for a column for every group. */

    /* The row from which the next row's pressure is measured. */
    uint64_t previous_run;
    GasSample previous;
} Csv;

/* Takes the columns from a list such as "t,x,y". Fails if the rows cannot have one of them. */
bool csv_choose_columns(Csv *csv, const char *list, Error *error);
/* Adds the header, after taking the default columns if none were chosen. `first` is the first
 * state, or an empty frame for rows of events. Fails if it has no groups to give `temperatures`
 * columns. */
bool csv_add_header(Csv *csv, Buffer *out, const Frame *first, Error *error);
/* Fails, naming the column, if the frame has no group for a column of a group's temperature. */
bool csv_check_groups(const Csv *csv, const Frame *frame, Error *error);
/* Whether every group was to have a column, and one of this frame has none. */
bool csv_lacks_group(const Csv *csv, const Frame *frame);
/* Whether the default columns were taken for disks, and so would leave out a pool ball's spin. */
bool csv_lacks_spin(const Csv *csv);

/* Adds a row for each ball, or one row of statistics. */
void csv_add_frame(Csv *csv, Buffer *out, const Frame *frame);
void csv_add_event(const Csv *csv, Buffer *out, FramePosition position, const WorldEvent *event);
