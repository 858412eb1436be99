/* The source of a table that plays a recording. Viewers see the recording's balls, tick and t, but
 * the table has a seq and a run of its own, which only rise. Commands can pause it, change its
 * speed and move through it, but cannot change what was recorded. */
#pragma once

#include "server/table/driver.h"
#include "server/table/loaded_recording.h"

/* Starts at the beginning of `recording`, which must outlast the workers. It plays at `tick_hz`,
 * or at the recorded rate if that is 0. Returns NULL if the first state cannot be computed. */
Source *recorded_source_create(LoadedRecording *recording, bool running, double tick_hz,
                               Error *error);

/* Reads the speed from the keys of a `set`, and fails if any key other than tick_hz is given. A
 * null asks for the recorded rate and gives 0. Without the key, `tick_hz` is left as it is. */
bool recorded_source_read_speed(const Scene *keys, double *tick_hz, Error *error);
