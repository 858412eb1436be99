/* Reads recordings onto a tape. */
#pragma once

#include "server/runtime/log.h"
#include "server/table/loaded_recording.h"

/* `paths` is a list of one or more strings, in any order. NULL unless all of them are recordings of
 * one history. */
LoadedRecording *loader_read(const cJSON *paths, Log *log, Error *error);
