/* Reads scenes from files, which may be JSON, a CSV of balls, or a particle file, and reads the
 * built-in scenes. */
#pragma once

#include "scene/scene.h"

/* A scene that is named after its file gets this ending if a built-in scene has that name. */
#define FILE_NAME_SUFFIX " (file)"

/* Reads the bytes of a file, in any of the formats and in any encoding that file_decode_text()
 * knows. `name` is never opened: it starts error messages, names a scene that has no name, and
 * settles the format where the content does not. On failure `scene` is left empty. */
bool scene_file_read(const char *name, const char *bytes, size_t size, Scene *scene, Error *error);

/* Merges in the keys of `overrides`, which may be NULL. On failure `scene` is left empty. */
bool scene_override(Scene *scene, const cJSON *overrides, Error *error);

/* Fails if the balls of a CSV or particle file overlap or are outside the table, and names their
 * lines. Call it after scene_override(). On failure `scene` is left empty. */
bool scene_file_check(const char *name, Scene *scene, Error *error);

/* Says whether the scene came from a CSV and has not been given both a width and a height. */
bool scene_file_lacks_size(const Scene *scene);
/* Adds the warnings about a scene that was read from the file `name`: what was passed over, the
 * size that is assumed if it lacks one, and those of scene_warn(). */
void scene_file_warn(const char *name, const Scene *scene, Warnings *warnings);

/* Reads the built-in scene or the file that `source` names, then merges in the keys of `overrides`,
 * which may be NULL. A built-in name takes precedence, so "./gas" is the way to name a file called
 * gas. On failure `scene` is left empty. */
bool scene_open(const char *source, const cJSON *overrides, Scene *scene, Error *error);

/* The built-in scenes are the files of config/scenes, compiled into the program. */
enum { MAX_BUILTINS = 32 };

typedef struct {
    const char *names[MAX_BUILTINS]; /* They are in alphabetical order, and point into `text`. */
    size_t count;
    char text[MAX_BUILTINS][32];
} BuiltinList;

void builtin_list(BuiltinList *list);
bool builtin_exists(const char *name);

/* If no scene has that name, it fails with ERROR_NOT_FOUND and suggests one. */
bool builtin_read(const char *name, Scene *scene, Error *error);
