#include "scene/scene.h"

#include <string.h>

#include "base/text.h"
#include "scene/ranges.h"

typedef struct {
    const char *name;
    double fallback;
    Range range;
} KeySpec;

static const KeySpec KEYS[SCENE_KEYS] = {
    [KEY_NAME] = {.name = "name"},
    [KEY_DESCRIPTION] = {.name = "description"},
    [KEY_MODEL] = {.name = "model"},
    [KEY_WIDTH] = {"width", 500, RANGE_LENGTH},
    [KEY_HEIGHT] = {"height", 400, RANGE_LENGTH},
    [KEY_BALLS] = {.name = "balls"},
    [KEY_N] = {.name = "n", .fallback = 10},
    [KEY_RADIUS] = {"radius", 25, RANGE_LENGTH},
    [KEY_MASS] = {"mass", 1, RANGE_MASS},
    [KEY_COLOR] = {.name = "color", .fallback = NO_COLOR},
    [KEY_LEFT_COLOR] = {.name = "left_color", .fallback = NO_COLOR},
    [KEY_TEMPERATURE] = {"temperature", -1, {.most = 1e30}},
    [KEY_RESTITUTION] = {"restitution", 1, RANGE_FRACTION},
    [KEY_WALL_RESTITUTION] = {"wall_restitution", 1, RANGE_FRACTION},
    [KEY_SEED] = {"seed", 1, {.most = UINT32_MAX, .whole = true}},
    [KEY_DT] = {"dt", 0.3, {.most = 1e12, .above = true}},
    [KEY_TICK_HZ] = {"tick_hz", 60, {.least = 0.01, .most = 10000}},
    [KEY_JITTER] = {"jitter", 0, {.most = 1e12}},
    [KEY_SLIDE_FRICTION] = {"slide_friction", 0.2, {.most = 10}},
    [KEY_ROLL_FRICTION] = {"roll_friction", 0.01, {.most = 10}},
    [KEY_WALL_FRICTION] = {"wall_friction", 0.2, {.most = 10}},
    [KEY_BALL_FRICTION] = {"ball_friction", -1, {.most = 10}},
    [KEY_SPIN_DECAY] = {"spin_decay", 10.9, {.most = 1e12}},
    [KEY_POCKETS] = {.name = "pockets", .fallback = true},
    [KEY_RESTART_AFTER] = {"restart_after", -1, {.most = 1e6}},
};

/* Where they differ from the above: a 9-foot table in SI units, in real time. */
static const double CLOTH_FALLBACKS[SCENE_KEYS] = {
    [KEY_WIDTH] = 2.54,
    [KEY_HEIGHT] = 1.27,
    [KEY_RADIUS] = 0.028575,
    [KEY_MASS] = 0.170097,
    [KEY_DT] = 1.0 / 60,
    [KEY_RESTITUTION] = 0.95,
    [KEY_WALL_RESTITUTION] = 0.85,
};

static const char *const MODELS[] = {[MODEL_DISKS] = "disks", [MODEL_CLOTH] = "cloth"};

Names scene_keys(void) { return NAMES(KEYS); }

static bool read_model(const cJSON *item, double *model, Error *error) {
    if (!cJSON_IsString(item)) return json_unexpected(item, "model", "a model's name", error);
    *model = names_find(NAMES(MODELS), item->valuestring);
    return *model >= 0 || names_unknown(NAMES(MODELS), "model", item->valuestring, "model", error);
}

static bool read_seed(const cJSON *item, double *seed, Error *error) {
    *seed = SEED_RANDOM;
    if (cJSON_IsString(item) && strcmp(item->valuestring, "random") == 0) return true;
    return json_number(item, "seed", KEYS[KEY_SEED].range, seed, error) ||
           json_unexpected(item, "seed", "\"random\" or a whole number from 0 to 4294967295",
                           error);
}

static bool read_color(const cJSON *item, double *value, Error *error) {
    Color color;
    if (!color_read(item, &color, error)) return false;
    *value = color;
    return true;
}

static bool read_left_color(const cJSON *item, double *value, Error *error) {
    if (read_color(item, value, error)) return true;
    Error cause = *error;
    return error_invalid(error, "left_color", "left_color: %s", cause.message);
}

static bool read_switch(const cJSON *item, const char *name, double *value, Error *error) {
    bool on = false;
    bool ok = json_bool(item, name, &on, error);
    *value = on;
    return ok;
}

static bool read_key(Scene *scene, SceneKey key, const cJSON *item, Error *error) {
    const char *name = KEYS[key].name;
    double *number = &scene->numbers[key];
    switch (key) {
    case KEY_NAME: return json_string(item, name, scene->name, sizeof scene->name, error);
    case KEY_DESCRIPTION:
        return json_string(item, name, scene->description, sizeof scene->description, error);
    case KEY_MODEL: return read_model(item, number, error);
    case KEY_BALLS: scene->balls = ball_list_read(item, error); return scene->balls != NULL;
    case KEY_N: /* The limit on balls is the program's, so setup_create() makes the check. */
        *number = item->valuedouble;
        return cJSON_IsNumber(item) ||
               json_unexpected(item, name,
                               "a whole number from 0 to max_balls (1000000 by default)", error);
    case KEY_COLOR: return read_color(item, number, error);
    case KEY_LEFT_COLOR: return read_left_color(item, number, error);
    case KEY_POCKETS: return read_switch(item, name, number, error);
    case KEY_SEED: return read_seed(item, number, error);
    default: return json_number(item, name, KEYS[key].range, number, error);
    }
}

bool scene_read(const cJSON *json, Scene *scene, Error *error) {
    *scene = (Scene){0};
    const cJSON *members[SCENE_KEYS];
    if (!json_members(json, "scene", NAMES(KEYS), members, error)) return false;
    for (SceneKey key = 0; key < SCENE_KEYS; key++) {
        if (!members[key]) continue;
        if (cJSON_IsNull(members[key])) {
            scene->nulled |= KEY_BIT(key);
        } else if (read_key(scene, key, members[key], error)) {
            scene->given |= KEY_BIT(key);
        } else {
            scene_clear(scene);
            return false;
        }
    }
    return true;
}

void scene_clear(Scene *scene) {
    ball_list_release(scene->balls);
    *scene = (Scene){0};
}

Scene scene_copy(const Scene *scene) {
    ball_list_retain(scene->balls);
    return *scene;
}

void scene_merge(Scene *scene, const Scene *patch) {
    KeySet named = patch->given | patch->nulled;
    scene->given = (scene->given & ~named) | patch->given;
    for (SceneKey key = 0; key < SCENE_KEYS; key++) {
        if (named & KEY_BIT(key)) scene->numbers[key] = patch->numbers[key];
    }
    if (named & KEY_BIT(KEY_NAME)) memcpy(scene->name, patch->name, sizeof scene->name);
    if (named & KEY_BIT(KEY_DESCRIPTION)) {
        memcpy(scene->description, patch->description, sizeof scene->description);
    }
    if (named & KEY_BIT(KEY_BALLS)) {
        BallList *replaced = scene->balls;
        scene->balls = ball_list_retain(patch->balls);
        ball_list_release(replaced);
    }
}

static bool same_value(const Scene *a, const Scene *b, SceneKey key) {
    switch (key) {
    case KEY_NAME: return strcmp(a->name, b->name) == 0;
    case KEY_DESCRIPTION: return strcmp(a->description, b->description) == 0;
    case KEY_BALLS: return ball_list_equal(a->balls, b->balls);
    case KEY_WIDTH:
    case KEY_HEIGHT: /* Left out, these are not fixed: the table may grow. */
        return scene_has(a, key) == scene_has(b, key) &&
               scene_number(a, key) == scene_number(b, key);
    default: /* Even a default value of the cloth's is an error under another model. */
        if ((CLOTH_KEYS & KEY_BIT(key)) && scene_has(a, key) &&
            scene_number(a, KEY_MODEL) != MODEL_CLOTH)
            return false;
        return scene_number(a, key) == scene_number(b, key);
    }
}

KeySet scene_difference(const Scene *a, const Scene *b) {
    KeySet different = 0;
    for (SceneKey key = 0; key < SCENE_KEYS; key++) {
        if (!same_value(a, b, key)) different |= KEY_BIT(key);
    }
    return different;
}

bool scene_has(const Scene *scene, SceneKey key) { return scene->given & KEY_BIT(key); }

double scene_number(const Scene *scene, SceneKey key) {
    if (scene_has(scene, key)) return scene->numbers[key];
    bool cloth = scene_has(scene, KEY_MODEL) && scene->numbers[KEY_MODEL] == MODEL_CLOTH;
    if (cloth && CLOTH_FALLBACKS[key] != 0) return CLOTH_FALLBACKS[key];
    return key == KEY_N && scene->balls ? scene->balls->count : KEYS[key].fallback;
}

void scene_set_number(Scene *scene, SceneKey key, double value) {
    scene->given |= KEY_BIT(key);
    scene->numbers[key] = value;
}

void scene_default_name(Scene *scene, const char *name) {
    if (scene_has(scene, KEY_NAME)) return;
    scene->given |= KEY_BIT(KEY_NAME);
    text_copy(scene->name, sizeof scene->name, name);
    text_make_printable(scene->name);
}

const char *scene_key_name(SceneKey key) { return KEYS[key].name; }

const char *scene_model_name(const Scene *scene) {
    return MODELS[(size_t)scene_number(scene, KEY_MODEL)];
}

static void write_value(Buffer *out, const Scene *scene, SceneKey key) {
    double number = scene->numbers[key];
    if (!scene_has(scene, key)) {
        buffer_add_text(out, ":null");
    } else if (key == KEY_NAME || key == KEY_DESCRIPTION) {
        buffer_add_string(out, ":", key == KEY_NAME ? scene->name : scene->description);
    } else if (key == KEY_MODEL) {
        buffer_add_string(out, ":", scene_model_name(scene));
    } else if (key == KEY_POCKETS) {
        buffer_add_bool(out, ":", number != 0);
    } else if (key == KEY_COLOR || key == KEY_LEFT_COLOR) {
        color_write(out, ":", (Color)number);
    } else if (key == KEY_SEED && number == SEED_RANDOM) {
        buffer_add_string(out, ":", "random");
    } else {
        buffer_add_number(out, ":", number);
    }
}

void scene_write_settings(Buffer *out, const Scene *scene) {
    KeySet written = (scene->given & ~KEY_BIT(KEY_BALLS)) | scene->nulled;
    const char *separator = "";
    for (SceneKey key = 0; key < SCENE_KEYS; key++) {
        if (!(written & KEY_BIT(key))) continue;
        buffer_add_string(out, separator, KEYS[key].name);
        write_value(out, scene, key);
        separator = ",";
    }
}
