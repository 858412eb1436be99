#include "scene/obstacle_list.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "scene/list_item.h"

enum { FROM, TO, CENTER, RADIUS, ANGLES, NAME, OPEN };

static const char *const KEYS[] = {
    [FROM] = "from",     [TO] = "to",     [CENTER] = "center", [RADIUS] = "radius",
    [ANGLES] = "angles", [NAME] = "name", [OPEN] = "open"};

static bool read_point(const cJSON **members, int key, double *point, Error *error) {
    return item_read_numbers(members[key], KEYS[key], "a point [x, y]", 2, point, error);
}

static bool read_segment(const cJSON **members, Obstacle *segment, Error *error) {
    segment->kind = OBSTACLE_SEGMENT;
    for (int key = CENTER; key <= ANGLES; key++) {
        if (!item_has(members[key])) continue;
        return error_invalid(error, KEYS[key],
                             "a segment has from and to, but no %s; that is for a peg or an arc",
                             KEYS[key]);
    }
    if (!read_point(members, FROM, segment->from, error) ||
        !read_point(members, TO, segment->to, error))
        return false;
    double extent =
        fmax(fabs(segment->to[0] - segment->from[0]), fabs(segment->to[1] - segment->from[1]));
    return extent >= ((Range)RANGE_LENGTH).min ||
           error_invalid(error, "to",
                         "from and to are the same point; for a point, use a peg with a center "
                         "and a small radius");
}

static bool read_angles(const cJSON *member, double *angles, Error *error) {
    if (!item_read_numbers(member, "angles", "[start, end] in degrees", 2, angles, error))
        return false;
    /* The difference of two angles that are a turn apart may be rounded to just over a turn. */
    double turn = angles[1] - angles[0];
    const char *fault = NULL;
    if (fmax(fabs(angles[0]), fabs(angles[1])) > 720) {
        fault = "must lie from -720 to 720 degrees";
    } else if (fabs(turn) > 360 + 1e-9) {
        fault = "must be at most 360 degrees apart";
    } else if (turn == 0 || turn <= -360) {
        fault = "leave the arc no length (a ring is [0, 360])";
    }
    return !fault || error_invalid(error, "angles", "angles %s, got [%s, %s]", fault,
                                   number_text(angles[0]).text, number_text(angles[1]).text);
}

static bool read_circle(const cJSON **members, Obstacle *circle, Error *error) {
    circle->kind = item_has(members[ANGLES]) ? OBSTACLE_ARC : OBSTACLE_PEG;
    return read_point(members, CENTER, circle->center, error) &&
           json_number(members[RADIUS], "radius", (Range)RANGE_LENGTH, &circle->radius, error) &&
           (circle->kind == OBSTACLE_PEG || read_angles(members[ANGLES], circle->angles, error));
}

static bool read_obstacle(const cJSON *json, Obstacle *obstacle, Error *error) {
    const cJSON *members[COUNT_OF(KEYS)];
    if (!json_members(json, "an obstacle", NAMES(KEYS), members, error)) return false;
    if (item_has(members[NAME]) &&
        !json_string(members[NAME], "name", obstacle->name, sizeof obstacle->name, error))
        return false;
    if (item_has(members[OPEN]) && !json_bool(members[OPEN], "open", &obstacle->open, error))
        return false;
    if (item_has(members[FROM]) || item_has(members[TO]))
        return read_segment(members, obstacle, error);
    if (item_has(members[CENTER]) || item_has(members[RADIUS]) || item_has(members[ANGLES]))
        return read_circle(members, obstacle, error);
    return error_invalid(error, "", "an obstacle needs from and to, or center and radius");
}

Names obstacle_keys(void) { return NAMES(KEYS); }

ObstacleList *obstacle_list_read(const cJSON *json, Error *error) {
    uint32_t count = 0;
    if (!list_count_items(json, "obstacles", "a list of segments, pegs and arcs", MAX_OBSTACLES,
                          &count, error))
        return NULL;
    ObstacleList *list = memory_zeroed(1, sizeof *list + count * sizeof(Obstacle));
    atomic_init(&list->references, 1);
    for (const cJSON *item = json->child; item; item = item->next, list->count++) {
        if (read_obstacle(item, &list->items[list->count], error)) continue;
        item_blame("obstacles", list->count, item, error);
        free(list);
        return NULL;
    }
    return list;
}

ObstacleList *obstacle_list_retain(ObstacleList *list) {
    if (list) atomic_fetch_add(&list->references, 1);
    return list;
}

void obstacle_list_release(ObstacleList *list) {
    if (list && atomic_fetch_sub(&list->references, 1) == 1) free(list);
}

static bool same_pair(const double *a, const double *b) { return a[0] == b[0] && a[1] == b[1]; }

static bool same_obstacle(const Obstacle *a, const Obstacle *b) {
    return a->kind == b->kind && a->open == b->open && same_pair(a->from, b->from) &&
           same_pair(a->to, b->to) && same_pair(a->center, b->center) && a->radius == b->radius &&
           same_pair(a->angles, b->angles) && strcmp(a->name, b->name) == 0;
}

bool obstacle_list_equal(const ObstacleList *a, const ObstacleList *b) {
    if (a == b) return true;
    uint32_t count = obstacle_list_count(a);
    if (count != obstacle_list_count(b)) return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!same_obstacle(&a->items[i], &b->items[i])) return false;
    }
    return true;
}

static void write_obstacle(Buffer *out, const Obstacle *obstacle) {
    if (obstacle->kind == OBSTACLE_SEGMENT) {
        item_write_numbers(out, "{\"from\":", obstacle->from, 2);
        item_write_numbers(out, ",\"to\":", obstacle->to, 2);
    } else {
        item_write_numbers(out, "{\"center\":", obstacle->center, 2);
        buffer_add_number(out, ",\"radius\":", obstacle->radius);
    }
    if (obstacle->kind == OBSTACLE_ARC)
        item_write_numbers(out, ",\"angles\":", obstacle->angles, 2);
    if (obstacle->name[0]) buffer_add_string(out, ",\"name\":", obstacle->name);
    buffer_add_text(out, obstacle->open ? ",\"open\":true}" : "}");
}

void obstacle_list_write(Buffer *out, const char *before, const ObstacleList *list) {
    buffer_printf(out, "%s[", before);
    for (uint32_t i = 0; i < obstacle_list_count(list); i++) {
        if (i > 0) buffer_add_text(out, ",");
        write_obstacle(out, &list->items[i]);
    }
    buffer_add_text(out, "]");
}
