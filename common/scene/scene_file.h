/* Scenes as a command line names them. */
#pragma once

#include "scene/scene.h"

/* Reads the built-in scene or the file that `source` names, then merges the keys of `overrides`,
 * which may be NULL. A built-in name wins; "./gas" is the file. On failure `scene` is left empty.
 */
bool scene_open(const char *source, const cJSON *overrides, Scene *scene, Error *error);
