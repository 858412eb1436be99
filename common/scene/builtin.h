/* The scenes of config/scenes, which are compiled in. */
#pragma once

#include "scene/scene.h"

enum { MAX_BUILTINS = 32 };

typedef struct {
    const char *names[MAX_BUILTINS]; /* In alphabetical order; they point into `text`. */
    size_t count;
    char text[MAX_BUILTINS][32];
} BuiltinList;

void builtin_list(BuiltinList *list);
bool builtin_exists(const char *name);

/* Fails with ERROR_NOT_FOUND, and advice, if there is none of that name. */
bool builtin_read(const char *name, Scene *scene, Error *error);
