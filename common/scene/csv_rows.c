#include "scene/csv_rows.h"

#include <csv.h>
#include <string.h>

#include "base/buffer.h"

#define NO_BREAK_SPACE "\xc2\xa0"
/* libcsv grows its buffer for a cell by this many bytes at a time. */
enum { CELL_GROWTH = 65536 };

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
    if (!bytes) return; /* It is the gap between two spaces of a run. */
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
    builder->row.count = builder->row.quotes = 0;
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
        for (size_t i = 0; i < size; i++) builder->row.quotes += at[i] == '"';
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

/* Where spaces separate the cells, libcsv must trim nothing. */
static int is_never_space(unsigned char c) {
    (void)c;
    return false;
}

bool csv_visit_rows(CsvText text, CsvVisit *visit, void *user, Error *error) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_REPALL_NL | (text.separator == ' ' ? CSV_EMPTY_IS_NULL : 0));
    csv_set_delim(&parser, (unsigned char)text.separator);
    csv_set_space_func(&parser, text.separator == ' ' ? is_never_space : is_space);
    csv_set_blk_size(&parser, CELL_GROWTH);
    RowBuilder builder = {.complete = true};
    bool ok = parse_rows(&parser, text, &builder, visit, user, error);
    csv_free(&parser);
    buffer_free(&builder.cells);
    return ok || error_prefix(error, "line %zu: ", builder.row.line);
}
