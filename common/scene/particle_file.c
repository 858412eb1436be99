#include "scene/particle_file.h"

#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "scene/ranges.h"

#define WHITE_SPACE " \t\r\n\f\v"

typedef struct {
    const char *at;
    size_t line;
} Cursor;

/* Moves to the next word, and says whether there is one. At the end of the text, the cursor stays
 * on the last line that had a word. */
static bool find_word(Cursor *cursor) {
    const char *word = cursor->at + strspn(cursor->at, WHITE_SPACE);
    if (!*word) return false;
    for (; cursor->at < word; cursor->at++) {
        cursor->line += cursor->at[0] == '\n' || (cursor->at[0] == '\r' && cursor->at[1] != '\n');
    }
    return true;
}

static bool read_number(Cursor *cursor, const char *what, double *value, Error *error) {
    if (!find_word(cursor)) return error_invalid(error, "", "the file ends before %s", what);
    size_t length = strcspn(cursor->at, WHITE_SPACE);
    char word[128];
    snprintf(word, sizeof word, "%.*s", (int)(length < sizeof word ? length : sizeof word),
             cursor->at);
    cursor->at += length;
    if (length < sizeof word && number_parse(word, value)) return true;
    return error_invalid(error, "", "%s must be a number%s, got \"%.40s\"", what,
                         strchr(word, ',') ? " with a decimal point" : "", word);
}

static bool read_color(Cursor *cursor, cJSON *ball, Error *error) {
    static const char *const PARTS[] = {"red", "green", "blue"};
    char color[8] = "#";
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        double part = 0;
        if (!read_number(cursor, PARTS[i], &part, error) ||
            !range_check((Range){.max = 255, .whole = true}, part, PARTS[i], error)) {
            return false;
        }
        snprintf(color + 1 + 2 * i, 3, "%02x", (unsigned char)part);
    }
    cJSON_AddStringToObject(ball, "color", color);
    return true;
}

static bool read_ball(Cursor *cursor, BallList *list, Error *error) {
    static const char *const COLUMNS[] = {"x", "y", "vx", "vy", "radius", "mass"};
    cJSON *ball = cJSON_CreateObject();
    size_t line = cursor->line;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(COLUMNS); i++) {
        double value = 0;
        ok = read_number(cursor, COLUMNS[i], &value, error);
        cJSON_AddNumberToObject(ball, COLUMNS[i], value);
    }
    ok = ok && read_color(cursor, ball, error) && ball_list_add_line(list, ball, line, error);
    cJSON_Delete(ball);
    return ok || error_prefix(error, "ball %u: ", list->count);
}

static bool read_balls(Cursor *cursor, BallList *list, Error *error) {
    double count = 0;
    if (!read_number(cursor, "the count of balls", &count, error) ||
        !range_check((Range){.max = MAX_BALLS, .whole = true}, count, "the count of balls",
                     error)) {
        return false;
    }
    while (list->count < count) {
        if (!find_word(cursor)) {
            return error_invalid(error, "", "the count is %.0f, but the file ends after %u balls",
                                 count, list->count);
        }
        if (!read_ball(cursor, list, error)) return false;
    }
    return !find_word(cursor) ||
           error_invalid(error, "", "the count is %.0f, but more follows that many balls", count);
}

bool particle_file_read(const char *text, Scene *scene, Error *error) {
    *scene = (Scene){.given = KEY_BIT(KEY_BALLS), .balls = ball_list_create()};
    scene_set_number(scene, KEY_WIDTH, 1);
    scene_set_number(scene, KEY_HEIGHT, 1);
    Cursor cursor = {text, 1};
    if (read_balls(&cursor, scene->balls, error)) return true;
    scene_clear(scene);
    return error_prefix(error, "line %zu: ", cursor.line);
}
