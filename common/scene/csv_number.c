#include "scene/csv_number.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define MINUS_SIGN "\xe2\x88\x92"
enum { LONGEST_NUMBER = 128 };

/* Reads `cell` with either decimal mark. */
static bool parse(const char *cell, double *value) {
    char text[LONGEST_NUMBER] = "-";
    bool minus = text_starts_with(cell, MINUS_SIGN);
    if (strlen(cell) >= sizeof text) return false;
    text_copy(text + minus, sizeof text - minus, cell + (minus ? strlen(MINUS_SIGN) : 0));
    char *comma = strchr(text, ',');
    if (comma) *comma = '.';
    return number_parse(text, value);
}

/* Whether the number's mark could as well set off thousands. */
static bool looks_grouped(const char *number) {
    const char *digits = number + strcspn(number, DIGITS ".,");
    size_t before = strspn(digits, DIGITS);
    if (before < 1 || before > 3 || digits[0] == '0') return false;
    const char *mark = digits + before;
    return (*mark == '.' || *mark == ',') && strspn(mark + 1, DIGITS) == 3 && mark[4] == '\0';
}

void csv_number_survey(CsvMarks *marks, const char *cell) {
    const char *mark = strpbrk(cell, ".,");
    if (!mark) return;
    bool *seen = *mark == '.' ? &marks->point : &marks->comma;
    double value;
    *seen = *seen || (!looks_grouped(cell) && parse(cell, &value));
}

static bool is_surely_decimal(CsvMarks marks, char mark) {
    if (mark == ',') return marks.comma && !marks.point;
    return !marks.comma && (marks.point || !marks.semicolons);
}

bool csv_number_read(CsvMarks marks, const char *cell, const char *column, double *value,
                     Error *error) {
    if (!parse(cell, value)) {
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
