/* A SCENE on the command line, made ready for a server, which never opens a client's files. */
#pragma once

#include "scene/scene.h"

/* As scene_open(), and says on stderr which size a CSV takes if it was given none. */
bool scene_argument_open(const char *source, const cJSON *overrides, Scene *scene, Error *error);

/* Adds "scene" to `arguments`: a built-in's name as it is, or else the scene read here, with the
 * keys of `overrides` laid over it. */
bool scene_argument_add(cJSON *arguments, const char *source, const cJSON *overrides, Error *error);
