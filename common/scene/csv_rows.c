#include "scene/csv_rows.h"

#include <csv.h>
#include <string.h>

#include "base/buffer.h"

#define NO_BREAK_SPACE "\xc2\xa0"
enum { CELL_GROWTH = 65536 };

typedef struct {
    CsvRow row;
    Buffer cells; /* Those of the row so far, each followed by a zero byte. */
    bool filled, too_wide;
    bool complete;
} Gatherer;

static size_t space_at(const char *text, size_t size) {
    if (size >= 1 && (*text == ' ' || *text == '\t')) return 1;
    return size >= 2 && memcmp(text, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

static void on_cell(void *bytes, size_t size, void *user) {
    Gatherer *gatherer = user;
    const char *text = size > 0 ? bytes : "";
    for (size_t space; (space = space_at(text, size)) > 0; size -= space) text += space;
    while (size > 0) {
        size_t space =
            size >= 2 && space_at(text + size - 2, 2) == 2 ? 2 : space_at(text + size - 1, 1);
        if (space == 0) break;
        size -= space;
    }
    gatherer->filled |= size > 0;
    if (gatherer->row.count == CSV_MAX_CELLS) {
        gatherer->too_wide |= size > 0;
        return;
    }
    gatherer->row.count++;
    buffer_add(&gatherer->cells, text, size);
    buffer_add(&gatherer->cells, "", 1);
}

static void on_row(int terminator, void *user) {
    (void)terminator;
    ((Gatherer *)user)->complete = true;
}

static bool hand_over(Gatherer *gatherer, CsvVisit *visit, void *user, Error *error) {
    if (gatherer->too_wide) return error_invalid(error, "", "over %d columns", CSV_MAX_CELLS);
    const char *cell = gatherer->cells.data;
    for (size_t i = 0; i < gatherer->row.count; i++, cell += strlen(cell) + 1) {
        gatherer->row.cells[i] = cell;
    }
    bool ok = !gatherer->filled || visit(user, &gatherer->row, error);
    buffer_clear(&gatherer->cells);
    gatherer->row.count = 0;
    gatherer->filled = false;
    return ok;
}

/* libcsv counts no lines, so it is fed one at a time. */
static bool parse(struct csv_parser *parser, CsvText text, Gatherer *gatherer, CsvVisit *visit,
                  void *user, Error *error) {
    for (const char *at = text.start; at < text.end; text.line++) {
        if (gatherer->complete) gatherer->row.line = text.line;
        gatherer->complete = false;
        const char *newline = memchr(at, '\n', (size_t)(text.end - at));
        size_t size = (size_t)((newline ? newline : text.end) - at);
        if (csv_parse(parser, at, size, on_cell, on_row, gatherer) < size ||
            csv_parse(parser, "\n", 1, on_cell, on_row, gatherer) < 1) {
            return error_invalid(error, "", "a quote is out of place");
        }
        if (gatherer->complete && !hand_over(gatherer, visit, user, error)) return false;
        at += size + 1;
    }
    return gatherer->complete || error_invalid(error, "", "a quote is never closed");
}

/* By default tabs are trimmed too, which would swallow the empty cells between them. */
static int is_space(unsigned char c) { return c == ' '; }

bool csv_rows_visit(CsvText text, CsvVisit *visit, void *user, Error *error) {
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)text.separator);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, CELL_GROWTH);
    Gatherer gatherer = {.complete = true};
    bool ok = parse(&parser, text, &gatherer, visit, user, error);
    csv_free(&parser);
    buffer_free(&gatherer.cells);
    return ok || error_prefix(error, "line %zu: ", gatherer.row.line);
}
