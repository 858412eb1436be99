/* The built-in scenes, which are the files of config/scenes compiled into the program. */
#pragma once

#include "scene/scene.h"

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
