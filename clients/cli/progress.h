/* A line on standard error that shows how far a step or an advance has got. It appears only on a
 * terminal, and only once the wait is long enough to notice. */
#pragma once

#include "base/json.h"

typedef struct {
    bool wanted, drawn;
    bool by_time;    /* Else by ticks. */
    double from, to; /* `to` is infinite when the end is not known. */
    uint64_t began_ns, next_ns;
} Progress;

bool progress_is_wanted(void);

/* For `command`, a step or an advance as JSON, given to a table that is at `tick` and `t`. */
Progress progress_begin(const cJSON *command, double tick, double t);
/* Cheap enough to call on every tick. */
void progress_show(Progress *progress, double tick, double t);
/* Wipes the line. It comes back at a later progress_show(). */
void progress_wipe(Progress *progress);
