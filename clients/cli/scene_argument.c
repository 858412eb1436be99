#include "scene_argument.h"

#include <stdio.h>

#include "scene/scene_file.h"

/* A value that the ball takes from the scene is left out, so that a later `set` still changes
 * it. */
static void write_ball(Buffer *out, const ListedBall *ball) {
    buffer_add_number(out, "{\"x\":", ball->def.x);
    buffer_add_number(out, ",\"y\":", ball->def.y);
    buffer_add_number(out, ",\"vx\":", ball->def.vx);
    buffer_add_number(out, ",\"vy\":", ball->def.vy);
    if (ball->def.radius > 0) buffer_add_number(out, ",\"radius\":", ball->def.radius);
    if (ball->def.mass > 0) buffer_add_number(out, ",\"mass\":", ball->def.mass);
    if (ball->color != NO_COLOR) color_write(out, ",\"color\":", ball->color);
    buffer_add_text(out, "}");
}

static void write_scene(Buffer *out, const Scene *scene) {
    buffer_add_text(out, "{");
    scene_write_settings(out, scene);
    if (scene_has(scene, KEY_BALLS)) {
        buffer_add_text(out, out->size > 1 ? ",\"balls\":[" : "\"balls\":[");
        for (uint32_t i = 0; i < scene->balls->count; i++) {
            if (i > 0) buffer_add_text(out, ",");
            write_ball(out, &scene->balls->balls[i]);
        }
        buffer_add_text(out, "]");
    }
    buffer_add_text(out, "}");
}

bool scene_argument_open(const char *source, const cJSON *overrides, Scene *scene, Error *error) {
    if (!scene_open(source, overrides, scene, error)) return false;
    Error warning;
    if (scene_file_warning(source, scene, &warning))
        fprintf(stderr, "carom: %s\n", warning.message);
    return true;
}

bool scene_argument_add(cJSON *arguments, const char *source, const cJSON *overrides,
                        Error *error) {
    if (builtin_exists(source) && !overrides->child) {
        cJSON_AddStringToObject(arguments, "scene", source);
        return true;
    }
    Scene scene;
    if (!scene_argument_open(source, overrides, &scene, error)) return false;
    Buffer text = {0};
    write_scene(&text, &scene);
    scene_clear(&scene);
    cJSON *json = json_parse(text.data, text.size, error);
    buffer_free(&text);
    return json && cJSON_AddItemToObject(arguments, "scene", json);
}
