#include "scene/csv_header.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "scene/scene.h"

enum { MAX_TITLE_LINES = 100, NAME_SIZE = 32 };

static const char *const COLUMNS[COLUMN_UNNAMED] = {"x",        "y",     "vx",   "vy", "radius",
                                                    "mass",     "color", "wx",   "wy", "wz",
                                                    "pocketed", "id",    "tick", "t"};

const char *csv_column_name(Column column) { return COLUMNS[column]; }

/* The column that a cell names, whatever its case and spacing, or -1. */
static int find_column(const char *cell) {
    char name[NAME_SIZE] = "";
    for (size_t size = 0; *cell && size < sizeof name - 1; cell++) {
        if (!strchr(" _", *cell)) name[size++] = (char)tolower((unsigned char)*cell);
    }
    return strcmp(name, "colour") == 0 ? COLUMN_COLOR : names_find(NAMES(COLUMNS), name);
}

static bool note_header(void *found, const CsvRow *row, Error *error) {
    (void)error;
    bool x = false, y = false;
    for (size_t i = 0; i < row->count; i++) {
        x |= find_column(row->cells[i]) == COLUMN_X;
        y |= find_column(row->cells[i]) == COLUMN_Y;
    }
    *(bool *)found = x && y;
    return true;
}

/* Tries each line by itself, so that a title need not be valid CSV. */
static bool find_header(const char *text, CsvText *line) {
    char separators[] = ",;\t|";
    *line = (CsvText){.start = text, .line = 1};
    for (; *line->start && line->line <= MAX_TITLE_LINES; line->line++) {
        line->end = strchrnul(line->start, '\n');
        const char *word = line->start + (*line->start == '"');
        if (strncasecmp(word, "sep=", 4) == 0 && word + 4 < line->end) separators[0] = word[4];
        for (const char *separator = separators; *separator; separator++) {
            bool found = false;
            Error ignored;
            line->separator = *separator;
            if (csv_rows_visit(*line, note_header, &found, &ignored) && found) return true;
        }
        line->start = line->end + (*line->end == '\n');
    }
    return false;
}

bool csv_header_exists(const char *text) {
    CsvText line;
    return find_header(text, &line);
}

static bool read_columns(void *user, const CsvRow *row, Error *error) {
    CsvHeader *header = user;
    bool seen[COLUMN_UNNAMED] = {false};
    for (size_t i = 0; i < CSV_MAX_CELLS; i++) {
        header->columns[i] = COLUMN_UNNAMED;
        if (i >= row->count || !row->cells[i][0]) continue;
        int column = find_column(row->cells[i]);
        if (column < 0) return names_unknown(NAMES(COLUMNS), "column", row->cells[i], "", error);
        if (seen[column]) return error_invalid(error, "", "%s is given twice", COLUMNS[column]);
        seen[column] = true;
        header->columns[i] = (Column)column;
        header->count = i + 1;
    }
    return true;
}

static bool is_numeric(const char *cell) {
    return cell[0] && cell[strspn(cell, "0123456789+-.,eE")] == '\0';
}

static bool count_numbers(void *numbers, const CsvRow *row, Error *error) {
    (void)error;
    for (size_t i = 0; i < row->count; i++) *(size_t *)numbers += is_numeric(row->cells[i]);
    return true;
}

/* Whether a line gives a value to a scene key, which is then in `key`. Its separator need not be
 * the header's. A colon counts only before a number, since "Description: two balls" is a title. */
static bool gives_key(CsvText line, char key[NAME_SIZE]) {
    const char *at = line.start;
    while (at < line.end && !isalnum((unsigned char)*at)) at++;
    size_t size = 0;
    for (; size < NAME_SIZE - 1 && (isalpha((unsigned char)*at) || *at == '_' || *at == ' ');
         at++) {
        key[size++] = (char)(*at == ' ' ? '_' : tolower((unsigned char)*at));
    }
    while (size > 0 && key[size - 1] == '_') size--;
    key[size] = '\0';
    if (names_find(scene_keys(), key) < 0 && strcmp(key, "colour") != 0) return false;
    const char gap[] = {' ', '"', ':', '=', ',', ';', '\t', '|', line.separator, '\0'};
    const char *value = at + strspn(at, gap);
    if (value == at || value >= line.end) return false;
    return isdigit((unsigned char)value[strspn(value, "+-.")]) || at + strspn(at, " \":") < value;
}

/* Data must not pass for a title: the balls of a sorted sheet, or a setting that would be lost. */
static bool check_title(CsvText line, Error *error) {
    char key[NAME_SIZE];
    if (gives_key(line, key)) {
        return error_invalid(error, "", "a CSV cannot give the scene's %s: use --set", key);
    }
    size_t numbers = 0;
    Error ignored; /* Broken quoting in a title is no fault. */
    csv_rows_visit(line, count_numbers, &numbers, &ignored);
    return numbers < 2 || error_invalid(error, "", "a row of numbers comes before the header");
}

static bool check_titles(const char *text, CsvText header, Error *error) {
    for (CsvText line = {text, text, 1, header.separator}; line.start < header.start; line.line++) {
        line.end = strchrnul(line.start, '\n');
        if (!check_title(line, error)) return error_prefix(error, "line %zu: ", line.line);
        line.start = line.end + 1;
    }
    return true;
}

bool csv_header_read(const char *text, CsvHeader *header, Error *error) {
    CsvText line;
    if (!find_header(text, &line)) {
        size_t length = strcspn(text, "\n");
        return error_invalid(
            error, "",
            "line 1: expected a header with the columns x and y, such as x,y,vx,vy, got \"%.*s\"",
            (int)(length < 60 ? length : 60), text);
    }
    const char *body = line.end + (*line.end == '\n');
    *header = (CsvHeader){.body = {body, body + strlen(body), line.line + 1, line.separator}};
    return check_titles(text, line, error) && csv_rows_visit(line, read_columns, header, error);
}
