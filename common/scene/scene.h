/* A scene as it was written: which keys were given, and their values. `Scene scene = {0}` gives
 * none. See setup.h for what it comes to once the defaults are filled in. */
#pragma once

#include "base/json.h"
#include "scene/ball_list.h"

typedef enum {
    KEY_NAME,
    KEY_DESCRIPTION,
    KEY_MODEL,
    KEY_WIDTH,
    KEY_HEIGHT,
    KEY_BALLS,
    KEY_N,
    KEY_RADIUS,
    KEY_MASS,
    KEY_COLOR,
    KEY_LEFT_COLOR,
    KEY_TEMPERATURE,
    KEY_RESTITUTION,
    KEY_WALL_RESTITUTION,
    KEY_SEED,
    KEY_DT,
    KEY_TICK_HZ,
    KEY_JITTER,
    KEY_SLIDE_FRICTION, /* From here on, only for the cloth model. */
    KEY_ROLL_FRICTION,
    KEY_WALL_FRICTION,
    KEY_BALL_FRICTION,
    KEY_SPIN_DECAY,
    KEY_POCKETS,
    KEY_RESTART_AFTER,
    SCENE_KEYS
} SceneKey;

/* A set of SceneKeys. */
typedef uint32_t KeySet;
#define KEY_BIT(key) ((KeySet)1 << (key))

/* The keys that can change within a run. */
#define LIVE_KEYS                                                                                  \
    (KEY_BIT(KEY_DT) | KEY_BIT(KEY_TICK_HZ) | KEY_BIT(KEY_RESTITUTION) |                           \
     KEY_BIT(KEY_WALL_RESTITUTION))

#define CLOTH_KEYS (KEY_BIT(SCENE_KEYS) - KEY_BIT(KEY_SLIDE_FRICTION))

enum { MODEL_DISKS, MODEL_CLOTH };
enum { SEED_RANDOM = -1 };

typedef struct {
    KeySet given;
    KeySet nulled; /* Given as null: merging unsets these. */
    double numbers[SCENE_KEYS];
    char name[128], description[256];
    BallList *balls;
} Scene;

Names scene_keys(void);

/* Reads and checks each key of a JSON object. On failure `scene` is left empty. */
bool scene_read(const cJSON *json, Scene *scene, Error *error);
/* Releases what it holds and leaves it empty. */
void scene_clear(Scene *scene);
Scene scene_copy(const Scene *scene);

/* Lays the keys of `patch` over `scene`. */
void scene_merge(Scene *scene, const Scene *patch);
/* The keys whose values differ, where a default counts as the value that it stands for. */
KeySet scene_difference(const Scene *a, const Scene *b);

bool scene_has(const Scene *scene, SceneKey key);
/* The given value, or else the default. */
double scene_number(const Scene *scene, SceneKey key);
void scene_set_number(Scene *scene, SceneKey key, double value);
/* Names a scene that has no name. */
void scene_default_name(Scene *scene, const char *name);
const char *scene_key_name(SceneKey key);
const char *scene_model_name(const Scene *scene);

/* Writes the keys that are given or null, but not a list of `balls`, as the members of an object
 * without its braces. */
void scene_write_settings(Buffer *out, const Scene *scene);
