#include "scene/csv_file.h"

#include <csv.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define MINUS_SIGN "\xe2\x88\x92"
#define NO_BREAK_SPACE "\xc2\xa0"
enum { MAX_CELLS = 64, MAX_NUMBER_SIZE = 128, NAME_SIZE = 32 };
/* The header must be within this many lines of the top. */
enum { MAX_TITLE_LINES = 100 };
/* libcsv grows its buffer for a cell by this many bytes at a time. */
enum { CELL_GROWTH = 65536 };

/* Numbers. */

/* What a file shows about its decimal mark. Whether "1,234" is about one or about a thousand
 * depends on where the file was saved, so all of its numbers are examined before any is read. */
typedef struct {
    bool point, comma; /* The file has a number in which this can only be the decimal mark. */
    bool semicolons;   /* Semicolons separate the cells, as is usual with a decimal comma. */
} DecimalMarks;

/* Reads `cell` as a number whose decimal mark is a point or a comma. */
static bool parse_decimal(const char *cell, double *value) {
    char text[MAX_NUMBER_SIZE] = "-";
    bool minus = text_starts_with(cell, MINUS_SIGN);
    if (strlen(cell) >= sizeof text) return false;
    text_copy(text + minus, sizeof text - minus, cell + (minus ? strlen(MINUS_SIGN) : 0));
    char *comma = strchr(text, ',');
    if (comma) *comma = '.';
    return number_parse(text, value);
}

/* Says whether the number's mark could also be a thousands separator. */
static bool looks_grouped(const char *number) {
    const char *digits = number + strcspn(number, DIGITS ".,");
    size_t before = strspn(digits, DIGITS);
    if (before < 1 || before > 3 || digits[0] == '0') return false;
    const char *mark = digits + before;
    return (*mark == '.' || *mark == ',') && strspn(mark + 1, DIGITS) == 3 && mark[4] == '\0';
}

static void note_decimal_mark(DecimalMarks *marks, const char *cell) {
    const char *mark = strpbrk(cell, ".,");
    if (!mark) return;
    bool *seen = *mark == '.' ? &marks->point : &marks->comma;
    double value;
    *seen = *seen || (!looks_grouped(cell) && parse_decimal(cell, &value));
}

static bool is_surely_decimal(DecimalMarks marks, char mark) {
    if (mark == ',') return marks.comma && !marks.point;
    return !marks.comma && (marks.point || !marks.semicolons);
}

/* Fails, naming `column`, if `cell` is not a number or could be either of two numbers. */
static bool read_number(DecimalMarks marks, const char *cell, const char *column, double *value,
                        Error *error) {
    if (!parse_decimal(cell, value)) {
        return error_invalid(
            error, column,
            "%s must be a number, with no unit or thousands separator, got \"%.40s\"", column,
            cell);
    }
    const char *mark = strpbrk(cell, ".,");
    if (!mark || !looks_grouped(cell) || is_surely_decimal(marks, *mark)) return true;
    return error_invalid(error, column,
                         "%s is \"%s\", which is ambiguous: write %.*s%s if the mark sets off "
                         "thousands, or %s0 if it is decimal",
                         column, cell, (int)(mark - cell), cell, mark + 1, cell);
}

/* Rows and cells. */

typedef struct {
    size_t line;                  /* The line on which the row begins. */
    size_t count;                 /* Cells beyond MAX_CELLS must be empty, and are not counted. */
    const char *cells[MAX_CELLS]; /* They have no quotes or surrounding spaces. */
} CsvRow;

/* Part of a text whose lines end in "\n". */
typedef struct {
    const char *start, *end;
    size_t line; /* The number of its first line. */
    char separator;
} CsvText;

/* `row` is valid only during the call. */
typedef bool CsvVisit(void *user, const CsvRow *row, Error *error);

/* Collects the cells that libcsv reports into a row. */
typedef struct {
    CsvRow row;
    Buffer cells; /* The row's cells so far, each followed by a zero byte. */
    bool has_content, too_wide;
    bool complete;
} RowBuilder;

/* Returns the length in bytes of the space, tab or no-break space that starts `text`, or 0. */
static size_t space_at(const char *text, size_t size) {
    if (size >= 1 && (*text == ' ' || *text == '\t')) return 1;
    return size >= 2 && memcmp(text, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

static void on_cell(void *bytes, size_t size, void *user) {
    RowBuilder *builder = user;
    const char *text = size > 0 ? bytes : "";
    for (size_t space; (space = space_at(text, size)) > 0; size -= space) text += space;
    while (size > 0) {
        size_t space =
            size >= 2 && space_at(text + size - 2, 2) == 2 ? 2 : space_at(text + size - 1, 1);
        if (space == 0) break;
        size -= space;
    }
    builder->has_content |= size > 0;
    if (builder->row.count == MAX_CELLS) {
        builder->too_wide |= size > 0;
        return;
    }
    builder->row.count++;
    buffer_add(&builder->cells, text, size);
    buffer_add(&builder->cells, "", 1);
}

static void on_row(int terminator, void *user) {
    (void)terminator;
    ((RowBuilder *)user)->complete = true;
}

static bool finish_row(RowBuilder *builder, CsvVisit *visit, void *user, Error *error) {
    if (builder->too_wide) return error_invalid(error, "", "over %d columns", MAX_CELLS);
    const char *cell = builder->cells.data;
    for (size_t i = 0; i < builder->row.count; i++, cell += strlen(cell) + 1) {
        builder->row.cells[i] = cell;
    }
    bool ok = !builder->has_content || visit(user, &builder->row, error);
    buffer_clear(&builder->cells);
    builder->row.count = 0;
    builder->has_content = false;
    return ok;
}

/* libcsv does not count lines, so it is given one line at a time. */
static bool parse_rows(struct csv_parser *parser, CsvText text, RowBuilder *builder,
                       CsvVisit *visit, void *user, Error *error) {
    for (const char *at = text.start; at < text.end; text.line++) {
        if (builder->complete) builder->row.line = text.line;
        builder->complete = false;
        const char *newline = memchr(at, '\n', (size_t)(text.end - at));
        size_t size = (size_t)((newline ? newline : text.end) - at);
        if (csv_parse(parser, at, size, on_cell, on_row, builder) < size ||
            csv_parse(parser, "\n", 1, on_cell, on_row, builder) < 1) {
            return error_invalid(error, "", "a quote is out of place");
        }
        if (builder->complete && !finish_row(builder, visit, user, error)) return false;
        at += size + 1;
    }
    return builder->complete || error_invalid(error, "", "a quote is never closed");
}

/* By default libcsv trims tabs too, which would lose the empty cells of a tab-separated file. */
static int is_space(unsigned char c) { return c == ' '; }

/* Calls `visit` for each row that is not blank. It stops at broken quoting or when `visit` fails,
 * and puts the line number before the message. */
static bool visit_rows(CsvText text, CsvVisit *visit, void *user, Error *error) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)text.separator);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, CELL_GROWTH);
    RowBuilder builder = {.complete = true};
    bool ok = parse_rows(&parser, text, &builder, visit, user, error);
    csv_free(&parser);
    buffer_free(&builder.cells);
    return ok || error_prefix(error, "line %zu: ", builder.row.line);
}

/* The header, and any title lines above it. */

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

static const char *const COLUMNS[COLUMN_UNNAMED] = {"x",        "y",     "vx",   "vy", "radius",
                                                    "mass",     "color", "wx",   "wy", "wz",
                                                    "pocketed", "id",    "tick", "t"};

typedef struct {
    Column columns[MAX_CELLS];
    size_t count; /* The number of columns, up to the last that has a name. */
    CsvText body; /* All that follows the header. */
} CsvHeader;

/* Returns the column that a cell names, ignoring case, spaces and underscores, or -1. */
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

/* Finds the header's line and its separator. Each line is parsed by itself, so that a title need
 * not be valid CSV. */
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
            if (visit_rows(*line, note_header, &found, &ignored) && found) return true;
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
    for (size_t i = 0; i < MAX_CELLS; i++) {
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

/* Says whether a line gives a value to a scene key, and puts the key in `key`. The line's separator
 * need not be the header's. A colon counts only before a number, since "Description: two balls" is
 * a title. */
static bool sets_scene_key(CsvText line, char key[NAME_SIZE]) {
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

/* Refuses a line above the header that holds data, which would be lost if it were skipped as a
 * title. It may be a scene's setting, or a ball that sorting the sheet moved up. */
static bool check_title(CsvText line, Error *error) {
    char key[NAME_SIZE];
    if (sets_scene_key(line, key)) {
        return error_invalid(error, "", "a CSV cannot give the scene's %s: use --set", key);
    }
    size_t numbers = 0;
    Error ignored; /* A title may have broken quoting. */
    visit_rows(line, count_numbers, &numbers, &ignored);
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

/* Fails if there is no header, or if a column is unknown or repeated. */
static bool read_header(const char *text, CsvHeader *header, Error *error) {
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
    return check_titles(text, line, error) && visit_rows(line, read_columns, header, error);
}

/* The rows of balls. */

typedef struct {
    CsvHeader header;
    DecimalMarks marks;
    BallList *balls;
    double tick, t; /* The first row's tick and time, which every row must share. */
} Reader;

static bool note_row_marks(void *marks, const CsvRow *row, Error *error) {
    (void)error;
    for (size_t i = 0; i < row->count; i++) note_decimal_mark(marks, row->cells[i]);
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

static bool check_same_state(Reader *reader, Column column, double value, Error *error) {
    double *first = column == COLUMN_TICK ? &reader->tick : &reader->t;
    if (reader->balls->count == 0) *first = value;
    return value == *first ||
           error_invalid(error, "",
                         "the file holds several states (%s is %s here, %s above), and a scene is "
                         "one: keep the rows of one tick",
                         COLUMNS[column], number_text(value).text, number_text(*first).text);
}

/* pandas writes True, and spreadsheets TRUE. */
static bool read_bool(const char *cell, const char *name, cJSON *ball, Error *error) {
    bool on = strcasecmp(cell, "1") == 0 || strcasecmp(cell, "true") == 0;
    if (on || strcasecmp(cell, "0") == 0 || strcasecmp(cell, "false") == 0)
        return cJSON_AddBoolToObject(ball, name, on) != NULL;
    return error_invalid(error, name, "%s must be 0, 1, true or false, got \"%.40s\"", name, cell);
}

static bool read_cell(Reader *reader, size_t index, const char *cell, cJSON *ball, Error *error) {
    Column column = reader->header.columns[index];
    if (!cell[0]) return true;
    if (column == COLUMN_UNNAMED) return check_unnamed(reader, index, cell, error);
    const char *name = COLUMNS[column];
    if (column == COLUMN_COLOR) return cJSON_AddStringToObject(ball, name, cell) != NULL;
    if (column == COLUMN_POCKETED) return read_bool(cell, name, ball, error);
    double value = 0;
    if (!read_number(reader->marks, cell, name, &value, error)) return false;
    if (column == COLUMN_TICK || column == COLUMN_T)
        return check_same_state(reader, column, value, error);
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
    if (!read_header(text, &reader.header, error)) return false;
    CsvText body = reader.header.body;
    reader.marks.semicolons = body.separator == ';';
    if (!visit_rows(body, note_row_marks, &reader.marks, error)) return false;
    reader.balls = ball_list_create();
    reader.balls->from_csv = true;
    *scene = (Scene){.given = KEY_BIT(KEY_BALLS), .balls = reader.balls};
    if (visit_rows(body, read_row, &reader, error)) return true;
    scene_clear(scene);
    return false;
}
