/* Reads the SCENE argument of a verb. A server never opens a client's files, so the client reads
 * the file and sends its contents. */
#pragma once

#include "scene/scene.h"

/* Calls scene_open(). If a CSV file was given no table size, prints the size chosen on stderr. */
bool scene_argument_open(const char *source, const cJSON *overrides, Scene *scene, Error *error);

/* Adds "scene" to `arguments`. A built-in scene without overrides is sent by name. Any other is
 * read here, and the keys of `overrides` replace its own. */
bool scene_argument_add(cJSON *arguments, const char *source, const cJSON *overrides, Error *error);
