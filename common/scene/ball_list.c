#include "scene/ball_list.h"

#include <assert.h>
#include <stdio.h>

#include "scene/list_item.h"

typedef struct {
    const char *name;
    size_t offset; /* The offset of its value in ListedBall. */
    Range range;
    bool required;
} BallKey;

enum { NUMERIC_KEYS = 9, COLOR_KEY = NUMERIC_KEYS, POCKETED_KEY, ID_KEY };

static const BallKey KEYS[] = {
    {"x", offsetof(ListedBall, def.x), RANGE_SIGNED, true},
    {"y", offsetof(ListedBall, def.y), RANGE_SIGNED, true},
    {"vx", offsetof(ListedBall, def.vx), RANGE_SIGNED, false},
    {"vy", offsetof(ListedBall, def.vy), RANGE_SIGNED, false},
    {"radius", offsetof(ListedBall, def.radius), RANGE_LENGTH, false},
    {"mass", offsetof(ListedBall, def.mass), RANGE_MASS, false},
    {"wx", offsetof(ListedBall, spin.wx), RANGE_SIGNED, false},
    {"wy", offsetof(ListedBall, spin.wy), RANGE_SIGNED, false},
    {"wz", offsetof(ListedBall, spin.wz), RANGE_SIGNED, false},
    [COLOR_KEY] = {.name = "color"},
    [POCKETED_KEY] = {.name = "pocketed"},
    /* This is accepted so that the balls of a state can be pasted into a scene. */
    [ID_KEY] = {.name = "id"},
};

BallList *ball_list_create(void) {
    BallList *list = NEW(BallList);
    atomic_init(&list->references, 1);
    return list;
}

BallList *ball_list_retain(BallList *list) {
    if (list) atomic_fetch_add(&list->references, 1);
    return list;
}

void ball_list_release(BallList *list) {
    assert(!list || atomic_load(&list->references) > 0);
    if (!list || atomic_fetch_sub(&list->references, 1) > 1) return;
    free(list->balls);
    free(list->lines);
    warnings_free(&list->warnings);
    free(list);
}

static bool check_id(const cJSON *id, uint32_t index, Error *error) {
    if (!item_has(id) || (cJSON_IsNumber(id) && id->valuedouble == index)) return true;
    char expected[64];
    snprintf(expected, sizeof expected, "%u, as balls count from 0 in order", index);
    return json_unexpected(id, "id", expected, error);
}

static bool add_ball(BallList *list, const cJSON *json, Error *error) {
    const cJSON *members[COUNT_OF(KEYS)];
    if (!json_members(json, "a ball", NAMES(KEYS), members, error)) return false;
    ListedBall ball = {.color = NO_COLOR};
    for (size_t i = 0; i < NUMERIC_KEYS; i++) {
        if (!item_has(members[i]) && !KEYS[i].required) continue;
        double *value = (double *)((char *)&ball + KEYS[i].offset);
        if (!json_number(members[i], KEYS[i].name, KEYS[i].range, value, error)) return false;
    }
    if (item_has(members[COLOR_KEY]) && !color_read(members[COLOR_KEY], &ball.color, error)) {
        return false;
    }
    if (item_has(members[POCKETED_KEY]) &&
        !json_bool(members[POCKETED_KEY], "pocketed", &ball.spin.pocketed, error))
        return false;
    if (!check_id(members[ID_KEY], list->count, error)) return false;

    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 16;
        list->balls = memory_resize(list->balls, list->capacity, sizeof ball);
    }
    list->balls[list->count++] = ball;
    return true;
}

bool ball_list_add_line(BallList *list, const cJSON *ball, size_t line, Error *error) {
    assert(list->count == 0 || list->lines);
    uint32_t capacity = list->capacity;
    if (!add_ball(list, ball, error)) return false;
    if (list->capacity > capacity) {
        list->lines = memory_resize(list->lines, list->capacity, sizeof *list->lines);
    }
    list->lines[list->count - 1] = (uint32_t)line;
    return true;
}

bool ball_list_add(BallList *list, const cJSON *ball, Error *error) {
    return add_ball(list, ball, error) || item_blame("balls", list->count, ball, error);
}

BallList *ball_list_read(const cJSON *balls, Error *error) {
    if (!json_is_list(balls)) {
        json_unexpected(balls, "balls", "a list of objects with x and y", error);
        return NULL;
    }
    BallList *list = ball_list_create();
    JsonItems items = json_items(balls);
    const cJSON *ball;
    bool ok = json_items_next(&items, &ball, error);
    while (ok && ball)
        ok = ball_list_add(list, ball, error) && json_items_next(&items, &ball, error);
    json_items_end(&items);
    if (ok) return list;
    ball_list_release(list);
    return NULL;
}

static bool same_ball(const ListedBall *a, const ListedBall *b) {
    return a->def.x == b->def.x && a->def.y == b->def.y && a->def.vx == b->def.vx &&
           a->def.vy == b->def.vy && a->def.radius == b->def.radius && a->def.mass == b->def.mass &&
           a->color == b->color && a->spin.wx == b->spin.wx && a->spin.wy == b->spin.wy &&
           a->spin.wz == b->spin.wz && a->spin.pocketed == b->spin.pocketed;
}

bool ball_list_equal(const BallList *a, const BallList *b) {
    if (a == b) return true;
    if (!a || !b || a->count != b->count) return false;
    for (uint32_t i = 0; i < a->count; i++) {
        if (!same_ball(&a->balls[i], &b->balls[i])) return false;
    }
    return true;
}
