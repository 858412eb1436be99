/* Finds where a shot would go, by running it on a copy of the table. */
#pragma once

#include "table/command.h"
#include "table/table.h"

enum { PREVIEW_MAX_BALLS = 2000, PREVIEW_MAX_EVENTS = 1000 };

typedef struct {
    MotionLog log; /* The shot itself comes first. The caller frees the motions. */
    bool at_rest;  /* If not, the preview stopped after PREVIEW_MAX_EVENTS. */
} Preview;

/* `shot` has the arguments of a `shoot`. */
bool preview_shot(const Table *table, const Command *shot, Preview *preview, Error *error);
