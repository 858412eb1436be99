/* `carom run`: a scene, run here, with no server. */
#pragma once

#include <stdio.h>

#include "base/json.h"

typedef struct {
    const char *scene;
    cJSON *overrides;
    cJSON *command; /* The step or advance that says where to stop. */
    uint64_t every; /* Print each tick that this divides; 0 for only the last. */
    uint32_t max_balls;
    bool csv;    /* Rows in place of JSON lines. */
    bool events; /* Each collision and wall hit too; in a CSV, in place of states. */
} RunOptions;

bool run_scene(const RunOptions *options, FILE *out, Error *error);
