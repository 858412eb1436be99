#include "scene/csv_file.h"

#include <strings.h>

#include "base/number.h"
#include "scene/csv_header.h"
#include "scene/csv_number.h"

typedef struct {
    CsvHeader header;
    CsvMarks marks;
    BallList *balls;
    double tick, t; /* Those of the first row. */
} Reader;

static bool survey_row(void *marks, const CsvRow *row, Error *error) {
    (void)error;
    for (size_t i = 0; i < row->count; i++) csv_number_survey(marks, row->cells[i]);
    return true;
}

static bool is_ragged(const CsvHeader *header, const CsvRow *row) {
    for (size_t i = header->count; i < row->count; i++) {
        if (row->cells[i][0]) return true;
    }
    return row->count < header->count;
}

static bool check_width(const CsvHeader *header, const CsvRow *row, Error *error) {
    if (!is_ragged(header, row)) return true;
    bool split = row->count > header->count && header->body.separator == ',';
    return error_invalid(error, "", "the header has %zu columns, but this row has %zu%s",
                         header->count, row->count,
                         split ? "; decimal commas need quotes, or semicolons between cells" : "");
}

/* pandas and R number the rows in a first column that has no name, from 0 and from 1. */
static bool check_unnamed(const Reader *reader, size_t index, const char *cell, Error *error) {
    double number, place = reader->balls->count;
    if (index == 0 && number_parse(cell, &number) && (number == place || number == place + 1)) {
        return true;
    }
    return error_invalid(error, "", "column %zu has no name, but holds \"%.40s\"", index + 1, cell);
}

static bool check_moment(Reader *reader, Column column, double value, Error *error) {
    double *first = column == COLUMN_TICK ? &reader->tick : &reader->t;
    if (reader->balls->count == 0) *first = value;
    return value == *first ||
           error_invalid(error, "",
                         "the file holds several states (%s is %s here, %s above), and a scene is "
                         "one: keep the rows of one tick",
                         csv_column_name(column), number_text(value).text,
                         number_text(*first).text);
}

/* pandas writes True, and spreadsheets TRUE. */
static bool read_switch(const char *cell, const char *name, cJSON *ball, Error *error) {
    bool on = strcasecmp(cell, "1") == 0 || strcasecmp(cell, "true") == 0;
    if (on || strcasecmp(cell, "0") == 0 || strcasecmp(cell, "false") == 0)
        return cJSON_AddBoolToObject(ball, name, on) != NULL;
    return error_invalid(error, name, "%s must be 0, 1, true or false, got \"%.40s\"", name, cell);
}

static bool read_cell(Reader *reader, size_t index, const char *cell, cJSON *ball, Error *error) {
    Column column = reader->header.columns[index];
    if (!cell[0]) return true;
    if (column == COLUMN_UNNAMED) return check_unnamed(reader, index, cell, error);
    const char *name = csv_column_name(column);
    if (column == COLUMN_COLOR) return cJSON_AddStringToObject(ball, name, cell) != NULL;
    if (column == COLUMN_POCKETED) return read_switch(cell, name, ball, error);
    double value = 0;
    if (!csv_number_read(reader->marks, cell, name, &value, error)) return false;
    if (column == COLUMN_TICK || column == COLUMN_T)
        return check_moment(reader, column, value, error);
    return cJSON_AddNumberToObject(ball, name, value) != NULL;
}

static bool read_row(void *user, const CsvRow *row, Error *error) {
    Reader *reader = user;
    cJSON *ball = cJSON_CreateObject();
    bool ok = check_width(&reader->header, row, error);
    for (size_t i = 0; ok && i < row->count; i++)
        ok = read_cell(reader, i, row->cells[i], ball, error);
    ok = ok && ball_list_add_line(reader->balls, ball, row->line, error);
    cJSON_Delete(ball);
    return ok;
}

bool csv_file_read(const char *text, Scene *scene, Error *error) {
    *scene = (Scene){0};
    Reader reader = {0};
    if (!csv_header_read(text, &reader.header, error)) return false;
    CsvText body = reader.header.body;
    reader.marks.semicolons = body.separator == ';';
    if (!csv_rows_visit(body, survey_row, &reader.marks, error)) return false;
    reader.balls = ball_list_create();
    reader.balls->from_csv = true;
    *scene = (Scene){.given = KEY_BIT(KEY_BALLS), .balls = reader.balls};
    if (csv_rows_visit(body, read_row, &reader, error)) return true;
    scene_clear(scene);
    return false;
}
