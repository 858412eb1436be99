#include "base/suggest.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

#include "base/buffer.h"

enum { MAX_NAME_LENGTH = 40 };

const char *names_at(Names names, size_t index) {
    assert(index < names.count);
    return *(const char *const *)((const char *)names.rows + index * names.stride);
}

int names_find(Names names, const char *name) {
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names_at(names, i), name) == 0) return (int)i;
    }
    return -1;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t min_size(size_t a, size_t b) { return a < b ? a : b; }

/* Counts the insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    assert(a_length <= MAX_NAME_LENGTH && b_length <= MAX_NAME_LENGTH);
    size_t cost[MAX_NAME_LENGTH + 1][MAX_NAME_LENGTH + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) cost[i][0] = i;
    for (size_t j = 0; j <= b_length; j++) cost[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        for (size_t j = 1; j <= b_length; j++) {
            cost[i][j] = min_size(min_size(cost[i - 1][j], cost[i][j - 1]) + 1,
                                  cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1])) {
                cost[i][j] = min_size(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a_length][b_length];
}

const char *names_nearest(Names names, const char *typed) {
    size_t length = strnlen(typed, MAX_NAME_LENGTH);
    size_t best = (length + 1) / 3 + 1;
    const char *nearest = NULL;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names_at(names, i);
        size_t distance = edit_distance(typed, length, name, strnlen(name, MAX_NAME_LENGTH));
        bool abbreviated = length >= 3 && strncmp(name, typed, length) == 0;
        if (abbreviated) distance = min_size(distance, 1);
        if (distance < best) {
            best = distance;
            nearest = name;
        }
    }
    return nearest;
}

bool names_unknown(Names names, const char *kind, const char *typed, const char *field,
                   Error *error) {
    Buffer advice = {0};
    const char *nearest = names_nearest(names, typed);
    if (nearest) buffer_printf(&advice, "; did you mean \"%s\"?", nearest);
    for (size_t i = 0; !nearest && i < names.count; i++) {
        buffer_printf(&advice, "%s%s", i == 0 ? "; choose from " : ", ", names_at(names, i));
    }
    error_invalid(error, field, "unknown %s \"%.60s\"%s", kind, typed,
                  advice.data ? advice.data : "");
    buffer_free(&advice);
    return false;
}
